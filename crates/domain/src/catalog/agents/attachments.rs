//! The skills that an agent uses. Attaching or detaching twice changes nothing.

use sea_orm::{EntityTrait, IntoActiveModel};
use types::{AgentId, SkillId};

use crate::{
    Result,
    catalog::{Catalog, skills, skills::SkillHead},
    people::Member,
    store::{
        change::{AuditEntry, Change},
        rows::{agent, attachment},
    },
};

pub async fn attach(app: &Catalog, member: &Member, agent: AgentId, skill: SkillId) -> Result<()> {
    change_one(app, member, agent, skill, true).await
}

pub async fn detach(app: &Catalog, member: &Member, agent: AgentId, skill: SkillId) -> Result<()> {
    change_one(app, member, agent, skill, false).await
}

async fn change_one(app: &Catalog, member: &Member, agent: AgentId, skill: SkillId, attached: bool) -> Result<()> {
    let change = member.begin_change(app).await?;
    let agent = member.find(change.db(), agent).await?;
    let skill = skills::head(change.db(), member, skill).await?;
    if attachment::Entity::find_by_id((agent.id, skill.id)).one(change.db()).await?.is_some() == attached {
        return Ok(());
    }
    let entry = set(&change, &agent, &skill, attached).await?;
    change.commit(entry).await
}

/// For a skill that is not yet as `attached` says.
pub(crate) async fn set(
    change: &Change,
    agent: &agent::Model,
    skill: &SkillHead,
    attached: bool,
) -> Result<AuditEntry> {
    if attached {
        insert(change, agent.id, skill.id).await?;
    } else {
        attachment::Entity::delete_by_id((agent.id, skill.id)).exec(change.db()).await?;
    }
    let action = if attached { "skill.attached" } else { "skill.detached" };
    Ok(AuditEntry::new(action, agent.id.0, &agent.name).detail(&skill.name))
}

pub(crate) async fn insert(change: &Change, agent_id: AgentId, skill_id: SkillId) -> Result<()> {
    let row = attachment::Model { agent_id, skill_id }.into_active_model();
    attachment::Entity::insert(row).exec_without_returning(change.db()).await?;
    Ok(())
}
