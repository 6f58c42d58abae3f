//! An agent's durable notes. Every way to them takes a [`Member`], which a partner's turn never has.

use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, IntoActiveModel, ModelTrait, PaginatorTrait, QueryFilter,
    QueryOrder,
};
use search::Index;
use types::{
    AgentId, NoteId, Page, PageQuery, Timestamp,
    notes::{Note, NoteText},
};

use crate::{
    Error, Result,
    base::{off_the_runtime, paging, text},
    catalog::Catalog,
    people::Member,
    store::{
        change::AuditEntry,
        rows::note,
        scoped::{self, Scoped},
    },
};

const MOST_CHARACTERS: usize = 4_000;
const MOST_NOTES: u64 = 500;
/// The most bytes of notes that one turn is given.
const TURN_BUDGET: usize = 24_000;

/// Not for a viewer, since an agent takes its notes from conversations.
pub async fn list(app: &Catalog, member: &Member, agent: AgentId, query: &PageQuery) -> Result<Page<Note>> {
    member.require_more_than_viewer()?;
    let agent = member.find(&app.db.read, agent).await?;
    let notes = note::Entity::owned_by(agent.id).filter(paging::matching(query, &[note::Column::Text])?);
    Ok(paging::newest_first(&app.db.read, notes, note::Column::Id, query).await?.map(view))
}

pub async fn read(app: &Catalog, member: &Member, agent: AgentId, id: NoteId) -> Result<Note> {
    member.require_more_than_viewer()?;
    scoped::find(&app.db.read, member.find(&app.db.read, agent).await?.id, id).await.map(view)
}

pub async fn create(app: &Catalog, member: &Member, agent: AgentId, input: NoteText) -> Result<Note> {
    add(app, member, agent, &input.text, false).await
}

pub async fn update(app: &Catalog, member: &Member, agent: AgentId, id: NoteId, input: NoteText) -> Result<Note> {
    let change = member.begin_change(app).await?;
    let agent = member.find(change.db(), agent).await?;
    let note = scoped::find(change.db(), agent.id, id).await?;
    let edited =
        note::ActiveModel { text: Set(checked(&input.text)?), updated_at: Set(Timestamp::now()), ..note.into() };
    let note = edited.update(change.db()).await?;
    change.commit(AuditEntry::new("note.updated", agent.id.0, &agent.name)).await?;
    Ok(view(note))
}

pub async fn delete(app: &Catalog, member: &Member, agent: AgentId, id: NoteId) -> Result<()> {
    let change = member.begin_change(app).await?;
    let agent = member.find(change.db(), agent).await?;
    scoped::find(change.db(), agent.id, id).await?.delete(change.db()).await?;
    change.commit(AuditEntry::new("note.deleted", agent.id.0, &agent.name)).await
}

/// One agent's notes, as a member's turn reaches them.
pub struct Notebook {
    app: Catalog,
    member: Member,
    agent: AgentId,
}

impl Notebook {
    /// `agent` is one of the member's team.
    pub(crate) fn open(app: &Catalog, member: &Member, agent: AgentId) -> Self {
        Self { app: app.clone(), member: member.clone(), agent }
    }

    /// Oldest first. If they do not all fit a turn, those that match the question are kept, and then the newest.
    pub async fn recall(&self, question: &str) -> Result<Vec<String>> {
        let notes = note::Entity::owned_by(self.agent).order_by_asc(note::Column::Id).all(&self.app.db.read).await?;
        let notes: Vec<String> = notes.into_iter().map(|note| note.text).collect();
        if notes.iter().map(String::len).sum::<usize>() <= TURN_BUDGET {
            return Ok(notes);
        }
        let question = question.to_owned();
        off_the_runtime(move || Ok(most_useful(notes, &question))).await
    }

    pub async fn remember(&self, text: &str) -> Result<()> {
        self.member.require_still_writing(&self.app.db.read).await?;
        add(&self.app, &self.member, self.agent, text, true).await.map(drop)
    }
}

fn most_useful(notes: Vec<String>, question: &str) -> Vec<String> {
    let matching = Index::build(&notes).search(question, notes.len()).into_iter().map(|hit| hit.document);
    let (mut kept, mut room) = (vec![false; notes.len()], TURN_BUDGET);
    for position in matching.chain((0..notes.len()).rev()) {
        if !kept[position] && notes[position].len() <= room {
            kept[position] = true;
            room -= notes[position].len();
        }
    }
    notes.into_iter().zip(kept).filter_map(|(note, kept)| kept.then_some(note)).collect()
}

async fn add(app: &Catalog, member: &Member, agent: AgentId, text: &str, by_agent: bool) -> Result<Note> {
    let change = member.begin_change(app).await?;
    let agent = member.find(change.db(), agent).await?;
    let text = checked(text)?;
    // A model may note the same fact in every turn.
    if by_agent
        && let Some(same) =
            note::Entity::owned_by(agent.id).filter(note::Column::Text.eq(&text)).one(change.db()).await?
    {
        return Ok(view(same));
    }
    if note::Entity::owned_by(agent.id).count(change.db()).await? >= MOST_NOTES {
        return Err(Error::conflict(format!("An agent keeps at most {MOST_NOTES} notes. Delete one first.")));
    }
    let now = Timestamp::now();
    let row =
        note::Model { id: NoteId::generate(), agent_id: agent.id, by_agent, created_at: now, updated_at: now, text };
    let note = row.into_active_model().insert(change.db()).await?;
    let action = if by_agent { "note.remembered" } else { "note.created" };
    change.commit(AuditEntry::new(action, agent.id.0, &agent.name)).await?;
    Ok(view(note))
}

fn checked(text: &str) -> Result<String> {
    let text = text::paragraphs("text", text, MOST_CHARACTERS)?;
    if text.is_empty() { Err(Error::invalid("text", "A note must not be empty.")) } else { Ok(text) }
}

fn view(note: note::Model) -> Note {
    let note::Model { id, text, by_agent, created_at, updated_at, .. } = note;
    Note { id, text, by_agent, created_at, updated_at }
}
