//! A member's own talk with an agent, and the rehearsal of a partner's. Each member sees only their own.

use a2a::{
    Artifact, Message, Part, Role,
    plain::{self, Growth, PlainAnswer},
};
use futures::{Stream, StreamExt, stream};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait};
use types::{
    AgentId, TaskId,
    channels::Channel,
    chat::{ChatEvent, ChatMessage, ChatSide, ChatThread, ChatTurn},
    tasks::{ConversationKind, TaskState},
};
use uuid::Uuid;

use super::{
    ConversationKey, Follower, TaskRecord, Tasks, Update, cancel,
    message::{self, Sender},
    read, scan,
};
use crate::{
    Error, Result,
    base::text,
    people::Member,
    publishing::{AgentSnapshot, cache},
    store::{
        rows::task,
        scoped::{self, Scoped},
    },
};

const RECENT_TURNS: u64 = 50;
const MAX_CHARACTERS: usize = 100_000;

/// A turn under way. It runs to its end whether or not anybody listens.
pub struct Answering {
    follower: Follower,
    with_remarks: bool,
}

/// The member's own turn, or with `as_partner` one under the door's rules. It needs no open door and has no limits.
/// If the thread's last task waits for input, the text is its reply.
pub async fn send(app: &Tasks, member: &Member, agent: AgentId, typed: ChatMessage) -> Result<Answering> {
    let snapshot = cache::own_agent(app, member, agent).await?;
    member.require_write()?;
    let ChatMode { conversation, with_remarks } = ChatMode::of(member, &snapshot, typed.as_partner);
    let text = text::paragraphs("text", &typed.text, MAX_CHARACTERS)?;
    if text.is_empty() {
        return Err(Error::invalid("text", "Write a message first."));
    }
    let mut message = Message::new(Uuid::now_v7().to_string(), Role::User, vec![Part::text(text)]);
    if let Some(thread) = typed.thread {
        let thread = text::name("thread", &thread, 64)?;
        let last = scan::thread(conversation.id, &thread).one(&app.db.read).await?;
        message.task_id = last.filter(|task| task.state == TaskState::InputRequired).map(|task| task.id.to_string());
        message.context_id = Some(thread);
    }
    let sender = Sender::member(app, member, snapshot, conversation.kind).await?;
    Ok(Answering { follower: message::send_as(&sender, message).await?, with_remarks })
}

/// Takes up one of the member's turns from its start, after a reload for instance.
pub async fn follow(app: &Tasks, member: &Member, agent: AgentId, task: TaskId) -> Result<Answering> {
    member.require_more_than_viewer()?;
    let (mode, record) = own_task(app, member, agent, task).await?;
    Ok(Answering {
        follower: super::follow(app, &member.claim(app), &mode.conversation, record).await?,
        with_remarks: mode.with_remarks,
    })
}

pub async fn stop(app: &Tasks, member: &Member, agent: AgentId, task: TaskId) -> Result<ChatTurn> {
    member.require_write()?;
    let (mode, record) = own_task(app, member, agent, task).await?;
    Ok(view(cancel::cancel_in(app, mode.conversation, record, member.email()).await?, mode.with_remarks))
}

pub async fn recent(app: &Tasks, member: &Member, agent: AgentId, side: &ChatSide) -> Result<ChatThread> {
    member.require_more_than_viewer()?;
    let ChatMode { conversation, with_remarks } =
        ChatMode::of(member, &*cache::own_agent(app, member, agent).await?, side.as_partner);
    let tasks = scan::latest_first(task::Entity::owned_by(conversation.id), None);
    let latest = tasks.apply_if(side.thread.as_deref().map(scan::in_thread).transpose()?, QueryFilter::filter);
    let thread = latest.select_only().column(task::Column::ContextId).into_tuple::<String>().one(&app.db.read).await?;
    let Some(thread) = thread else {
        return if side.thread.is_some() { Err(Error::not_found("thread")) } else { Ok(ChatThread::default()) };
    };
    let rows = scan::thread(conversation.id, &thread).limit(RECENT_TURNS).all(&app.db.read).await?;
    let turns = rows.into_iter().rev().map(|row| Ok(view(read::current(app, row.try_into()?), with_remarks)));
    Ok(ChatThread { conversation: Some(conversation.id), thread: Some(thread), turns: turns.collect::<Result<_>>()? })
}

