//! What replicas owe each other: a sign of life, noticing cancellations, and ending the tasks of the dead.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sea_orm::{
    ActiveValue::Set, ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, QueryTrait, sea_query::OnConflict,
};
use types::{TaskId, Timestamp, tasks::TaskState};

use super::{
    Conversation,
    ledger::Charge,
    live::Stop,
    run::FAILURE_NOTICE,
    writer::{Step, Write},
};
use crate::{
    App, Result,
    rows::{
        conversation, replica,
        task::{self, Column},
    },
};

pub(crate) const HEARTBEAT: Duration = Duration::from_secs(2);
const DEAD_AFTER: Duration = Duration::from_secs(12);
/// After an outage of the database every replica looks dead. Each gets this long to show that it is not.
const PRESENT_BEFORE_JUDGING: Duration = Duration::from_secs(8);

/// Since when, and until when, this replica's heartbeats have all arrived.
#[derive(Default)]
pub(super) struct Presence(Mutex<Option<(Instant, Instant)>>);

/// Goes by the door's connections, so that writes which wait for a lock cannot make this replica look dead.
pub(crate) async fn beat(app: App) -> Result<()> {
    let turns = &app.turns;
    metrics::gauge!("doorplate_turns_running").set(turns.running.lock().len() as f64);
    if !app.db.is_shared() {
        return Ok(());
    }
    let row = replica::ActiveModel { id: Set(turns.replica), seen_at: Set(Timestamp::now()) };
    let merge = OnConflict::column(replica::Column::Id).update_column(replica::Column::SeenAt).to_owned();
    let stored = replica::Entity::insert(row).on_conflict(merge).exec_without_returning(&app.db.door).await;
    let (now, since) = (Instant::now(), turns.presence.since());
    *turns.presence.0.lock() = stored.is_ok().then_some((since.unwrap_or(now), now));
    Ok(stored.map(drop)?)
}

impl Presence {
    fn since(&self) -> Option<Instant> {
        self.0.lock().filter(|(_, last)| last.elapsed() < DEAD_AFTER / 2).map(|(since, _)| since)
    }
}

/// On SQLite there is one server, so the tasks of any other are those of an earlier one.
pub(crate) async fn fail_orphans(app: App) -> Result<()> {
    let (turns, long_ago) = (&app.turns, Timestamp::now() - DEAD_AFTER);
    let alive = replica::Entity::find().select_only().column(replica::Column::Id);
    if app.db.is_shared() {
        if turns.presence.since().is_none_or(|since| since.elapsed() < PRESENT_BEFORE_JUDGING) {
            return Ok(());
        }
        replica::Entity::delete_many().filter(replica::Column::SeenAt.lt(long_ago)).exec(&app.db.write).await?;
    }
    let of_the_dead = Condition::all()
        .add(Column::ReplicaId.ne(turns.replica))
        .add(Column::ReplicaId.not_in_subquery(alive.into_query()));
    // A commit that was reported as failed and yet went through leaves a task of ours without a turn.
    let of_ours = Condition::all().add(Column::ReplicaId.eq(turns.replica)).add(Column::UpdatedAt.lt(long_ago));
    let unsettled = task::Entity::find().filter(Column::ReplicaId.is_not_null());
    let suspects = unsettled.clone().filter(Condition::any().add(of_the_dead).add(of_ours));
    let mut orphans: Vec<TaskId> = suspects.select_only().column(Column::Id).into_tuple().all(&app.db.read).await?;
    orphans.retain(|id| turns.live(*id).is_none());

    for ids in orphans.chunks(256) {
        let rows = unsettled.clone().filter(Column::Id.is_in(ids.iter().copied())).all(&app.db.read).await?;
        let of_rows = conversation::Column::Id.is_in(rows.iter().map(|row| row.conversation_id));
        let conversations = conversation::Entity::find().filter(of_rows).all(&app.db.read).await?;
        let writes = rows.into_iter().filter_map(|row| {
            let conversation = Conversation::from(conversations.iter().find(|c| c.id == row.conversation_id)?);
            let step = Step::Settle(row.replica_id?);
            let row = task::Model {
                state: TaskState::Failed,
                updated_at: Timestamp::now(),
                notice: Some(FAILURE_NOTICE.into()),
                cause: Some("The server that ran this turn stopped before the turn ended.".into()),
                ..row
            };
            Some(turns.writer.ask(Write {
                step,
                row,
                conversation,
                charge: Charge { failed: true, ..Charge::default() },
            }))
        });
        let failed = futures::future::try_join_all(writes).await?.into_iter().filter(|won| *won).count();
        tracing::warn!(tasks = failed, "failed tasks whose turn was lost");
    }
    Ok(())
}

/// Stops the turns here whose task was cancelled through another replica.
pub(crate) async fn notice_cancellations(app: App) -> Result<()> {
    let turns = &app.turns;
    if turns.running.lock().is_empty() {
        return Ok(());
    }
    let ours = task::Entity::find().filter(Column::ReplicaId.eq(turns.replica));
    let canceled = ours.filter(Column::State.eq(TaskState::Canceled)).select_only().column(Column::Id);
    let canceled: Vec<TaskId> = canceled.into_tuple().all(&app.db.door).await?;
    canceled.into_iter().filter_map(|id| turns.live(id)).for_each(|live| live.stop(Stop::Canceled));
    Ok(())
}
