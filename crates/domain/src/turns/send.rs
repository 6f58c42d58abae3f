//! From a message to a task with a turn.

use std::{sync::Arc, time::Duration};

use a2a::{Message, Part, Role};
use sha2::{Digest, Sha256};
use tokio::sync::{OwnedRwLockReadGuard, oneshot};
use types::{
    AgentId, Timestamp,
    tasks::{ConversationKind, TaskState},
};
use uuid::Uuid;

use super::{
    Conversation, Follower, Record, Refusal,
    live::Live,
    loader::Wanted,
    meter::Admission,
    read,
    run::Run,
    writer::{Step, Write},
};
use crate::{
    App, Error, Result,
    access::{Member, Partner},
    engines::{Engine, Tools},
    profile::Profile,
    text,
};

const RETRY_WINDOW: Duration = Duration::from_secs(600);
const MAX_HISTORY_BYTES: usize = 4 << 20;
const MAX_CHAT_CHARACTERS: usize = 100_000;

/// Starts the partner's turn, or joins the one that the same message started. Returns once the task is stored.
pub async fn send(app: &App, partner: &Partner, message: Message) -> Result<Follower, Refusal> {
    let prepared = partner.profile.prepared(app).await?;
    let tools = || prepared.tools_for_partner();
    let conversation = Conversation::of(partner);
    Sender { app, conversation, partner: Some(partner), engine: &prepared.engine, tools: &tools }.send(message).await
}

/// A member's own turn, or with `as_partner` one under the door's rules. It needs no open door and has no limits.
/// `thread` goes on with an earlier task's `context_id`; a task in it that waits for input gets `text` as its reply.
pub async fn send_as_member(
    app: &App,
    member: &Member,
    agent: AgentId,
    as_partner: bool,
    thread: Option<String>,
    text: &str,
) -> Result<Follower> {
    member.require_write()?;
    let profile = Profile::of(app, member, agent).await?;
    let text = text::paragraphs("text", text, MAX_CHAT_CHARACTERS)?;
    if text.is_empty() {
        return Err(Error::invalid("text", "Write a message first."));
    }
    let kind = if as_partner { ConversationKind::Rehearsal } else { ConversationKind::Owner };
    let conversation = Conversation::new(kind, member.user().0, &profile.agent);
    let mut message = Message::new(Uuid::now_v7().to_string(), Role::User, vec![Part::text(text)]);
    if let Some(thread) = thread {
        let thread = text::name("thread", &thread, 64)?;
        let last = read::thread(conversation.id, &thread).one(&app.db.read).await?;
        message.task_id = last.filter(|task| task.state == TaskState::InputRequired).map(|task| task.id.to_string());
        message.context_id = Some(thread);
    }
    let prepared = profile.prepared(app).await?;
    let tools = || if as_partner { prepared.tools_for_partner() } else { prepared.tools_for_member(app, member) };
    Ok(Sender { app, conversation, partner: None, engine: &prepared.engine, tools: &tools }.send(message).await?)
}

struct Sender<'a> {
    app: &'a App,
    conversation: Conversation,
    partner: Option<&'a Partner>,
    engine: &'a Arc<dyn Engine>,
    tools: &'a (dyn Fn() -> Tools + Sync),
}

/// A message's right to start a turn. A member's is empty.
#[derive(Default)]
struct Ticket {
    admission: Option<Admission>,
    opening: Option<OwnedRwLockReadGuard<()>>,
}

