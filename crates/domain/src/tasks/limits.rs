//! A caller's limits.
//!
//! Each replica decides from memory. The `meters` table adds up all replicas; a replica learns its figures with every
//! commit that it makes for the caller, and reads them when they may be stale.

use std::{
    collections::HashMap,
    net::IpAddr,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use parking_lot::{Mutex, RwLock};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, Statement};
use tokio::sync::OwnedRwLockReadGuard;
use types::{ReplicaId, Timestamp};
use uuid::Uuid;

use super::{TaskError, addresses::Addresses};
use crate::{
    Result,
    base::rate::{self, Bucket, Rate},
    publishing::access::{LimitPeriod, Limits},
    store::{
        batch::Batcher,
        db::{Db, Pool},
        rows::meter,
    },
};

const READS_PER_MESSAGE: i64 = 20;
/// How old the other replicas' figures may be when a turn costs nothing.
const SLACK: Duration = Duration::from_millis(250);

pub(crate) struct Meters {
    by_caller: RwLock<HashMap<Uuid, Arc<Meter>>>,
    readings: Batcher<Uuid, Reading>,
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
    tokens: PeriodCount,
    tasks: PeriodCount,
    stored_bytes: i64,
    /// New tasks that are admitted, and whose write has yet to be answered.
    unstored_tasks: i64,
    read_at: Option<Instant>,
    addresses: Addresses,
}

/// The highest stored count seen for the latest period.
#[derive(Default)]
struct PeriodCount(Option<(Timestamp, i64)>);

struct Reading {
    stored: Option<meter::Model>,
    running_elsewhere: i64,
}

/// What is left of a caller's limits, as far as this replica knows.
pub struct Quotas {
    pub messages: Quota,
    pub concurrent_tasks: i64,
    pub free_tasks: i64,
    /// None without a cap, and until this replica has read the count.
    pub monthly_tasks: Option<Quota>,
}

pub struct Quota {
    pub limit: i64,
    pub window_seconds: u64,
    pub remaining: i64,
    /// Until all of it is back or, if nothing remains, until some is.
    pub reset_seconds: u64,
}

/// A caller's right to start one turn. Dropping it frees its place among the caller's concurrent tasks.
pub(super) struct Admission {
    meter: Arc<Meter>,
    rate: Rate,
    /// The address that it was drawn from as well.
    network: Option<IpAddr>,
    is_running: bool,
    /// Whether it counts among [`State::unstored_tasks`].
    is_unstored_task: bool,
    unstored: Option<OwnedRwLockReadGuard<()>>,
}

/// Counts among the open requests of an address.
pub(super) struct RequestPermit(Arc<Meter>, Option<IpAddr>);

impl Drop for RequestPermit {
    fn drop(&mut self) {
        self.1.into_iter().for_each(|network| self.0.state.lock().addresses.close_request(network));
    }
}

pub(super) async fn forget_idle_addresses(meters: Arc<Meters>) -> Result<()> {
    let all = Vec::from_iter(meters.by_caller.read().values().cloned());
    all.iter().for_each(|meter| meter.state.lock().addresses.forget_idle(now_nanos()));
    Ok(())
}

