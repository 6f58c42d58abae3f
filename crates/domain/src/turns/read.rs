//! Reading and following tasks, on whichever replica they run.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use a2a::Task;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};
use types::{ConversationId, TaskId, tasks::TaskState};

use super::{Conversation, Follower, Record, Refusal, live::Live, loader::Wanted};
use crate::{
    App, Error, Result,
    access::Partner,
    engines::{Exchange, HISTORY_BUDGET},
    rows::task::{self, Column},
};

const POLL_EVERY: Duration = Duration::from_millis(200);

pub async fn get(app: &App, partner: &Partner, id: &str) -> Result<Task, Refusal> {
    admit(app, partner)?;
    Ok(current(app, stored(app, &Conversation::of(partner), id).await?).task())
}

pub async fn subscribe(app: &App, partner: &Partner, id: &str) -> Result<Follower, Refusal> {
    admit(app, partner)?;
    let record = stored(app, &Conversation::of(partner), id).await?;
    if record.state.has_ended() {
        return Err(Refusal::NotNow("The task has already ended. Read it with GetTask (tasks/get in 0.3)."));
    }
    let seat = app.turns.audiences.seat(record.id)?;
    Ok(Follower::from_now(live(app, record), Some(seat)))
}

pub(super) fn admit(app: &App, partner: &Partner) -> Result<(), Refusal> {
    app.turns.meters.of(partner.id()).admit_read(&partner.known.row)
}

/// Another conversation's task is one that does not exist.
pub(super) async fn stored(app: &App, conversation: &Conversation, id: &str) -> Result<Record, Refusal> {
    let row = app.turns.loader.ask(Wanted::Id(id.parse().map_err(|_| Refusal::NotFound)?)).await?;
    Ok(row.filter(|row| row.conversation_id == conversation.id).ok_or(Refusal::NotFound)?.try_into()?)
}

/// A stored task, with the text so far if its turn runs here.
pub(crate) fn current(app: &App, stored: Record) -> Record {
    running_here(app, &stored).map_or(stored, |live| live.progress().record.clone())
}

/// Follows a stored task from its birth: what it holds is replayed, and the rest comes as it is written.
pub(crate) fn follow(app: &App, stored: Record) -> Result<Follower, Refusal> {
    let seat = (stored.state == TaskState::Working).then(|| app.turns.audiences.seat(stored.id)).transpose()?;
    // A turn that answers a reply can replay only its own part of the text.
    let is_resumed = stored.history.len() > 1 && stored.state == TaskState::Working;
    let live = live(app, stored);
    Ok(if is_resumed { Follower::from_now(live, seat) } else { Follower::from_start(live, seat) })
}

fn running_here(app: &App, stored: &Record) -> Option<Arc<Live>> {
    (stored.state == TaskState::Working).then(|| app.turns.live(stored.id)).flatten()
}

fn live(app: &App, stored: Record) -> Arc<Live> {
    running_here(app, &stored).unwrap_or_else(|| {
        let (id, is_working) = (stored.id, stored.state == TaskState::Working);
        let live = Arc::new(Live::replaying(stored));
        if is_working {
            tokio::spawn(mirror(app.clone(), id, Arc::downgrade(&live)));
        }
        live
    })
}

/// Feeds `live` from the checkpoints of another replica's turn, for as long as someone follows it.
async fn mirror(app: App, id: TaskId, live: Weak<Live>) {
    loop {
        tokio::time::sleep(POLL_EVERY).await;
        let row = app.turns.loader.ask(Wanted::Id(id)).await;
        let Some(live) = live.upgrade() else { return };
        match row.and_then(|row| row.ok_or_else(|| Error::not_found("task"))?.try_into()) {
            Ok(stored) => live.catch_up(stored),
            Err(trouble) => live.update(|progress| progress.trouble = Some(trouble)),
        }
        if live.progress().is_over() {
            return;
        }
    }
}

/// A thread's tasks, newest first.
pub(crate) fn thread(conversation: ConversationId, thread: &str) -> Select<task::Entity> {
    let tasks = task::Entity::find().filter(Column::ConversationId.eq(conversation));
    tasks.filter(Column::ContextId.eq(thread)).order_by_desc(Column::Id)
}

/// The latest completed exchanges before `task` that fit the budget, and the engine's last state in the thread.
pub(super) async fn thread_before(
    app: &App,
    conversation: ConversationId,
    context_id: &str,
    task: TaskId,
) -> Result<(Vec<Exchange>, Option<String>)> {
    const MOST_TASKS: u64 = 40;
    const TASKS_PER_QUERY: u64 = 10;
    let (mut exchanges, mut state, mut bytes, mut before) = (Vec::new(), None, 0, task);
    'pages: for _ in 0..MOST_TASKS / TASKS_PER_QUERY {
        let page = thread(conversation, context_id).filter(Column::Id.lt(before)).limit(TASKS_PER_QUERY);
        let rows = page.all(&app.db.read).await?;
        let is_last_page = (rows.len() as u64) < TASKS_PER_QUERY;
        for mut row in rows {
            (before, state) = (row.id, state.or(row.engine_state.take()));
            if row.state == TaskState::Completed {
                let exchange = Record::try_from(row)?.into_exchange();
                bytes += exchange.asked.len() + exchange.answered.len();
                if bytes > HISTORY_BUDGET {
                    break 'pages;
                }
                exchanges.push(exchange);
            }
        }
        if is_last_page {
            break;
        }
    }
    exchanges.reverse();
    Ok((exchanges, state))
}
