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

/// What is left out stays as it is.
#[derive(Default)]
pub(super) struct BindingPatch {
    pub visibility: Option<bool>,
    pub options: BindingOptions,
    pub website: WebsitePatch,
}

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
    website: WebsitePatch,
) -> Result<binding::Model> {
    let (change, agent, found) = begin(app, member, id, channel).await?;
    commit(change, agent, channel, found, BindingPatch { website, ..BindingPatch::default() }).await
}

pub async fn unpublish(app: &Publishing, member: &Member, id: AgentId, channel: Channel) -> Result<()> {
    let (change, mut agent, Some(row)) = begin(app, member, id, channel).await? else { return Ok(()) };
    let entry = remove(&change, &mut agent, row).await?;
    change.commit(entry).await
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
    let patch = BindingPatch { visibility: rights.visibility, ..BindingPatch::default() };
    let row = commit(change, agent, channel, Some(found.ok_or_else(|| unpublished(channel))?), patch).await?;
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
    let patch = BindingPatch { options, ..BindingPatch::default() };
    let row = commit(change, agent, channel, Some(found.ok_or_else(|| unpublished(channel))?), patch).await?;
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

async fn commit(
    change: Change,
    mut agent: agent::Model,
    channel: Channel,
    found: Option<binding::Model>,
    patch: BindingPatch,
) -> Result<binding::Model> {
    let (row, entry) = edit(&change, &mut agent, channel, found, patch).await?;
    change.commit_all(Vec::from_iter(entry)).await?;
    Ok(row)
}

/// Stores the patched binding, which is new unless `found`. There is no entry for the audit if nothing changes.
pub(super) async fn edit(
    change: &Change,
    agent: &mut agent::Model,
    channel: Channel,
    found: Option<binding::Model>,
    BindingPatch { visibility, options, website }: BindingPatch,
) -> Result<(binding::Model, Option<AuditEntry>)> {
    let is_new = found.is_none();
    let closed = || binding::Model {
        agent_id: agent.id,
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
        website::edit(&mut settings, website, &mut edits)?;
        row.website = Some(JsonText::new(&settings)?);
    }
    edits.set(if row.visibility { "visibility closed" } else { "visibility opened" }, &mut row.visibility, visibility);
    edits.set(if row.oauth { "OAuth off" } else { "OAuth on" }, &mut row.oauth, options.oauth);
    edits.set(if row.push { "push notifications off" } else { "push notifications on" }, &mut row.push, options.push);
    let detail = edits.detail();
    let action = if is_new {
        row.clone().into_active_model().insert(change.db()).await?;
        "binding.published"
    } else if detail.is_some() {
        row.clone().into_active_model().reset_all().update(change.db()).await?;
        "binding.updated"
    } else {
        return Ok((row, None));
    };
    Ok((row, Some(touch(change, agent, action, channel, detail).await?)))
}

pub(super) async fn remove(change: &Change, agent: &mut agent::Model, row: binding::Model) -> Result<AuditEntry> {
    let channel = row.channel;
    row.delete(change.db()).await?;
    touch(change, agent, "binding.unpublished", channel, None).await
}

/// A change to a binding is a change to its agent.
async fn touch(
    change: &Change,
    agent: &mut agent::Model,
    action: &'static str,
    channel: Channel,
    detail: Option<String>,
) -> Result<AuditEntry> {
    save(change, agent).await?;
    let detail = format!("on {}{}", channel.label(), detail.map(|detail| format!(": {detail}")).unwrap_or_default());
    Ok(AuditEntry::new(action, agent.id.0, &agent.name).detail(detail))
}
