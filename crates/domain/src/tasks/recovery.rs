//! Work across replicas: heartbeats, noticing cancellations, and recovering the tasks of a replica that has gone.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sea_orm::{
    ActiveValue::Set, ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, QueryTrait, sea_query::OnConflict,
};
use types::{ReplicaId, TaskId, Timestamp, tasks::TaskState};

use super::{
    ConversationKey, TaskRecord, cancel,
    live::StopReason,
    message,
    storage::{
        Charge,
        writer::{Write, WriteKind},
    },
};
use crate::{
    ErrorKind, Result,
    engines::{Failure, Usage},
    store::rows::{conversation, replica, reservation, task, task::Column},
    tasks::Tasks,
};

pub(crate) const HEARTBEAT: Duration = Duration::from_secs(2);
const DEAD_AFTER: Duration = Duration::from_secs(12);
/// After an outage of the database every replica looks dead. Each gets this long to show that it is not.
const ALIVE_BEFORE_JUDGING: Duration = Duration::from_secs(8);

/// Since when, and until when, this replica's heartbeats have all arrived.
#[derive(Default)]
pub(super) struct Heartbeats(Mutex<Option<(Instant, Instant)>>);

/// Uses the door's connections, so that writes which wait for a lock cannot make this replica look dead.
pub(crate) async fn heartbeat(app: Tasks) -> Result<()> {
    let running = app.running.lock().len();
    metrics::gauge!("doorplate_turns_running").set(running as f64);
    // On SQLite a heartbeat only tells the next server how long the turns had run.
    let db = match (app.db.is_shared(), running) {
        (true, _) => &app.db.door,
        (false, 0) => return Ok(()),
        (false, _) => &app.db.write,
    };
    let row = replica::ActiveModel { id: Set(app.replica), seen_at: Set(Timestamp::now()) };
    let merge = OnConflict::column(replica::Column::Id).update_column(replica::Column::SeenAt).to_owned();
    let stored = replica::Entity::insert(row).on_conflict(merge).exec_without_returning(db).await;
    let (now, since) = (Instant::now(), app.heartbeats.since());
    *app.heartbeats.0.lock() = stored.is_ok().then_some((since.unwrap_or(now), now));
    Ok(stored.map(drop)?)
}

impl Heartbeats {
    fn since(&self) -> Option<Instant> {
        self.0.lock().filter(|(_, last)| last.elapsed() < DEAD_AFTER / 2).map(|(since, _)| since)
    }
}

/// On SQLite there is one server, so the tasks of any other are those of an earlier one.
pub(crate) async fn recover_orphans(app: Tasks) -> Result<()> {
    if app.require_accepting().is_err() {
        return Ok(());
    }
    let long_ago = Timestamp::now() - DEAD_AFTER;
    let mut of_dead_replicas = Condition::all().add(Column::ReplicaId.ne(app.replica));
    if app.db.is_shared() {
        if app.heartbeats.since().is_none_or(|since| since.elapsed() < ALIVE_BEFORE_JUDGING) {
            return Ok(());
        }
        let alive = replica::Entity::find().filter(replica::Column::SeenAt.gte(long_ago));
        let alive = alive.select_only().column(replica::Column::Id).into_query();
        of_dead_replicas = of_dead_replicas.add(Column::ReplicaId.not_in_subquery(alive));
    }
    // A commit that was reported as failed and yet went through leaves a task of ours without a turn.
    let of_ours = Condition::all().add(Column::ReplicaId.eq(app.replica)).add(Column::UpdatedAt.lt(long_ago));
    let unfinished = task::Entity::find().filter(Column::ReplicaId.is_not_null());
    let candidates = unfinished.filter(Condition::any().add(of_dead_replicas).add(of_ours));
    let mut orphans: Vec<TaskId> =
        candidates.clone().select_only().column(Column::Id).into_tuple().all(&app.db.read).await?;
    orphans.retain(|id| app.running_here(*id).is_none());

    for ids in orphans.chunks(256) {
        let rows = candidates.clone().filter(Column::Id.is_in(ids.iter().copied())).all(&app.db.read).await?;
        let of_rows = conversation::Column::Id.is_in(rows.iter().map(|row| row.conversation_id));
        let conversations = conversation::Entity::find().filter(of_rows).all(&app.db.read).await?;
        let mut recoveries = Vec::new();
        for row in rows {
            let conversation = conversations.iter().find(|conversation| conversation.id == row.conversation_id);
            if let (Some(conversation), Some(replica)) = (conversation, row.replica_id) {
                recoveries.push(recover(&app, conversation.into(), row.try_into()?, replica));
            }
        }
        let adopted = futures::future::try_join_all(recoveries).await?.into_iter().filter(|adopted| *adopted).count();
        tracing::warn!(tasks = ids.len(), adopted, "recovered tasks whose turn was lost");
    }
    Ok(())
}