pub(super) fn now_nanos() -> i64 {
    rate::nanos(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

impl Meters {
    pub fn new(db: &Db, replica: ReplicaId) -> Self {
        let (shared, db) = (db.is_shared(), db.door.clone());
        let readings = Batcher::start(256, move |callers| read(db.clone(), shared.then_some(replica), callers));
        Self { by_caller: RwLock::default(), readings, shared }
    }

    pub fn of(&self, caller: Uuid) -> Arc<Meter> {
        let known = self.by_caller.read().get(&caller).cloned();
        known.unwrap_or_else(|| self.by_caller.write().entry(caller).or_default().clone())
    }

    /// The meter, fit to decide on a turn. A `costly` turn is decided on the very latest figures.
    pub async fn current(&self, caller: Uuid, limits: &Limits, costly: bool) -> Result<Arc<Meter>> {
        let meter = self.of(caller);
        let is_in_doubt = {
            let state = meter.state.lock();
            // An erasure lowers the stored bytes without a commit of ours.
            state.is_storage_full(limits)
                || state.read_at.is_none_or(|at| self.shared && (costly || at.elapsed() > SLACK))
        };
        if is_in_doubt {
            let reading = self.readings.ask(caller).await?;
            reading.stored.iter().for_each(|stored| meter.learn(stored));
            let mut state = meter.state.lock();
            state.running_elsewhere = reading.running_elsewhere;
            state.read_at = Some(Instant::now());
        }
        Ok(meter)
    }
}

async fn read(db: Pool, me: Option<ReplicaId>, callers: Vec<Uuid>) -> Result<Vec<Result<Reading>>> {
    const RUNNING_ELSEWHERE: &str = "SELECT caller_id, count(*) FROM tasks \
        JOIN conversations ON conversations.id = conversation_id \
        WHERE replica_id IS NOT NULL AND replica_id <> $1 AND state = 'working' GROUP BY caller_id";
    let stored = meter::Entity::find().filter(meter::Column::CallerId.is_in(callers.clone())).all(&db).await?;
    let mut running = HashMap::<Uuid, i64>::new();
    if let Some(me) = me {
        let query = Statement::from_sql_and_values(db.get_database_backend(), RUNNING_ELSEWHERE, [me.into()]);
        for row in db.query_all_raw(query).await? {
            running.insert(row.try_get_by_index(0)?, row.try_get_by_index(1)?);
        }
    }
    let readings = callers.iter().map(|caller| Reading {
        stored: stored.iter().find(|row| row.caller_id == *caller).cloned(),
        running_elsewhere: running.get(caller).copied().unwrap_or(0),
    });
    Ok(readings.map(Ok).collect())
}

impl Meter {
    pub fn learn(&self, stored: &meter::Model) {
        let mut state = self.state.lock();
        state.messages.join(Bucket { full_at: stored.rate_debt_until, drawn_at: stored.drawn_at }, now_nanos());
        state.stored_bytes = stored.stored_bytes;
        state.tokens.learn(stored.month, stored.month_tokens);
        state.tasks.learn(stored.month, stored.month_tasks);
    }

    /// A turn that opens no task is free of the cap on tasks.
    pub(super) async fn admit(self: Arc<Self>, limits: &Limits, opens_task: bool) -> Result<Admission, TaskError> {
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
        let network = limits.address.map(|address| address.network);
        Ok(Admission {
            meter: self,
            rate,
            network,
            is_running: true,
            is_unstored_task: opens_task,
            unstored: Some(unstored),
        })
    }

    /// Refuses a turn that needs more tokens than are left.
    pub(super) fn require_tokens(&self, limits: &Limits, needed: i64) -> Result<(), TaskError> {
        let now = Timestamp::now();
        let left = (limits.tokens - self.state.lock().tokens.at(limits.period, now)).max(0);
        if left < needed {
            return Err(TaskError::limited(too_few_tokens(left, limits, needed), limits.period.end(now).since(now)));
        }
        Ok(())
    }

    /// For a turn that another replica admitted. It counts as running, and draws nothing.
    pub(super) fn readmit(self: Arc<Self>) -> Admission {
        self.state.lock().running_here += 1;
        Admission {
            meter: self,
            rate: Rate::default(),
            network: None,
            is_running: true,
            is_unstored_task: false,
            unstored: None,
        }
    }

    pub fn admit_read(&self, limits: &Limits) -> Result<(), TaskError> {
        let reads = limits.messages_per_minute.saturating_mul(READS_PER_MESSAGE);
        let mut state = self.state.lock();
        state.refill_if_raised(limits);
        let drawn = state.reads.draw(Rate::per_minute(reads), now_nanos());
        drawn.map_err(|wait| {
            TaskError::limited(format!("{} may read tasks {reads} times a minute", limits.holder), wait)
        })
    }

    /// Draws one request of an address, which stays open until the permit is dropped.
    pub(super) fn open_request(self: Arc<Self>, limits: &Limits) -> Result<RequestPermit, TaskError> {
        if let Some(address) = &limits.address {
            self.state.lock().addresses.open_request(address, now_nanos())?;
        }
        Ok(RequestPermit(self, limits.address.map(|address| address.network)))
    }

    pub(super) fn quotas(&self, limits: &Limits) -> Quotas {
        let whole_seconds = |span: Duration| span.as_secs() + u64::from(span.subsec_nanos() > 0);
        let (limit, state) = (limits.messages_per_minute, self.state.lock());
        let (remaining, reset) = match state.messages_per_minute {
            Some(before) if before < limit => (limit, Duration::ZERO),
            _ => state.messages.remaining(Rate::per_minute(limit), now_nanos()),
        };
        let monthly_tasks = limits.tasks.filter(|_| state.read_at.is_some()).map(|limit| {
            let (period, now) = (limits.period, Timestamp::now());
            Quota {
                limit,
                window_seconds: period.end(now).since(period.start(now)).as_secs(),
                remaining: (limit - state.tasks.at(period, now)).max(0),
                reset_seconds: whole_seconds(period.end(now).since(now)),
            }
        });
        Quotas {
            messages: Quota {
                limit,
                window_seconds: 60,
                remaining: remaining.min(limit),
                reset_seconds: whole_seconds(reset),
            },
            concurrent_tasks: limits.concurrent_tasks,
            free_tasks: (limits.concurrent_tasks - state.running_here - state.running_elsewhere).max(0),
            monthly_tasks,
        }
    }

    /// Waits until every message that has been admitted so far is stored, or has failed to be.
    pub async fn wait_until_stored(&self) {
        drop(self.unstored.write().await);
    }
}

impl PeriodCount {
    /// A period that is still to come was reached by a clock that was ahead.
    fn learn(&mut self, start: Timestamp, count: i64) {
        self.0 = self.0.filter(|(held, _)| *held <= start || *held <= Timestamp::now()).max(Some((start, count)));
    }

    fn at(&self, period: LimitPeriod, now: Timestamp) -> i64 {
        self.0.filter(|(start, _)| *start == period.start(now)).map_or(0, |(_, count)| count)
    }

    fn require_below(&self, limit: i64, unit: &str, limits: &Limits, now: Timestamp) -> Result<(), TaskError> {
        let Limits { holder, period, .. } = *limits;
        if self.at(period, now) < limit {
            return Ok(());
        }
        let limit = format!("{holder} has used its {limit} {unit} for the {}", period.name());
        Err(TaskError::limited(limit, period.end(now).since(now)))
    }
}

pub(super) fn too_few_tokens(left: i64, Limits { holder, period, tokens, .. }: &Limits, needed: i64) -> String {
    let (day, period) = (period.end(Timestamp::now()).utc().date_naive(), period.name());
    format!(
        "{holder} has {left} of its {tokens} tokens left for the {period}, and about {needed} are needed. The limit \
         resets on {day} (UTC)"
    )
}

impl State {
    fn is_storage_full(&self, limits: &Limits) -> bool {
        self.stored_bytes >> 20 >= limits.storage_mib
    }

    /// Whether the unstored tasks decide if there is room for one more. They cannot simply be added: one may turn out
    /// to be a retry, and one that has just been committed is in the stored count too.
    fn is_cap_in_doubt(&self, limits: &Limits) -> bool {
        limits.tasks.is_some_and(|cap| {
            let stored = self.tasks.at(limits.period, Timestamp::now());
            stored < cap && stored + self.unstored_tasks >= cap
        })
    }

    /// A debt is kept as time, so a single message at a low rate would use up a whole minute of a higher one.
    fn refill_if_raised(&mut self, limits: &Limits) {
        if self
            .messages_per_minute
            .replace(limits.messages_per_minute)
            .is_some_and(|old| old < limits.messages_per_minute)
        {
            (self.messages, self.reads) = Default::default();
        }
    }

    /// Counts one more turn, unless that would pass a limit. Returns the rate at which the message was drawn.
    fn start_turn(&mut self, limits: &Limits, opens_task: bool) -> Result<Rate, TaskError> {
        let (holder, now) = (limits.holder, Timestamp::now());
        self.tokens.require_below(limits.tokens, "tokens", limits, now)?;
        if let Some(cap) = limits.tasks.filter(|_| opens_task) {
            self.tasks.require_below(cap, "tasks", limits, now)?;
        }
        if self.is_storage_full(limits) {
            return Err(TaskError::storage_full(holder, limits.storage_mib));
        }
        if self.running_here + self.running_elsewhere >= limits.concurrent_tasks {
            let limit = format!("{holder} may run {} tasks at once", limits.concurrent_tasks);
            return Err(TaskError::limited(limit, Duration::ZERO));
        }
        let (messages, rate) = (limits.messages_per_minute, Rate::per_minute(limits.messages_per_minute));
        self.refill_if_raised(limits);
        let drawn = self.messages.draw(rate, now_nanos());
        drawn.map_err(|wait| TaskError::limited(format!("{holder} may send {messages} messages a minute"), wait))?;
        if let Some(Err(refusal)) = limits.address.map(|address| self.addresses.start_turn(&address, now_nanos())) {
            self.messages.give_back(rate);
            return Err(refusal);
        }
        self.running_here += 1;
        self.unstored_tasks += i64::from(opens_task);
        Ok(rate)
    }
}

impl Admission {
    /// The share of the caller's minute that the message took, in nanoseconds.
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

    /// Counts a turn's tokens against its address. The caller's own count is the stored one.
    pub fn spend(&self, tokens: i64) {
        self.network.into_iter().for_each(|network| self.meter.state.lock().addresses.spend(network, tokens));
    }

    /// For a message that started no turn after all.
    pub fn refund(self) {
        let mut state = self.meter.state.lock();
        state.messages.give_back(self.rate);
        self.network.into_iter().for_each(|network| state.addresses.refund(network));
    }

    /// Frees its place among the caller's concurrent tasks.
    pub fn mark_ended(&mut self) {
        if std::mem::take(&mut self.is_running) {
            let mut state = self.meter.state.lock();
            state.running_here -= 1;
            self.network.into_iter().for_each(|network| state.addresses.end_turn(network));
        }
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        self.mark_ended();
        self.leave_unstored();
    }
}
