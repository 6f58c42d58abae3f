//! Agents: what they say of themselves, and what answers for them.

pub(crate) mod attachments;
pub(crate) mod engine;
mod front;
pub(crate) mod task_price;
mod trial;
mod view;

pub use attachments::{attach, detach};
pub use front::front;
use sea_orm::{ActiveEnum, ActiveModelTrait, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};
pub use trial::try_question;
use types::{
    AgentId, TeamId, Timestamp, UserId,
    agents::{Agent, AgentPatch, AgentState, Engine, EngineKind, NewAgent},
    team::Role,
};
pub use view::{list, read, read_many};

use crate::{
    Error, Result,
    base::{edits::Edits, text},
    catalog::{Catalog, slug},
    people::{Member, accounts, members},
    store::{
        change::{AuditEntry, Change},
        rows::{agent, attachment, binding, grant, note},
        scoped::Scoped,
    },
};

const INSTRUCTIONS: usize = 200_000;

pub async fn create(app: &Catalog, member: &Member, new: NewAgent) -> Result<Agent> {
    let change = member.begin_change(app).await?;
    let agent = insert(&change, member.team(), member.user(), new).await?;
    change.commit(AuditEntry::new("agent.created", agent.id.0, &agent.name)).await?;
    view::one(app, agent).await
}

pub(crate) async fn insert(change: &Change, team_id: TeamId, owner_id: UserId, new: NewAgent) -> Result<agent::Model> {
    let (now, others) = (Timestamp::now(), agent::Entity::owned_by(team_id));
    let mut agent = agent::Model {
        id: AgentId::generate(),
        team_id,
        owner_id,
        slug: slug::choose(change.db(), others, agent::Column::Slug, new.slug.as_deref(), &new.name).await?,
        name: text::name("name", &new.name, text::NAME)?,
        description: text::description(&new.description)?,
        instructions: instructions(&new.instructions.unwrap_or_default())?,
        state: new.state.unwrap_or(AgentState::On),
        engine: EngineKind::Lookup,
        connection_id: None,
        model: None,
        model_options: None,
        counterparty_id: None,
        upstream_options: None,
        card_public: false,
        task_price: task_price::from_dollars(new.task_price)?,
        created_at: now,
        updated_at: now,
        deleted_at: None,
    };
    engine::choose(change.db(), &mut agent, new.engine.unwrap_or_default()).await?;
    Ok(agent.into_active_model().insert(change.db()).await?)
}

pub async fn update(app: &Catalog, member: &Member, id: AgentId, patch: AgentPatch) -> Result<Agent> {
    apply(app, member, member.begin_change(app).await?, id, patch).await
}

async fn apply(app: &Catalog, member: &Member, change: Change, id: AgentId, patch: AgentPatch) -> Result<Agent> {
    let mut agent = member.find(change.db(), id).await?;
    let entry = edit(&change, member, &mut agent, patch).await?;
    change.commit_all(Vec::from_iter(entry)).await?;
    view::one(app, agent).await
}

/// Stores the patched agent and returns the entry for the audit, unless the patch changes nothing.
pub(crate) async fn edit(
    change: &Change,
    member: &Member,
    agent: &mut agent::Model,
    patch: AgentPatch,
) -> Result<Option<AuditEntry>> {
    let mut edits = Edits::default();
    edits.show("name", &mut agent.name, text::new_name(patch.name)?);
    edits.set("description", &mut agent.description, patch.description.as_deref().map(text::description).transpose()?);
    edits.set("instructions", &mut agent.instructions, patch.instructions.as_deref().map(instructions).transpose()?);
    let price = patch.task_price.map(task_price::from_dollars).transpose()?;
    edits.show_optional("task price", &mut agent.task_price, price, |price| {
        format!("${}", task_price::in_dollars(*price))
    });
    if let Some(state) = patch.state {
        edits.set(&format!("state: {} → {}", agent.state.to_value(), state.to_value()), &mut agent.state, Some(state));
    }
    let before = engine::chosen(agent)?;
    if let Some(wanted) = patch.engine.filter(|wanted| *wanted != before) {
        engine::choose(change.db(), agent, wanted).await?;
        engine::note_edits(change.db(), agent.team_id, &mut edits, before, engine::chosen(agent)?).await?;
    }
    if let Some(owner) = patch.owner.filter(|owner| *owner != agent.owner_id) {
        edits.note(hand_over(change, member, agent, owner).await?);
    }
    let Some(detail) = edits.detail() else { return Ok(None) };
    save(change, agent).await?;
    Ok(Some(AuditEntry::new("agent.updated", agent.id.0, &agent.name).detail(detail)))
}

/// Returns what the audit says of it.
pub(crate) async fn hand_over(
    change: &Change,
    member: &Member,
    agent: &mut agent::Model,
    to: UserId,
) -> Result<String> {
    if agent.owner_id != member.user() && member.role() != Role::Admin {
        return Err(Error::forbidden("Only the agent's owner or an admin may hand it over."));
    }
    if !members::is_in(change.db(), agent.team_id, to).await? {
        return Err(Error::invalid("owner", "The new owner must be a member of the team."));
    }
    let from = std::mem::replace(&mut agent.owner_id, to);
    let emails = accounts::emails(change.db(), [from, to].into_iter()).await?;
    Ok(format!("owner: {} → {}", emails[&from], emails[&to]))
}

/// The row stays, for the links, conversations and spend that name it. Its skills stay in the library.
pub async fn delete(app: &Catalog, member: &Member, id: AgentId) -> Result<()> {
    let change = member.begin_change(app).await?;
    let entry = remove(&change, member.find(change.db(), id).await?).await?;
    change.commit(entry).await
}

pub(crate) async fn remove(change: &Change, found: agent::Model) -> Result<AuditEntry> {
    let (id, deleted_at) = (found.id, Some(Timestamp::now()));
    let mut agent = agent::Model { deleted_at, card_public: false, ..found };
    engine::choose(change.db(), &mut agent, Engine::Lookup).await?;
    save(change, &mut agent).await?;
    attachment::Entity::delete_many().filter(attachment::Column::AgentId.eq(id)).exec(change.db()).await?;
    binding::Entity::delete_many().filter(binding::Column::AgentId.eq(id)).exec(change.db()).await?;
    grant::Entity::delete_many().filter(grant::Column::AgentId.eq(id)).exec(change.db()).await?;
    note::Entity::delete_many().filter(note::Column::AgentId.eq(id)).exec(change.db()).await?;
    Ok(AuditEntry::new("agent.deleted", id.0, &agent.name))
}

pub(crate) async fn save(change: &Change, agent: &mut agent::Model) -> Result<()> {
    agent.updated_at = Timestamp::now();
    agent.clone().into_active_model().reset_all().update(change.db()).await?;
    Ok(())
}

fn instructions(typed: &str) -> Result<String> {
    text::paragraphs("instructions", typed, INSTRUCTIONS)
}
