//! An agent at one moment: all that its card and its turns are made from.

use std::sync::Arc;

use a2a::publish::AdvertSkill;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
};
use tokio::sync::OnceCell;
use types::{AgentId, SkillId, agents::DoorState};

use crate::{
    App, Error, Result,
    access::Member,
    cache::Snapshot,
    cards::Editions,
    directory::fronting,
    door,
    engines::Prepared,
    rows::{agent, attachment, skill},
};

pub struct Profile {
    pub agent: agent::Model,
    pub door: DoorState,
    pub skills: Vec<SkillHead>,
    /// Its counterparty's, if it answers through one.
    pub(crate) followed_skills: Option<Vec<AdvertSkill>>,
    prepared: OnceCell<Prepared>,
    pub(crate) editions: Editions,
}

/// A skill without its body.
#[derive(Clone, Debug, DerivePartialModel)]
#[sea_orm(entity = "skill::Entity")]
pub struct SkillHead {
    pub id: SkillId,
    pub slug: String,
    pub name: String,
    pub description: String,
    pub deprecated: bool,
    pub revision: i64,
}

impl Profile {
    /// One of the member's team's agents, from the cache that the link and the door use.
    pub async fn of(app: &App, member: &Member, agent: AgentId) -> Result<Arc<Self>> {
        let profile = match app.cache.current().await?.profiles.get(&agent) {
            Some(profile) => Some(profile),
            None => Snapshot::take(app).await?.profile(agent).await?,
        };
        profile.filter(|profile| profile.agent.team_id == member.team()).ok_or_else(|| Error::not_found("agent"))
    }

    pub(crate) async fn load(snapshot: &Snapshot<'_>, id: AgentId) -> Result<Option<Self>> {
        let db = &snapshot.db;
        let found = agent::Entity::find_by_id(id).filter(agent::Column::DeletedAt.is_null()).one(db).await?;
        let Some(agent) = found else { return Ok(None) };
        let door = door::state(db, &agent).await?;
        let skills = SkillHead::attached_to(db, id).await?;
        let followed_skills = fronting::skills(db, &agent).await?;
        let editions = Editions::new(snapshot.keyring().await?);
        Ok(Some(Self { agent, door, skills, followed_skills, editions, prepared: OnceCell::new() }))
    }

    pub async fn prepared(&self, app: &App) -> Result<&Prepared> {
        // Boxed, so that the loading takes no room in the future of every turn.
        self.prepared.get_or_try_init(|| Box::pin(Prepared::load(app, self))).await
    }
}

impl SkillHead {
    /// In the order of their creation, so that detaching and attaching again leaves the card as it was.
    pub async fn attached_to(db: &impl ConnectionTrait, agent: AgentId) -> Result<Vec<Self>> {
        let attached = attachment::Entity::find()
            .select_only()
            .column(attachment::Column::SkillId)
            .filter(attachment::Column::AgentId.eq(agent));
        let skills = skill::Entity::find().filter(skill::Column::Id.in_subquery(attached.into_query()));
        Ok(skills.order_by_asc(skill::Column::Id).into_partial_model().all(db).await?)
    }
}
