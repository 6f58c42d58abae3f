//! The skills that an agent uses. Attaching or detaching twice changes nothing.

use std::{collections::HashMap, hash::Hash};

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, QuerySelect, TryGetable, Value,
};
use types::{AgentId, SkillId};

use crate::{
    App, Result,
    access::Member,
    change::{Change, Line},
    rows::attachment,
    skills,
};

pub async fn attach(app: &App, member: &Member, agent: AgentId, skill: SkillId) -> Result<()> {
    let change = Change::begin(&app.db, member).await?;
    let line = line(&change, member, "skill.attached", agent, skill).await?;
    if attachment::Entity::find_by_id((agent, skill)).one(change.db()).await?.is_some() {
        return Ok(());
    }
    insert(&change, agent, skill).await?;
    change.commit(line).await
}

pub async fn detach(app: &App, member: &Member, agent: AgentId, skill: SkillId) -> Result<()> {
    let change = Change::begin(&app.db, member).await?;
    let line = line(&change, member, "skill.detached", agent, skill).await?;
    match attachment::Entity::delete_by_id((agent, skill)).exec(change.db()).await?.rows_affected {
        0 => Ok(()),
        _ => change.commit(line).await,
    }
}

pub(crate) async fn insert(change: &Change, agent_id: AgentId, skill_id: SkillId) -> Result<()> {
    let row = attachment::Model { agent_id, skill_id }.into_active_model();
    attachment::Entity::insert(row).exec_without_returning(change.db()).await?;
    Ok(())
}

/// Also checks that both belong to the member's team.
async fn line(change: &Change, member: &Member, action: &'static str, agent: AgentId, skill: SkillId) -> Result<Line> {
    let agent = member.agent(change.db(), agent).await?;
    let skill = skills::head(change.db(), member, skill).await?;
    Ok(Line::new(action, agent.id.0, &agent.name).detail(skill.name))
}

/// How many attachments each of `ids` has. `side` says whether they are agents or skills.
pub(crate) async fn counts<Id>(
    db: &impl ConnectionTrait,
    side: attachment::Column,
    ids: Vec<Id>,
) -> Result<HashMap<Id, i64>>
where
    Id: Into<Value> + TryGetable + Eq + Hash,
{
    let rows = attachment::Entity::find().filter(side.is_in(ids)).group_by(side);
    let counts = rows.select_only().column(side).column_as(side.count(), "attachments");
    Ok(counts.into_tuple::<(Id, i64)>().all(db).await?.into_iter().collect())
}
