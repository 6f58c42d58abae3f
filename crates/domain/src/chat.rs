//! A member's own talk with an agent, and the rehearsal of a partner's. Each member sees only their own.

use futures::{Stream, StreamExt, stream};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};
use types::{
    AgentId, TaskId,
    chat::{ChatEvent, ChatMessage, ChatThread, ChatTurn},
    tasks::ConversationKind,
};

use crate::{
    App, Error, Result,
    access::Member,
    rows::{agent, task},
    turns::{self, Conversation, Follower, Record, Update},
};

const RECENT_TURNS: u64 = 50;

/// A turn under way. It runs to its end whether or not anybody listens.
pub struct Answering {
    follower: Follower,
    with_remarks: bool,
}

pub async fn send(app: &App, member: &Member, agent: AgentId, message: ChatMessage) -> Result<Answering> {
    let ChatMessage { text, thread, as_partner } = message;
    let with_remarks = Side::of(member, &member.agent(&app.db.read, agent).await?, as_partner).with_remarks;
    Ok(Answering {
        follower: turns::send_as_member(app, member, agent, as_partner, thread, &text).await?,
        with_remarks,
    })
}

/// Takes up one of the member's turns from its start, after a reload for instance.
pub async fn follow(app: &App, member: &Member, agent: AgentId, task: TaskId) -> Result<Answering> {
    let (side, record) = own_task(app, member, agent, task).await?;
    Ok(Answering { follower: turns::follow(app, record)?, with_remarks: side.with_remarks })
}

pub async fn stop(app: &App, member: &Member, agent: AgentId, task: TaskId) -> Result<ChatTurn> {
    member.require_write()?;
    let (side, record) = own_task(app, member, agent, task).await?;
    Ok(view(&turns::cancel_in(app, side.conversation, record).await?, side.with_remarks))
}

pub async fn recent(app: &App, member: &Member, agent: AgentId, as_partner: bool) -> Result<ChatThread> {
    let Side { conversation, with_remarks } = Side::of(member, &member.agent(&app.db.read, agent).await?, as_partner);
    let tasks = task::Entity::find().filter(task::Column::ConversationId.eq(conversation.id));
    let latest = tasks.order_by_desc(task::Column::UpdatedAt).order_by_desc(task::Column::Id);
    let thread = latest.select_only().column(task::Column::ContextId).into_tuple::<String>().one(&app.db.read).await?;
    let Some(thread) = thread else { return Ok(ChatThread::default()) };
    let rows = turns::thread(conversation.id, &thread).limit(RECENT_TURNS).all(&app.db.read).await?;
    let turns = rows.into_iter().rev().map(|row| Ok(view(&turns::current(app, row.try_into()?), with_remarks)));
    Ok(ChatThread { thread: Some(thread), turns: turns.collect::<Result<_>>()? })
}

impl Answering {
    pub async fn finished(self) -> Result<ChatTurn> {
        self.follower.finished(|record| view(record, self.with_remarks)).await
    }

    pub fn events(mut self) -> impl Stream<Item = ChatEvent> + Send + 'static {
        let started =
            self.follower.record(|record| ChatEvent::Started { task: record.id, thread: record.context_id.clone() });
        // Only a task that goes on after a question has text from before this reader came.
        let earlier = self.follower.opening().artifacts.into_iter().flat_map(|artifact| artifact.parts);
        let earlier = earlier.filter_map(|part| Some(ChatEvent::Piece { text: part.as_text()?.into() }));
        let rest = stream::unfold(Some(self), |answering| async {
            let mut answering = answering?;
            answering.follower.changed().await;
            let (events, is_over) = answering.ready_events();
            Some((stream::iter(events), (!is_over).then_some(answering)))
        });
        stream::iter([started].into_iter().chain(earlier).collect::<Vec<_>>()).chain(rest.flatten())
    }

    fn ready_events(&mut self) -> (Vec<ChatEvent>, bool) {
        let mut events = Vec::new();
        let is_over = self.follower.read(self.with_remarks, |update| {
            events.push(match update {
                Update::Piece(text) => ChatEvent::Piece { text: text.into() },
                Update::Data(_, data) => ChatEvent::Data { data: data.clone() },
                Update::Remark(remark) => ChatEvent::Remark(remark),
                Update::Ended(record) => ChatEvent::Ended(Box::new(view(record, self.with_remarks))),
            });
        });
        let is_over = is_over.unwrap_or_else(|trouble| {
            events.push(ChatEvent::Lost { message: trouble.message });
            true
        });
        (events, is_over)
    }
}

/// One of a member's two conversations with an agent.
struct Side {
    conversation: Conversation,
    with_remarks: bool,
}

impl Side {
    fn of(member: &Member, agent: &agent::Model, as_partner: bool) -> Self {
        let kind = if as_partner { ConversationKind::Rehearsal } else { ConversationKind::Owner };
        Self {
            conversation: Conversation::new(kind, member.user().0, agent),
            with_remarks: !as_partner || agent.visibility,
        }
    }
}

async fn own_task(app: &App, member: &Member, agent: AgentId, id: TaskId) -> Result<(Side, Record)> {
    let agent = member.agent(&app.db.read, agent).await?;
    let row = task::Entity::find_by_id(id).one(&app.db.read).await?.ok_or_else(|| Error::not_found("task"))?;
    let sides = [false, true].map(|as_partner| Side::of(member, &agent, as_partner));
    let side = sides.into_iter().find(|side| side.conversation.id == row.conversation_id);
    Ok((side.ok_or_else(|| Error::not_found("task"))?, row.try_into()?))
}

fn view(record: &Record, with_remarks: bool) -> ChatTurn {
    ChatTurn {
        task: record.id,
        thread: record.context_id.clone(),
        state: record.state,
        created_at: record.created_at,
        asked: record.asked(),
        answer: record.answer.clone(),
        data: record.data.clone(),
        remarks: if with_remarks { record.remarks.clone() } else { Vec::new() },
        notice: record.notice.clone(),
        cause: record.cause.clone(),
        input_tokens: record.usage.input_tokens,
        output_tokens: record.usage.output_tokens,
        estimated: record.usage.estimated,
    }
}
