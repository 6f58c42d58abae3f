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
use sea_orm::{ColumnTrait, ConnectionTrait, DatabaseConnection, EntityTrait, QueryFilter, Statement};
use types::{PartnerId, ReplicaId, Timestamp};

use super::Refusal;
use crate::{
    Result,
    batch::Batcher,
    db::Db,
    rows::{meter, partner},
};

const MINUTE_NANOS: i64 = 60_000_000_000;
const READS_PER_MESSAGE: i64 = 20;
/// How old the other replicas' figures may be when a turn costs nothing.
const SLACK: Duration = Duration::from_millis(250);

pub(super) struct Meters {
    by_partner: RwLock<HashMap<PartnerId, Arc<Meter>>>,
    readings: Batcher<PartnerId, Reading>,
    shared: bool,
}

#[derive(Default)]
pub(super) struct Meter {
    state: Mutex<State>,
    /// Held for reading from admission until the task is stored. A message that is refused takes it for writing, and
    /// so finds its twin in the database even if the two arrived together.
    pub opening: Arc<tokio::sync::RwLock<()>>,
}

#[derive(Default)]
struct State {
    messages: Allowance,
    reads: Allowance,
    running_here: i64,
    running_elsewhere: i64,
    month_tokens: Option<(Timestamp, i64)>,
    read_at: Option<Instant>,
}

struct Reading {
    stored: Option<meter::Model>,
    running_elsewhere: i64,
}

/// A bucket that holds a minute's worth and refills evenly, kept as the time at which it is full again.
#[derive(Default)]
struct Allowance {
    debt_until: i64,
}

/// One admitted message. Dropping it frees its place among the partner's tasks at once.
pub(super) struct Admission {
    meter: Arc<Meter>,
    /// The share of the minute that the message took, in nanoseconds.
    pub drawn: i64,
}

pub(super) fn now_nanos() -> i64 {
    let since_1970 = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(since_1970.as_nanos()).unwrap_or(i64::MAX)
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
    pub async fn current(&self, partner: PartnerId, costly: bool) -> Result<Arc<Meter>> {
        let meter = self.of(partner);
        let read_at = meter.state.lock().read_at;
        if read_at.is_none_or(|at| self.shared && (costly || at.elapsed() > SLACK)) {
            let reading = self.readings.ask(partner).await?;
            reading.stored.iter().for_each(|stored| meter.learn(stored));
            let mut state = meter.state.lock();
            state.running_elsewhere = reading.running_elsewhere;
            state.read_at = Some(Instant::now());
        }
        Ok(meter)
    }
}

async fn read(db: DatabaseConnection, me: Option<ReplicaId>, partners: Vec<PartnerId>) -> Result<Vec<Result<Reading>>> {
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
        state.messages.debt_until = state.messages.debt_until.max(stored.rate_debt_until);
        state.month_tokens = state.month_tokens.max(Some((stored.month, stored.month_tokens)));
    }

    pub fn admit(self: &Arc<Self>, limits: &partner::Model) -> Result<Admission, Refusal> {
        let mut state = self.state.lock();
        let now = Timestamp::now();
        let spent = state.month_tokens.filter(|(month, _)| *month == now.month()).map_or(0, |(_, tokens)| tokens);
        if spent >= limits.monthly_tokens {
            let limit = format!("This key has used its {} tokens for the month", limits.monthly_tokens);
            return Err(limited(limit, now.next_month().since(now)));
        }
        if state.running_here + state.running_elsewhere >= limits.concurrent_tasks {
            let limit = format!("This key may run {} tasks at once", limits.concurrent_tasks);
            return Err(limited(limit, Duration::ZERO));
        }
        let rate = limits.messages_per_minute;
        let drawn = state.messages.draw(rate);
        let drawn = drawn.map_err(|wait| limited(format!("This key may send {rate} messages a minute"), wait))?;
        state.running_here += 1;
        Ok(Admission { meter: self.clone(), drawn })
    }

    pub fn admit_read(&self, limits: &partner::Model) -> Result<(), Refusal> {
        let rate = limits.messages_per_minute.saturating_mul(READS_PER_MESSAGE);
        let drawn = self.state.lock().reads.draw(rate);
        drawn.map(drop).map_err(|wait| limited(format!("This key may read tasks {rate} times a minute"), wait))
    }

    /// Gives back what a message drew that turned out to start no turn.
    pub fn refund(&self, drawn: i64) {
        self.state.lock().messages.debt_until -= drawn;
    }
}

fn limited(limit: String, wait: Duration) -> Refusal {
    Refusal::Limited { limit, wait: Duration::from_secs(wait.as_secs() + 1) }
}

impl Allowance {
    fn draw(&mut self, per_minute: i64) -> Result<i64, Duration> {
        let (now, share) = (now_nanos(), MINUTE_NANOS / per_minute.max(1));
        let debt_until = self.debt_until.max(now) + share;
        if let Ok(wait @ 1..) = u64::try_from(debt_until - now - MINUTE_NANOS) {
            return Err(Duration::from_nanos(wait));
        }
        self.debt_until = debt_until;
        Ok(share)
    }
}

impl Drop for Admission {
    fn drop(&mut self) {
        self.meter.state.lock().running_here -= 1;
    }
}
