//! An agent's publication on A2A, and the one right that opens on it.

use types::{
    AgentId, Timestamp,
    agents::{Binding, Rights},
};

use crate::{
    Error, Result,
    catalog::agents::{self, save},
    people::Member,
    publishing::Publishing,
    store::{change::AuditEntry, rows::agent},
};

/// Publishing a published agent changes nothing.
pub async fn publish(app: &Publishing, member: &Member, id: AgentId) -> Result<Binding> {
    let change = member.begin_change(app).await?;
    let mut agent = member.find(change.db(), id).await?;
    if agent.published_at.is_none() {
        agent.published_at = Some(Timestamp::now());
        save(&change, &mut agent).await?;
        change.commit(AuditEntry::new("binding.published", id.0, &agent.name)).await?;
    }
    required(app, &agent)
}

pub async fn unpublish(app: &Publishing, member: &Member, id: AgentId) -> Result<()> {
    let change = member.begin_change(app).await?;
    let mut agent = member.find(change.db(), id).await?;
    if agent.published_at.take().is_none() {
        return Ok(());
    }
    agent.visibility = false;
    save(&change, &mut agent).await?;
    change.commit(AuditEntry::new("binding.unpublished", id.0, &agent.name)).await
}

pub async fn set_rights(app: &Publishing, member: &Member, id: AgentId, rights: Rights) -> Result<Binding> {
    let change = member.begin_change(app).await?;
    let mut agent = member.find(change.db(), id).await?;
    for (right, wanted) in [("hands", rights.hands), ("memory", rights.memory), ("schedule", rights.schedule)] {
        if wanted == Some(true) {
            return Err(Error::invalid(right, format!("Only visibility can be opened to partners, never {right}.")));
        }
    }
    let before = required(app, &agent)?;
    let Some(visibility) = rights.visibility.filter(|wanted| *wanted != before.visibility) else { return Ok(before) };
    agent.visibility = visibility;
    save(&change, &mut agent).await?;
    let detail = if visibility { "visibility opened" } else { "visibility closed" };
    change.commit(AuditEntry::new("binding.updated", id.0, &agent.name).detail(detail)).await?;
    Ok(Binding { visibility, ..before })
}

fn required(app: &Publishing, agent: &agent::Model) -> Result<Binding> {
    agents::binding(app, agent).ok_or_else(|| Error::conflict("This agent is not published on A2A. Publish it first."))
}
