//! An agent's publication on one channel. Unpublishing deletes it, so its switches close with it.

use sea_orm::entity::prelude::*;
use types::{
    AgentId, Timestamp,
    channels::{Channel, WebsiteSettings},
};

use crate::store::json_text::JsonText;

#[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
#[sea_orm(table_name = "bindings")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub agent_id: AgentId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub channel: Channel,
    pub published_at: Timestamp,
    /// Whether callers see remarks.
    pub visibility: bool,
    /// Whether a partner's OAuth token is taken.
    pub oauth: bool,
    /// Whether partners may ask for push notifications.
    pub push: bool,
    /// Set on the website's binding alone.
    pub website: Option<JsonText<WebsiteSettings>>,
}

impl Model {
    pub fn website(&self) -> crate::Result<Option<WebsiteSettings>> {
        self.website.as_ref().map(JsonText::parse).transpose()
    }
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
