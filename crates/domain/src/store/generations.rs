//! What this replica knows of changes to settings.
//!
//! Every change raises the generation counter, and notes what it touched. A request first waits for a reading of the
//! counter that began after it arrived. If the counter has moved, that reading also takes in what was touched. So a
//! revocation holds on the next request to any replica, concurrent requests share one small query, and a team's change
//! costs other teams nothing.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use parking_lot::RwLock;
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};
use tokio::sync::{Mutex, watch};
use types::TeamId;
use uuid::Uuid;

use super::{
    batch::Batcher,
    db::{Db, Transaction, counter::CounterReader},
    rows::recent_change::{self, Column},
};
use crate::Result;

/// Before the first reading.
const NO_GENERATION: i64 = -1;
/// A replica that has missed more forgets everything.
const CHANGES_KEPT: i64 = 1_000;

/// How often this replica has seen the counter move. Unlike the counter, it never goes back, as when a backup is restored.
pub(crate) type Moment = u64;

/// The random half of an id. Two that are alike cost a needless reload.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Mark(i64);

impl From<Uuid> for Mark {
    fn from(id: Uuid) -> Self {
        Self(id.as_u64_pair().1.cast_signed())
    }
}

/// The changes that make something stale, besides those that touch everything.
#[derive(Clone, Copy)]
pub(crate) enum StaleAfter {
    NoOther,
    Team(TeamId),
    /// Also a change that touched only this row.
    TeamOrRow(TeamId, Uuid),
    Any,
}

pub(crate) struct Generations {
    readings: Batcher<(), i64>,
    seen: Arc<Seen>,
    requests: AtomicU64,
}

struct Seen {
    generation: watch::Sender<i64>,
    changes: RwLock<Changes>,
}

/// When each thing was last seen touched.
#[derive(Default)]
struct Changes {
    now: Moment,
    everything: Moment,
    subjects: HashMap<Mark, Moment>,
    /// Anything of the team's.
    teams: HashMap<Mark, watch::Sender<Moment>>,
}

impl Generations {
    pub(super) fn new(db: &Db) -> Self {
        let seen = Arc::new(Seen { generation: watch::Sender::new(NO_GENERATION), changes: RwLock::default() });
        let shared = Arc::new((Mutex::new(CounterReader::new(db.clone())), seen.clone(), db.clone()));
        let readings = Batcher::start(usize::MAX, move |askers: Vec<()>| {
            let shared = shared.clone();
            async move {
                let (counter, seen, db) = &*shared;
                let number = counter.lock().await.read().await?;
                if number != *seen.generation.borrow() {
                    Box::pin(seen.move_to(db, number)).await?;
                }
                Ok(vec![Ok(number); askers.len()])
            }
        });
        Self { readings, seen, requests: AtomicU64::new(0) }
    }

    /// Once it returns, whatever was changed before the call is known to be stale.
    pub async fn current(&self) -> Result<i64> {
        self.readings.ask(()).await
    }

    /// As [`Self::current`], for a request to a card or a channel.
    pub async fn for_request(&self) -> Result<i64> {
        self.requests.fetch_add(1, Ordering::Relaxed);
        self.current().await
    }

    /// How many such requests there have been, so that background work can give way to them.
    pub fn requests(&self) -> u64 {
        self.requests.load(Ordering::Relaxed)
    }

    /// Take it before loading what is to be kept.
    pub fn moment(&self) -> Moment {
        self.seen.changes.read().now
    }

    /// Whether what was loaded after `loaded_at` still holds, as of the last reading.
    pub fn is_fresh(&self, loaded_at: Moment, stale_after: StaleAfter) -> bool {
        let changes = self.seen.changes.read();
        let is_untouched = |id: Uuid| changes.subjects.get(&id.into()).is_none_or(|touched| *touched <= loaded_at);
        changes.now <= loaded_at
            || changes.everything <= loaded_at
                && match stale_after {
                    StaleAfter::NoOther => true,
                    StaleAfter::Team(team) => is_untouched(team.0),
                    StaleAfter::TeamOrRow(team, row) => is_untouched(team.0) && is_untouched(row),
                    StaleAfter::Any => false,
                }
    }

    /// Waits until settings are no longer those of generation `seen`.
    pub async fn changed_since(&self, seen: i64) {
        drop(self.seen.generation.subscribe().wait_for(|latest| *latest != seen).await);
    }

    /// Waits until anything of the team's has been touched after `moment`.
    pub async fn team_changed_since(&self, team: TeamId, moment: Moment) {
        let _keeps_the_counter_watched = self.seen.generation.subscribe();
        let known = self.seen.changes.read().teams.get(&team.0.into()).map(watch::Sender::subscribe);
        let mut touched = known.unwrap_or_else(|| self.seen.changes.write().team(team.0.into()).subscribe());
        drop(touched.wait_for(|touched| *touched > moment).await);
    }

    /// Reads the counter on behalf of running turns and open streams, which make no requests of their own.
    pub(super) async fn watch(&self) -> Result<()> {
        if self.seen.generation.receiver_count() > 0 {
            self.current().await?;
        }
        Ok(())
    }
}

impl Seen {
    /// A generation without a note may have touched anything.
    async fn move_to(&self, db: &Db, number: i64) -> Result<()> {
        let before = *self.generation.borrow();
        let since = recent_change::Entity::find().filter(Column::Generation.between(before + 1, number));
        let rows = since.all(&db.door).await?;
        let noted = HashSet::<_>::from_iter(rows.iter().map(|row| row.generation)).len();

        let changes = &mut *self.changes.write();
        changes.now += 1;
        let now = changes.now;
        if usize::try_from(number - before) != Ok(noted) {
            changes.everything = now;
            changes.subjects.clear();
            changes.teams.values().for_each(|team| _ = team.send_replace(now));
        }
        for row in rows {
            changes.subjects.insert(Mark(row.subject), now);
            changes.team(Mark(row.team)).send_replace(now);
        }
        self.generation.send_replace(number);
        Ok(())
    }
}

impl Changes {
    fn team(&mut self, team: Mark) -> &watch::Sender<Moment> {
        self.teams.entry(team).or_insert_with(|| watch::Sender::new(self.everything))
    }
}

/// Notes that the change which raised the counter to `generation` touched only these subjects, each in its team.
pub(crate) async fn note_touched(
    db: &Transaction,
    generation: i64,
    touched: impl IntoIterator<Item = (TeamId, Uuid)>,
) -> Result<()> {
    let marks =
        HashSet::<(Mark, Mark)>::from_iter(touched.into_iter().map(|(team, subject)| (team.0.into(), subject.into())));
    let rows = marks.into_iter().map(|(Mark(team), Mark(subject))| recent_change::Model { generation, team, subject });
    recent_change::Entity::insert_many(rows.map(IntoActiveModel::into_active_model)).exec_without_returning(db).await?;
    recent_change::Entity::delete_many().filter(Column::Generation.lte(generation - CHANGES_KEPT)).exec(db).await?;
    Ok(())
}
