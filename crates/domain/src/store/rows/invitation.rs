//! An invitation to a team. Using it deletes it.

use sea_orm::entity::prelude::*;
use types::{InvitationId, TeamId, Timestamp, UserId, team::Role};

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "invitations")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: InvitationId,
    pub team_id: TeamId,
    pub invited_by: UserId,
    pub public_half: String,
    pub secret_hash: Vec<u8>,
    pub role: Role,
    pub email: Option<String>,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
