//! Keeping a counterparty's row up to date with its card: before each call, on request, and in the background.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use a2a_client::{
    discovery::{CardCache, CardResponse, FetchError},
    trust::FetchedCard,
};
use futures::{StreamExt, stream};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    sea_query::{Expr, ExprTrait},
};
use tokio::sync::Mutex;
use types::{CounterpartyId, TeamId, Timestamp, audit::Via, directory::Standing, review::CardDiff};

use super::{
    access,
    assessment::{Assessment, StoredCard, add_event},
};
use crate::{
    Error, Result,
    base::retry,
    catalog::Catalog,
    store::{
        change::{Actor, AuditEntry, Change},
        json_text::JsonText,
        rows::{agent, counterparty},
        scoped,
    },
};

/// How often the background job looks for counterparties that are due.
pub(crate) const ROUND: Duration = Duration::from_secs(5);
/// A counterparty that an agent answers through decides that agent's card, so it is checked more often.
const CHECK_FRONTED_EVERY: Duration = Duration::from_secs(30);
const CHECK_OTHERS_EVERY: Duration = Duration::from_secs(300);
/// After an outage this long, the counterparty counts as unavailable.
const OUTAGE_PATIENCE: Duration = Duration::from_secs(15 * 60);
const CHECKS_PER_ROUND: u64 = 200;
const CHECKS_AT_ONCE: usize = 16;

#[derive(Clone)]
pub(super) struct CardTrackers(moka::sync::Cache<CounterpartyId, Arc<CardTracker>>);

impl Default for CardTrackers {
    fn default() -> Self {
        Self(moka::sync::Cache::builder().max_capacity(10_000).time_to_idle(Duration::from_secs(3_600)).build())
    }
}

/// One replica's view of one counterparty's card.
pub(super) struct CardTracker {
    pub cache: CardCache,
    team: TeamId,
    id: CounterpartyId,
    /// Sealing uses a fresh nonce, so any edit of the counterparty changes this.
    sealed_access: Vec<u8>,
    /// The last card that was judged, and the outcome.
    judged: parking_lot::Mutex<Option<(Arc<FetchedCard>, String)>>,
    /// Held while judging, so that concurrent calls do it once.
    judging: Mutex<()>,
}

impl CardTracker {
    pub fn of(app: &Catalog, row: &counterparty::Model) -> Result<Arc<Self>> {
        let trackers = &app.directories.trackers.0;
        if let Some(tracker) = trackers.get(&row.id).filter(|tracker| tracker.sealed_access == row.sealed_access) {
            return Ok(tracker);
        }
        let fresh = Self {
            cache: CardCache::new(access::source(app, row)?),
            team: row.team_id,
            id: row.id,
            sealed_access: row.sealed_access.clone(),
            judged: parking_lot::Mutex::default(),
            judging: Mutex::default(),
        };
        let is_outdated = |tracker: &Arc<Self>| tracker.sealed_access != row.sealed_access;
        Ok(trackers.entry(row.id).or_insert_with_if(|| Arc::new(fresh), is_outdated).into_value())
    }

    /// Reads the card now, and stores what follows from that, a failure included.
    pub async fn check(&self, app: &Catalog) -> Result<()> {
        match self.cache.refetch().await {
            Ok(response) => {
                self.record(app, &response).await?;
                self.note_check(app, None).await
            }
            Err(error) => self.record_failure(app, &error).await,
        }
    }

    /// Whether this very card was the last to be judged, and with this outcome.
    pub fn has_judged(&self, response: &CardResponse, outcome: &str) -> bool {
        let judged = self.judged.lock();
        judged.as_ref().is_some_and(|judged| Arc::ptr_eq(&judged.0, &response.fetched) && judged.1 == outcome)
    }

    /// The counterparty's row, once it reflects this reading or a later one.
    pub async fn record(&self, app: &Catalog, response: &CardResponse) -> Result<counterparty::Model> {
        let _judging = self.judging.lock().await;
        for _ in 0..retry::MOST_ATTEMPTS {
            let before = self.row(&app.db.read).await?;
            if self.has_judged(response, &before.outcome) || timestamp_of(response.at) <= before.seen_at {
                return Ok(before);
            }

            let row = counterparty::Model { seen_at: timestamp_of(response.at), ..before.clone() };
            let stored = StoredCard::load(&app.db.read, self.id).await?;
            let assessment = Assessment::of(row, stored, response.fetched.clone(), self.cache.source()).await?;
            if assessment.row.outcome == before.outcome {
                *self.judged.lock() = Some((response.fetched.clone(), before.outcome.clone()));
                return Ok(before);
            }

            // Judging is slow, so it happens outside the change, and again if somebody else got there first.
            let change = self.change(app).await?;
            if self.row(change.db()).await?.outcome == before.outcome {
                let summary = assessment.summary(&before)?;
                let row = assessment.store(change.db(), &summary).await?;
                change.commit(AuditEntry::new("counterparty.changed", row.id.0, &row.name).detail(summary)).await?;
                *self.judged.lock() = Some((response.fetched.clone(), row.outcome.clone()));
                return Ok(row);
            }
        }
        Err(retry::contended())
    }