impl Answering {
    pub fn thread(&self) -> String {
        self.follower.record(|record| record.context_id.clone())
    }

    pub async fn finished(self) -> Result<ChatTurn> {
        self.follower.finished(|record| view(record.clone(), self.with_remarks)).await
    }

    pub fn events(mut self) -> impl Stream<Item = ChatEvent> + Send + 'static {
        let started =
            self.follower.record(|record| ChatEvent::Started { task: record.id, thread: record.context_id.clone() });
        // Only a task that goes on after a question has text from before this reader came.
        let artifacts = self.follower.opening().artifacts;
        let earlier = events_of(Growth::More(PlainAnswer::of(&artifacts)));
        let rest = stream::unfold(Some((self, artifacts)), |answering| async {
            let (mut answering, mut artifacts) = answering?;
            answering.follower.changed().await;
            let (events, is_over) = answering.ready_events(&mut artifacts);
            Some((stream::iter(events), (!is_over).then_some((answering, artifacts))))
        });
        stream::iter([started].into_iter().chain(earlier).collect::<Vec<_>>()).chain(rest.flatten())
    }

    fn ready_events(&mut self, artifacts: &mut Vec<Artifact>) -> (Vec<ChatEvent>, bool) {
        let mut events = Vec::new();
        let is_over = self.follower.read(self.with_remarks, |update| match update {
            Update::Artifact(update) => events.extend(events_of(plain::grow(artifacts, update))),
            Update::Remark(remark) => events.push(ChatEvent::Remark(remark)),
            Update::Ended(record) => events.push(ChatEvent::Ended(Box::new(view(record.clone(), self.with_remarks)))),
        });
        let is_over = is_over.unwrap_or_else(|error| {
            events.push(ChatEvent::Lost { message: error.message });
            true
        });
        (events, is_over)
    }
}

fn events_of(growth: Growth) -> Vec<ChatEvent> {
    match growth {
        Growth::Rewritten(PlainAnswer { text, data }) => vec![ChatEvent::Rewritten { text, data }],
        Growth::More(PlainAnswer { text, data }) => {
            let piece = (!text.is_empty()).then_some(ChatEvent::Piece { text });
            piece.into_iter().chain(data.into_iter().map(|data| ChatEvent::Data { data })).collect()
        }
    }
}

/// One of a member's two conversations with an agent.
struct ChatMode {
    conversation: ConversationKey,
    with_remarks: bool,
}

impl ChatMode {
    fn of(member: &Member, snapshot: &AgentSnapshot, as_partner: bool) -> Self {
        let kind = if as_partner { ConversationKind::Rehearsal } else { ConversationKind::Owner };
        Self {
            conversation: ConversationKey::new(kind, member.user().0, &snapshot.agent),
            with_remarks: !as_partner || snapshot.doors.shows_remarks(Channel::A2a),
        }
    }
}

async fn own_task(app: &Tasks, member: &Member, agent: AgentId, id: TaskId) -> Result<(ChatMode, TaskRecord)> {
    let agent = cache::own_agent(app, member, agent).await?;
    let [own, rehearsal] = [false, true].map(|as_partner| ChatMode::of(member, &agent, as_partner));
    let in_either = task::Column::ConversationId.is_in([own.conversation.id, rehearsal.conversation.id]);
    let row = scoped::find_among(&app.db.read, task::Entity::find().filter(in_either), id).await?;
    Ok((if row.conversation_id == own.conversation.id { own } else { rehearsal }, row.try_into()?))
}

fn view(mut record: TaskRecord, with_remarks: bool) -> ChatTurn {
    if !with_remarks {
        record.remarks.clear();
    }
    ChatTurn { task: record.id, asked: record.asked(), view: record.into_view() }
}
