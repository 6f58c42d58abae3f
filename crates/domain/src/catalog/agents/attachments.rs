//! The skills that an agent uses. Attaching or detaching twice changes nothing.

use sea_orm::{EntityTrait, IntoActiveModel};
use types::{AgentId, SkillId};

use crate::{
    Result,
    catalog::{Catalog, skills},
    people::Member,
    store::{
        change::{AuditEntry, Change},
        rows::attachment,
    },
};

pub async fn attach(app: &Catalog, member: &Member, agent: AgentId, skill: SkillId) -> Result<()> {
    let change = member.begin_change(app).await?;
    let entry = entry(&change, member, "skill.attached", agent, skill).await?;
    if attachment::Entity::find_by_id((agent, skill)).one(change.db()).await?.is_some() {
        return Ok(());
    }
    insert(&change, agent, skill).await?;
    change.commit(entry).await
}

pub async fn detach(app: &Catalog, member: &Member, agent: AgentId, skill: SkillId) -> Result<()> {
    let change = member.begin_change(app).await?;
    let entry = entry(&change, member, "skill.detached", agent, skill).await?;
    match attachment::Entity::delete_by_id((agent, skill)).exec(change.db()).await?.rows_affected {
        0 => Ok(()),
        _ => change.commit(entry).await,
    }
}

pub(crate) async fn insert(change: &Change, agent_id: AgentId, skill_id: SkillId) -> Result<()> {
    let row = attachment::Model { agent_id, skill_id }.into_active_model();
    attachment::Entity::insert(row).exec_without_returning(change.db()).await?;
    Ok(())
}

/// Also checks that both belong to the member's team.
async fn entry(
    change: &Change,
    member: &Member,
    action: &'static str,
    agent: AgentId,
    skill: SkillId,
) -> Result<AuditEntry> {
    let agent = member.find(change.db(), agent).await?;
    let skill = skills::head(change.db(), member, skill).await?;
    Ok(AuditEntry::new(action, agent.id.0, &agent.name).detail(skill.name))
}