impl Sender<'_> {
    async fn send(&self, mut message: Message) -> Result<Follower, Refusal> {
        self.app.turns.accepting()?;
        let thread = message.context_id.take();
        match message.task_id.take() {
            Some(task) => Box::pin(self.reply(&task, thread, message)).await,
            None => self.open(thread, message).await,
        }
    }

    async fn open(&self, thread: Option<String>, message: Message) -> Result<Follower, Refusal> {
        let retry_key = retry_key(&self.conversation, thread.as_deref(), &message)?;
        let is_new_thread = thread.is_none();
        let thread = thread.unwrap_or_else(|| Uuid::now_v7().to_string());
        let mut record = Record::opening(self.conversation.id, thread, message);
        loop {
            let ticket = match self.admit().await {
                Ok(ticket) => ticket,
                Err(refusal) => return Box::pin(self.join_despite(refusal, &retry_key)).await,
            };
            let live = Arc::new(Live::new(record));
            if self.begin(&live, ticket, Step::Open, Some(retry_key.clone()), is_new_thread).await? {
                return Ok(Follower::from_start(live, None));
            }
            self.admit_read()?;
            if let Some(follower) = Box::pin(self.join(&retry_key)).await? {
                return Ok(follower);
            }
            let lost = &live.progress().record;
            record = Record::opening(self.conversation.id, lost.context_id.clone(), lost.history[0].clone());
        }
    }

    /// A retry starts nothing, so the limits on starting do not hold it back.
    async fn join_despite(&self, refusal: Refusal, retry_key: &[u8]) -> Result<Follower, Refusal> {
        if !matches!(refusal, Refusal::Limited { .. }) || self.admit_read().is_err() {
            return Err(refusal);
        }
        self.wait_for_twins().await;
        self.join(retry_key).await?.ok_or(refusal)
    }

    /// Waits until every message of the partner's that has been admitted is also stored.
    async fn wait_for_twins(&self) {
        if let Some(partner) = self.partner {
            drop(self.app.turns.meters.of(partner.id()).opening.write().await);
        }
    }

    /// None if no task holds the key, or none does any longer.
    async fn join(&self, retry_key: &[u8]) -> Result<Option<Follower>, Refusal> {
        let turns = &self.app.turns;
        let Some(row) = turns.loader.ask(Wanted::RetryKey(retry_key.into())).await? else { return Ok(None) };
        if Timestamp::now().since(row.created_at) > RETRY_WINDOW {
            turns.writer.ask(Write::free(Step::Expire, row, self.conversation)).await?;
            return Ok(None);
        }
        read::follow(self.app, row.try_into()?).map(Some)
    }

    async fn reply(&self, task: &str, thread: Option<String>, message: Message) -> Result<Follower, Refusal> {
        let mut has_waited = false;
        loop {
            self.admit_read()?;
            let mut record = read::stored(self.app, &self.conversation, task).await?;
            if thread.as_ref().is_some_and(|thread| *thread != record.context_id) {
                return Err(Refusal::Invalid("params.message.contextId is not the context of the task in taskId."));
            }
            let is_retry =
                |earlier: &Message| earlier.message_id == message.message_id && earlier.parts == message.parts;
            match record.state {
                TaskState::Failed | TaskState::Canceled => {}
                _ if record.history[1..].iter().any(is_retry) => return read::follow(self.app, record),
                _ => {}
            }
            match record.state {
                TaskState::InputRequired => {}
                TaskState::Working => return Err(Refusal::NotNow(STILL_WORKING)),
                _ => return Err(Refusal::NotNow(ALREADY_ENDED)),
            }
            if serde_json::to_vec(&record.history).map_err(Error::internal)?.len() > MAX_HISTORY_BYTES {
                return Err(Refusal::NotNow(HISTORY_FULL));
            }
            let ticket = match self.admit().await {
                Err(Refusal::Limited { .. }) if !std::mem::replace(&mut has_waited, true) => {
                    self.wait_for_twins().await;
                    continue;
                }
                admitted => admitted?,
            };
            let step = Step::Resume(record.updated_at);
            let question = record.notice_message();
            record.history.extend(question.into_iter().chain([message.clone()]));
            (record.state, record.notice, record.updated_at) = (TaskState::Working, None, Timestamp::now());
            let live = Arc::new(Live::new(record));
            let follower = Follower::from_now(live.clone(), None);
            if self.begin(&live, ticket, step, None, false).await? {
                return Ok(follower);
            }
        }
    }

    /// Stores the task and sees its turn under way. False if another write came first.
    async fn begin(
        &self,
        live: &Arc<Live>,
        ticket: Ticket,
        step: Step,
        retry_key: Option<Vec<u8>>,
        is_new_thread: bool,
    ) -> Result<bool> {
        let drawn = ticket.admission.as_ref().map_or(0, |admission| admission.drawn);
        let run = Run {
            app: self.app.clone(),
            conversation: self.conversation,
            partner: self.partner.cloned(),
            engine: self.engine.clone(),
            live: live.clone(),
            admission: ticket.admission,
            is_new_thread,
        };
        let tools = (self.tools)();
        let began = if self.engine.is_pure() && step == Step::Open {
            run.at_once(tools, retry_key).await
        } else {
            // Spawned before anything is stored, so that a caller who hangs up cannot leave a task without a turn.
            let (tell, told) = oneshot::channel();
            let stored = move |began| drop((ticket.opening, tell.send(began)));
            self.app.turns.tracker.spawn(run.after_storing(tools, step, retry_key, stored));
            told.await.map_err(Error::internal)?
        };
        if let (Some(partner), false) = (self.partner, began == Ok(true)) {
            self.app.turns.meters.of(partner.id()).refund(drawn);
        }
        began
    }

    async fn admit(&self) -> Result<Ticket, Refusal> {
        let Some(partner) = self.partner else { return Ok(Ticket::default()) };
        let meter = self.app.turns.meters.current(partner.id(), !self.engine.is_pure()).await?;
        let opening = Some(meter.opening.clone().read_owned().await);
        Ok(Ticket { admission: Some(meter.admit(&partner.known.row)?), opening })
    }

    fn admit_read(&self) -> Result<(), Refusal> {
        self.partner.map_or(Ok(()), |partner| read::admit(self.app, partner))
    }
}

const STILL_WORKING: &str = "The task is still working, and takes a further message only when it asks for input.";
const HISTORY_FULL: &str = "The task's history is over 4 MiB. Cancel it, and send its contextId without a taskId.";
const ALREADY_ENDED: &str = "The task has ended. To go on with its thread, send its contextId without a taskId.";

fn retry_key(conversation: &Conversation, thread: Option<&str>, message: &Message) -> Result<Vec<u8>> {
    let content = serde_json::to_vec(&(&message.message_id, thread, &message.parts)).map_err(Error::internal)?;
    Ok(Sha256::new().chain_update(conversation.id.0).chain_update(content).finalize()[..16].to_vec())
}
