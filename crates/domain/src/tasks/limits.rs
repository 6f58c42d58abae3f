//! A partner's limits.
//!
//! Each replica decides from memory. The `meters` table adds up all replicas; a replica learns its figures with every
//! commit that it makes for the partner, and reads them when they may be stale.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use parking_lot::{Mutex, RwLock};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, Statement};
use tokio::sync::OwnedRwLockReadGuard;
use types::{PartnerId, ReplicaId, Timestamp};

use super::TaskError;
use crate::{
    Result,
    base::rate::{self, Bucket, Rate},
    store::{
        batch::Batcher,
        db::{Db, Pool},
        rows::{meter, partner},
    },
};

const READS_PER_MESSAGE: i64 = 20;
/// How old the other replicas' figures may be when a turn costs nothing.
const SLACK: Duration = Duration::from_millis(250);

pub(crate) struct Meters {
    by_partner: RwLock<HashMap<PartnerId, Arc<Meter>>>,
    readings: Batcher<PartnerId, Reading>,
    shared: bool,
}

#[derive(Default)]
pub(crate) struct Meter {
    state: Mutex<State>,
    /// Each [`Admission`] holds it for reading until its task is stored.
    unstored: Arc<tokio::sync::RwLock<()>>,
}

#[derive(Default)]
struct State {
    messages: Bucket,
    reads: Bucket,
    /// The limit under which the buckets were last drawn from.
    messages_per_minute: Option<i64>,
    running_here: i64,
    running_elsewhere: i64,
    month_tokens: MonthCount,
    month_tasks: MonthCount,
    stored_bytes: i64,
    /// New tasks that are admitted, and whose write has yet to be answered.
    unstored_tasks: i64,
    read_at: Option<Instant>,
}

/// The highest stored count seen for the latest month.
#[derive(Default)]
struct MonthCount(Option<(Timestamp, i64)>);

struct Reading {
    stored: Option<meter::Model>,
    running_elsewhere: i64,
}

/// A partner's right to start one turn. Dropping it frees its place among the partner's concurrent tasks.
pub(super) struct Admission {
    meter: Arc<Meter>,
    rate: Rate,
    is_running: bool,
    /// Whether it counts among [`State::unstored_tasks`].
    is_unstored_task: bool,
    unstored: Option<OwnedRwLockReadGuard<()>>,
}

