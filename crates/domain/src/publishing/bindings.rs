//! An agent's publication on a channel, its switches, and the one right that opens on it.

use sea_orm::{ActiveModelTrait, EntityTrait, IntoActiveModel, ModelTrait};
use types::{
    AgentId, Timestamp,
    agents::{Binding, Rights},
    channels::{BindingOptions, Channel, WebsiteBinding, WebsitePatch},
};

use super::website;
use crate::{
    Error, Result,
    base::edits::Edits,
    catalog::{agents::save, door},
    people::Member,
    publishing::Publishing,
    store::{
        change::{AuditEntry, Change},
        json_text::JsonText,
        rows::{agent, binding},
    },
};

/// Publishing a published agent changes nothing. A website needs its origins, and so [`publish_on_website`].
pub async fn publish(app: &Publishing, member: &Member, id: AgentId, channel: Channel) -> Result<Binding> {
    let row = publish_with(app, member, id, channel, WebsitePatch::default()).await?;
    Ok(door::binding_view(&app.settings.public_url, &row))
}

/// Publishes the agent, or changes the settings with which it is published.
pub async fn publish_on_website(
    app: &Publishing,
    member: &Member,
    id: AgentId,
    patch: WebsitePatch,
) -> Result<WebsiteBinding> {
    website::view(&app.settings.public_url, &publish_with(app, member, id, Channel::Website, patch).await?)
}

async fn publish_with(
    app: &Publishing,
    member: &Member,
    id: AgentId,
    channel: Channel,
    patch: WebsitePatch,
) -> Result<binding::Model> {
    let (change, agent, found) = begin(app, member, id, channel).await?;
    let is_new = found.is_none();
    let closed = || binding::Model {
        agent_id: id,
        channel,
        published_at: Timestamp::now(),
        visibility: false,
        oauth: false,
        push: false,
        website: None,
    };
    let (mut row, mut edits) = (found.unwrap_or_else(closed), Edits::default());
    if channel == Channel::Website {
        let mut settings = row.website()?.unwrap_or_default();
        website::edit(&mut settings, patch, &mut edits)?;
        row.website = Some(JsonText::new(&settings)?);
    }
    if is_new {
        row.clone().into_active_model().insert(change.db()).await?;
        commit(change, agent, "binding.published", channel, edits.detail()).await?;
    } else if let Some(detail) = edits.detail() {
        update(change, agent, &row, detail).await?;
    }
    Ok(row)
}

pub async fn unpublish(app: &Publishing, member: &Member, id: AgentId, channel: Channel) -> Result<()> {
    let (change, agent, Some(row)) = begin(app, member, id, channel).await? else { return Ok(()) };
    row.delete(change.db()).await?;
    commit(change, agent, "binding.unpublished", channel, None).await
}

pub async fn set_rights(
    app: &Publishing,
    member: &Member,
    id: AgentId,
    channel: Channel,
    rights: Rights,
) -> Result<Binding> {
    let (change, agent, found) = begin(app, member, id, channel).await?;
    for (right, wanted) in [("hands", rights.hands), ("memory", rights.memory), ("schedule", rights.schedule)] {
        if wanted == Some(true) {
            return Err(Error::invalid(right, format!("Only visibility can be opened to partners, never {right}.")));
        }
    }
    let mut row = found.ok_or_else(|| unpublished(channel))?;
    if let Some(visibility) = rights.visibility.filter(|wanted| *wanted != row.visibility) {
        row.visibility = visibility;
        update(change, agent, &row, if visibility { "visibility opened" } else { "visibility closed" }.into()).await?;
    }
    Ok(door::binding_view(&app.settings.public_url, &row))
}

pub async fn set_options(
    app: &Publishing,
    member: &Member,
    id: AgentId,
    channel: Channel,
    options: BindingOptions,
) -> Result<Binding> {
    let (change, agent, found) = begin(app, member, id, channel).await?;
    if options.push == Some(true) && channel != Channel::A2a {
        return Err(Error::invalid("push", "Only A2A has push notifications."));
    }
    if options.oauth == Some(true) && channel == Channel::Website {
        return Err(Error::invalid("oauth", "A website's visitors do not sign in."));
    }
    let (mut row, mut edits) = (found.ok_or_else(|| unpublished(channel))?, Edits::default());
    edits.set(if row.oauth { "OAuth off" } else { "OAuth on" }, &mut row.oauth, options.oauth);
    edits.set(if row.push { "push notifications off" } else { "push notifications on" }, &mut row.push, options.push);
    if let Some(detail) = edits.detail() {
        update(change, agent, &row, detail).await?;
    }
    Ok(door::binding_view(&app.settings.public_url, &row))
}

fn unpublished(channel: Channel) -> Error {
    Error::conflict(format!("This agent is not published on {}. Publish it first.", channel.label()))
}

async fn begin(
    app: &Publishing,
    member: &Member,
    id: AgentId,
    channel: Channel,
) -> Result<(Change, agent::Model, Option<binding::Model>)> {
    let change = member.begin_change(app).await?;
    let agent = member.find(change.db(), id).await?;
    let found = binding::Entity::find_by_id((id, channel)).one(change.db()).await?;
    Ok((change, agent, found))
}

async fn update(change: Change, agent: agent::Model, row: &binding::Model, detail: String) -> Result<()> {
    row.clone().into_active_model().reset_all().update(change.db()).await?;
    commit(change, agent, "binding.updated", row.channel, Some(detail)).await
}

async fn commit(
    change: Change,
    mut agent: agent::Model,
    action: &'static str,
    channel: Channel,
    detail: Option<String>,
) -> Result<()> {
    save(&change, &mut agent).await?;
    let detail = format!("on {}{}", channel.label(), detail.map(|detail| format!(": {detail}")).unwrap_or_default());
    change.commit(AuditEntry::new(action, agent.id.0, &agent.name).detail(detail)).await
}
