//! Where a team's alerts go.

use std::collections::BTreeMap;

use sea_orm::entity::prelude::*;
use types::{TeamId, Timestamp};

use crate::store::json_text::JsonText;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "webhooks")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: Uuid,
    pub team_id: TeamId,
    pub origin: String,
    pub sealed_url: Vec<u8>,
    pub sealed_secret: Vec<u8>,
    /// The operator saved the address, so it may be on a private network.
    pub trusted: bool,
    /// The causes that have had their alert and have not cleared, with the time of each alert.
    pub raised: JsonText<BTreeMap<String, Timestamp>>,
    pub raised_version: i64,
    pub created_at: Timestamp,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