pub(super) fn now_nanos() -> i64 {
    rate::nanos(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

impl Meters {
    pub fn new(db: &Db, replica: ReplicaId) -> Self {
        let (shared, db) = (db.is_shared(), db.door.clone());
        let readings = Batcher::start(256, move |partners| read(db.clone(), shared.then_some(replica), partners));
        Self { by_partner: RwLock::default(), readings, shared }
    }

    pub fn of(&self, partner: PartnerId) -> Arc<Meter> {
        let known = self.by_partner.read().get(&partner).cloned();
        known.unwrap_or_else(|| self.by_partner.write().entry(partner).or_default().clone())
    }

    /// The meter, fit to decide on a turn. A `costly` turn is decided on the very latest figures.
    pub async fn current(&self, partner: &partner::Model, costly: bool) -> Result<Arc<Meter>> {
        let meter = self.of(partner.id);
        let is_in_doubt = {
            let state = meter.state.lock();
            // An erasure lowers the stored bytes without a commit of ours.
            state.is_storage_full(partner)
                || state.read_at.is_none_or(|at| self.shared && (costly || at.elapsed() > SLACK))
        };
        if is_in_doubt {
            let reading = self.readings.ask(partner.id).await?;
            reading.stored.iter().for_each(|stored| meter.learn(stored));
            let mut state = meter.state.lock();
            state.running_elsewhere = reading.running_elsewhere;
            state.read_at = Some(Instant::now());
        }
        Ok(meter)
    }
}

async fn read(db: Pool, me: Option<ReplicaId>, partners: Vec<PartnerId>) -> Result<Vec<Result<Reading>>> {
    const RUNNING_ELSEWHERE: &str = "SELECT caller_id, count(*) FROM tasks \
        JOIN conversations ON conversations.id = conversation_id \
        WHERE replica_id IS NOT NULL AND replica_id <> $1 AND state = 'working' GROUP BY caller_id";
    let stored = meter::Entity::find().filter(meter::Column::PartnerId.is_in(partners.clone())).all(&db).await?;
    let mut running = HashMap::<PartnerId, i64>::new();
    if let Some(me) = me {
        let query = Statement::from_sql_and_values(db.get_database_backend(), RUNNING_ELSEWHERE, [me.into()]);
        for row in db.query_all_raw(query).await? {
            running.insert(row.try_get_by_index(0)?, row.try_get_by_index(1)?);
        }
    }
    let readings = partners.iter().map(|partner| Reading {
        stored: stored.iter().find(|row| row.partner_id == *partner).cloned(),
        running_elsewhere: running.get(partner).copied().unwrap_or(0),
    });
    Ok(readings.map(Ok).collect())
}

impl Meter {
    pub fn learn(&self, stored: &meter::Model) {
        let mut state = self.state.lock();
        state.messages.join(Bucket { full_at: stored.rate_debt_until, drawn_at: stored.drawn_at }, now_nanos());
        state.stored_bytes = stored.stored_bytes;
        state.month_tokens.learn(stored.month, stored.month_tokens);
        state.month_tasks.learn(stored.month, stored.month_tasks);
    }

    /// A turn that opens no task is free of the monthly cap on tasks.
    pub(super) async fn admit(
        self: Arc<Self>,
        limits: &partner::Model,
        opens_task: bool,
    ) -> Result<Admission, TaskError> {
        let shared = self.unstored.clone().read_owned().await;
        let decided = {
            let mut state = self.state.lock();
            (!opens_task || !state.is_cap_in_doubt(limits)).then(|| state.start_turn(limits, opens_task))
        };
        let (rate, unstored) = match decided {
            Some(decided) => (decided?, shared),
            None => {
                drop(shared);
                // While this is held no task is unstored, so the stored count is exact.
                let alone = self.unstored.clone().write_owned().await;
                let rate = self.state.lock().start_turn(limits, opens_task)?;
                (rate, alone.downgrade())
            }
        };
        Ok(Admission { meter: self, rate, is_running: true, is_unstored_task: opens_task, unstored: Some(unstored) })
    }

    /// Refuses a turn that needs more tokens than are left. [`Self::admit`] refuses any once none are.
    pub(super) fn require_tokens(&self, limits: &partner::Model, needed: i64) -> Result<(), TaskError> {
        let now = Timestamp::now();
        let left = limits.monthly_tokens - self.state.lock().month_tokens.at(now);
        if (1..needed).contains(&left) {
            return Err(TaskError::limited(
                too_few_tokens(left, limits.monthly_tokens, needed),
                now.next_month().since(now),
            ));
        }
        Ok(())
    }

    /// For a turn that another replica admitted. It counts as running, and draws nothing.
    pub(super) fn readmit(self: Arc<Self>) -> Admission {
        self.state.lock().running_here += 1;
        Admission { meter: self, rate: Rate::default(), is_running: true, is_unstored_task: false, unstored: None }
    }

    pub fn admit_read(&self, limits: &partner::Model) -> Result<(), TaskError> {
        let reads = limits.messages_per_minute.saturating_mul(READS_PER_MESSAGE);
        let mut state = self.state.lock();
        state.refill_if_raised(limits);
        let drawn = state.reads.draw(Rate::per_minute(reads), now_nanos());
        drawn.map_err(|wait| TaskError::limited(format!("This key may read tasks {reads} times a minute"), wait))
    }

    /// Waits until every message that has been admitted so far is stored, or has failed to be.
    pub async fn wait_until_stored(&self) {
        drop(self.unstored.write().await);
    }
}

impl MonthCount {
    /// A month that is still to come was reached by a clock that was ahead.
    fn learn(&mut self, month: Timestamp, count: i64) {
        self.0 = self.0.filter(|(held, _)| *held <= month || *held <= Timestamp::now()).max(Some((month, count)));
    }

    fn at(&self, now: Timestamp) -> i64 {
        self.0.filter(|(month, _)| *month == now.month()).map_or(0, |(_, count)| count)
    }

    fn require_below(&self, limit: i64, unit: &str, now: Timestamp) -> Result<(), TaskError> {
        if self.at(now) < limit {
            return Ok(());
        }
        let limit = format!("This key has used its {limit} {unit} for the month");
        Err(TaskError::limited(limit, now.next_month().since(now)))
    }
}

pub(super) fn too_few_tokens(left: i64, limit: i64, needed: i64) -> String {
    let day = Timestamp::now().next_month().utc().date_naive();
    format!(
        "This key has {left} of its {limit} tokens left for the month, and about {needed} are needed. The limit resets \
         on {day} (UTC)"
    )
}

impl State {
    fn is_storage_full(&self, limits: &partner::Model) -> bool {
        self.stored_bytes >> 20 >= limits.storage_mib
    }

    /// Whether the unstored tasks decide if there is room for one more. They cannot simply be added: one may turn out
    /// to be a retry, and one that has just been committed is in the stored count too.
    fn is_cap_in_doubt(&self, limits: &partner::Model) -> bool {
        limits.monthly_tasks.is_some_and(|cap| {
            let stored = self.month_tasks.at(Timestamp::now());
            stored < cap && stored + self.unstored_tasks >= cap
        })
    }

    /// A debt is kept as time, so a single message at a low rate would use up a whole minute of a higher one.
    fn refill_if_raised(&mut self, limits: &partner::Model) {
        if self
            .messages_per_minute
            .replace(limits.messages_per_minute)
            .is_some_and(|old| old < limits.messages_per_minute)
        {
            (self.messages, self.reads) = Default::default();
        }
    }

    /// Counts one more turn, unless that would pass a limit. Returns the rate at which the message was drawn.
    fn start_turn(&mut self, limits: &partner::Model, opens_task: bool) -> Result<Rate, TaskError> {
        let now = Timestamp::now();
        self.month_tokens.require_below(limits.monthly_tokens, "tokens", now)?;
        if let Some(cap) = limits.monthly_tasks.filter(|_| opens_task) {
            self.month_tasks.require_below(cap, "tasks", now)?;
        }
        if self.is_storage_full(limits) {
            return Err(TaskError::storage_full(limits.storage_mib));
        }
        if self.running_here + self.running_elsewhere >= limits.concurrent_tasks {
            let limit = format!("This key may run {} tasks at once", limits.concurrent_tasks);
            return Err(TaskError::limited(limit, Duration::ZERO));
        }
        let (messages, rate) = (limits.messages_per_minute, Rate::per_minute(limits.messages_per_minute));
        self.refill_if_raised(limits);
        let drawn = self.messages.draw(rate, now_nanos());
        drawn.map_err(|wait| TaskError::limited(format!("This key may send {messages} messages a minute"), wait))?;
        self.running_here += 1;
        self.unstored_tasks += i64::from(opens_task);
        Ok(rate)
    }
}

impl Admission {
    /// The share of the partner's minute that the message took, in nanoseconds.
    pub fn drawn(&self) -> i64 {
        self.rate.cost
    }

    /// The writer has by now told the meter the stored count, with this task in it.
    pub fn mark_stored(&mut self) {
        self.leave_unstored();
    }

    fn leave_unstored(&mut self) {
        if std::mem::take(&mut self.is_unstored_task) {
            self.meter.state.lock().unstored_tasks -= 1;
        }
        self.unstored = None;
    }

    /// For a message that started no turn after all.
    pub fn refund(self) {
        self.meter.state.lock().messages.give_back(self.rate);
    }

    /// Frees its place among the partner's concurrent tasks.
    pub fn mark_ended(&mut self) {
        if std::mem::take(&mut self.is_running) {
            self.meter.state.lock().running_here -= 1;
        }
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        self.mark_ended();
        self.leave_unstored();
    }
}