/// Adopts the task, or else fails it and returns false.
async fn recover(app: &Tasks, conversation: ConversationKey, mut orphan: TaskRecord, from: ReplicaId) -> Result<bool> {
    match message::adopt(app, conversation, &orphan, from).await {
        Ok(true) => return Ok(true),
        Err(error) if error.kind == ErrorKind::Unavailable => return Err(error),
        Ok(false) | Err(_) => {}
    }
    orphan.fail(Failure::passing("The server that ran this turn stopped before the turn ended."));
    let charge = charge_for_lost_call(app, orphan.id, from, &mut orphan.usage).await?;
    let write = Write::free(WriteKind::Finish(from), orphan.row(None, None)?, conversation);
    app.writer.ask(Write { charge: Charge { failed: true, ..charge }, ..write }).await?;
    app.given_up.lock().remove(&orphan.id);
    if let Some(state) = orphan.engine_state {
        app.turns.spawn(cancel::abandon(app.clone(), conversation, state));
    }
    Ok(false)
}

/// Charges a turn whose replica is gone for the call that was under way, and adds that to the task's `usage`.
///
/// Nobody knows how much the model wrote. That is estimated from the time until the replica's last heartbeat, and counts
/// as tokens but not as cost.
async fn charge_for_lost_call(app: &Tasks, task: TaskId, from: ReplicaId, usage: &mut Usage) -> Result<Charge> {
    let Some(row) = reservation::Entity::find_by_id(task).one(&app.db.read).await? else {
        return Ok(Charge::default());
    };
    let last_seen = replica::Entity::find_by_id(from).one(&app.db.read).await?.map(|replica| replica.seen_at);
    let lasted = last_seen.unwrap_or(row.made_at).since(row.made_at) + HEARTBEAT;
    let output_tokens = row.call_output_tokens.min((lasted.as_secs_f64() * models::TOKENS_PER_SECOND) as i64);
    let (input_tokens, cost) = (row.call_input_tokens, row.call_cost);
    // Any other task of ours never ran: its first commit only seemed to fail.
    let was_made = from != app.replica || app.given_up.lock().contains(&task);
    let call = if was_made {
        Usage { input_tokens, output_tokens, cost, estimated: input_tokens > 0 }
    } else {
        Usage::default()
    };
    *usage += call;
    let (input_tokens, output_tokens, cost) = (row.charged_input_tokens, row.charged_output_tokens, row.charged_cost);
    let mut spent = Usage { input_tokens, output_tokens, cost, estimated: false };
    spent += call;
    Ok(Charge { spent, has_reservation: true, ..Charge::default() })
}

/// Forgets the replicas that are long gone and have no task left to recover.
pub(crate) async fn forget_replicas(app: Tasks) -> Result<()> {
    let unfinished = task::Entity::find().filter(Column::ReplicaId.is_not_null());
    replica::Entity::delete_many()
        .filter(replica::Column::SeenAt.lt(Timestamp::now() - DEAD_AFTER))
        .filter(replica::Column::Id.not_in_subquery(unfinished.select_only().column(Column::ReplicaId).into_query()))
        .exec(&app.db.write)
        .await?;
    Ok(())
}

/// Lets the other replicas adopt this one's tasks at once, without waiting for its heartbeat to be missed.
pub(crate) async fn sign_off(app: &Tasks) -> Result<()> {
    replica::Entity::delete_by_id(app.replica).exec(&app.db.write).await?;
    Ok(())
}

/// Stops the turns here whose task was cancelled through another replica.
pub(crate) async fn notice_cancellations(app: Tasks) -> Result<()> {
    if app.running.lock().is_empty() {
        return Ok(());
    }
    let ours = task::Entity::find().filter(Column::ReplicaId.eq(app.replica));
    let canceled = ours.filter(Column::State.eq(TaskState::Canceled)).select_only().column(Column::Id);
    let canceled: Vec<TaskId> = canceled.into_tuple().all(&app.db.door).await?;
    canceled.into_iter().filter_map(|id| app.running_here(id)).for_each(|live| live.stop(StopReason::Canceled));
    Ok(())
}
