//! A push notification or an alert, from the commit that causes it until a month later.

use sea_orm::entity::prelude::*;
use types::{DeliveryId, TaskId, TeamId, Timestamp, deliveries::DeliveryState};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "deliveries")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: DeliveryId,
    pub team_id: TeamId,
    /// The partner, or for an alert the team.
    pub owner_id: Uuid,
    /// The push config or the webhook, which may be gone by now.
    pub receiver_id: Uuid,
    /// It waits for those of its receiver that have a lower place.
    pub place: i64,
    pub origin: String,
    /// None for an alert.
    pub task_id: Option<TaskId>,
    /// The task's state, or the alert's type.
    pub event: String,
    pub happened_at: Timestamp,
    /// What an alert is about.
    pub cause: Option<String>,
    /// An alert's. That of a push notification is made from its task at each attempt.
    pub body: Option<String>,
    pub state: DeliveryState,
    pub attempts: i64,
    /// Set while it is waiting. During an attempt it is the end of the lease.
    pub due_at: Option<Timestamp>,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
