//! Somebody else's agent, and how it stands with a team.

use a2a_client::call::Route;
use sea_orm::entity::prelude::*;
use types::{CounterpartyId, TeamId, Timestamp, directory::Standing};

use crate::store::json_text::JsonText;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "counterparties")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: CounterpartyId,
    pub team_id: TeamId,
    pub name: String,
    pub description: String,
    pub version: String,
    pub origin: String,
    /// The card's address and the key.
    pub sealed_access: Vec<u8>,
    pub has_key: bool,
    pub jwks_url: Option<String>,
    /// The operator saved this origin, so it may be a private one.
    pub trusted: bool,
    pub signed: bool,
    pub skill_count: i32,
    pub standing: Standing,
    /// Sentences that explain the standing.
    pub reasons: JsonText<Vec<String>>,
    /// Set exactly while calls may be made.
    pub route: Option<JsonText<Route>>,
    /// A hash of the last decision, so that reading the same card again writes nothing.
    pub outcome: String,
    /// When the reading behind that decision began. An older one, from another replica's cache, cannot undo it.
    pub seen_at: Timestamp,
    pub checked_at: Timestamp,
    pub check_error: Option<String>,
    pub failing_since: Option<Timestamp>,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