    /// A short outage is only noted. A long one, or a reply that the card is gone, stops calls until the card is back.
    pub async fn record_failure(&self, app: &Catalog, error: &FetchError) -> Result<()> {
        let (explanation, now) = (access::explanation(error), Timestamp::now());
        self.note_check(app, Some(&explanation)).await?;
        let stops_calls = |row: &counterparty::Model| {
            let has_lasted = row.failing_since.is_some_and(|since| now.since(since) >= OUTAGE_PATIENCE);
            row.standing.is_callable() && (!error.is_outage() || has_lasted)
        };
        if !stops_calls(&self.row(&app.db.read).await?) {
            return Ok(());
        }

        let change = self.change(app).await?;
        let row = self.row(change.db()).await?;
        if !stops_calls(&row) {
            return Ok(());
        }
        let (standing, reasons) = (Standing::Unavailable, JsonText::new(&vec![explanation.clone()])?);
        let row = counterparty::Model { standing, reasons, route: None, outcome: String::new(), seen_at: now, ..row };
        let row = row.into_active_model().reset_all().update(change.db()).await?;
        let summary = format!("Calls stopped. {explanation}");
        add_event(change.db(), &row, &summary, &CardDiff::default()).await?;
        self.judged.lock().take();
        change.commit(AuditEntry::new("counterparty.changed", row.id.0, &row.name).detail(summary)).await
    }

    /// Notes that a check took place. That changes no setting.
    async fn note_check(&self, app: &Catalog, explanation: Option<&str>) -> Result<()> {
        use counterparty::Column::{CheckError, CheckedAt, FailingSince, Id};
        let now = Timestamp::now();
        let failing_since = match explanation {
            Some(_) => Expr::col(FailingSince).if_null(now),
            None => Expr::value(None::<i64>),
        };
        let note_check = counterparty::Entity::update_many()
            .col_expr(CheckedAt, Expr::value(now))
            .col_expr(CheckError, Expr::value(explanation.map(str::to_owned)))
            .col_expr(FailingSince, failing_since);
        note_check.filter(Id.eq(self.id)).exec(&app.db.write).await?;
        Ok(())
    }

    /// Refuses a row that has been edited since, so that this tracker's key never goes to that row's address.
    async fn row(&self, db: &impl sea_orm::ConnectionTrait) -> Result<counterparty::Model> {
        let row = scoped::find(db, self.team, self.id).await?;
        if row.sealed_access != self.sealed_access {
            return Err(Error::conflict("The counterparty was edited just now. Try again."));
        }
        Ok(row)
    }

    async fn change(&self, app: &Catalog) -> Result<Change> {
        Change::begin_as(&app.db, Actor::without_account(self.team, Via::System)).await
    }
}

pub(super) fn timestamp_of(time: SystemTime) -> Timestamp {
    Timestamp(0) + time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}

/// Checks the counterparties that have gone longest without.
pub(crate) async fn revalidate(app: Catalog) -> Result<()> {
    use counterparty::Column::{CheckedAt, Id};
    let now = Timestamp::now();
    let fronted = agent::Entity::find().select_only().column(agent::Column::CounterpartyId);
    let fronted = Id.in_subquery(fronted.filter(agent::Column::DeletedAt.is_null()).into_query());
    let is_due = CheckedAt.lte(now - CHECK_OTHERS_EVERY).or(fronted.and(CheckedAt.lte(now - CHECK_FRONTED_EVERY)));
    let due = counterparty::Entity::find().filter(is_due).order_by_asc(CheckedAt).limit(CHECKS_PER_ROUND);

    let due = stream::iter(due.all(&app.db.read).await?).zip(stream::repeat(app.clone()));
    app.jobs.stopping.run_until_cancelled(due.for_each_concurrent(CHECKS_AT_ONCE, check_due)).await;
    Ok(())
}

async fn check_due((row, app): (counterparty::Model, Catalog)) {
    if let Err(error) = async { CardTracker::of(&app, &row)?.check(&app).await }.await {
        tracing::warn!(origin = row.origin, %error, "a counterparty could not be checked");
    }
}
