//! The rows that wait: adding them, leasing them, and storing what became of an attempt.

use std::time::Duration;

use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait,
    sea_query::{Expr, ExprTrait, LockBehavior, LockType},
};
use types::{DeliveryId, TeamId, Timestamp, deliveries::DeliveryState};
use uuid::Uuid;

use crate::{
    Result,
    base::time::DAY,
    store::{
        db::{Db, Session},
        rows::{delivery, delivery::Column, delivery_attempt},
    },
};

/// Longer than an attempt can take.
const LEASE: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(3_600);
const GIVE_UP_AFTER: Duration = DAY.saturating_mul(3);
const LEASED_AT_ONCE: u64 = 64;
const IS_FIRST_OF_ITS_RECEIVER: &str = "NOT EXISTS (SELECT 1 FROM deliveries earlier WHERE earlier.due_at IS NOT NULL \
    AND earlier.owner_id = deliveries.owner_id AND earlier.receiver_id = deliveries.receiver_id \
    AND earlier.place < deliveries.place)";

/// A push config or a webhook, and whose it is.
pub(crate) struct Receiver {
    pub team: TeamId,
    pub owner: Uuid,
    pub id: Uuid,
    pub origin: String,
}

/// What became of one attempt.
pub(super) struct Outcome {
    /// Waiting if it is worth another.
    pub state: DeliveryState,
    pub status: Option<i32>,
    pub error: Option<String>,
    pub retry_after: Option<Duration>,
    pub took: Duration,
}

/// A row that is due at once.
pub(crate) fn new(to: Receiver, event: &str) -> delivery::Model {
    let now = Timestamp::now();
    delivery::Model {
        id: DeliveryId::generate(),
        team_id: to.team,
        owner_id: to.owner,
        receiver_id: to.id,
        place: 0,
        origin: to.origin,
        task_id: None,
        event: event.into(),
        happened_at: now,
        cause: None,
        body: None,
        state: DeliveryState::Waiting,
        attempts: 0,
        due_at: Some(now),
        created_at: now,
    }
}

pub(crate) async fn add(db: Session<'_>, rows: &[delivery::Model]) -> Result<()> {
    db.insert(&Vec::from_iter(rows), "").await.map(drop)
}

fn waiting_of(owner: Uuid) -> Expr {
    Column::DueAt.is_not_null().and(Column::OwnerId.eq(owner))
}

/// Whether at least so many of the owner's deliveries wait.
pub(crate) async fn has_waiting(db: &impl ConnectionTrait, owner: Uuid, count: u64) -> Result<bool> {
    let waiting = delivery::Entity::find().filter(waiting_of(owner)).select_only().column(Column::Place);
    Ok(waiting.offset(count - 1).into_tuple::<i64>().one(db).await?.is_some())
}

/// For a receiver whose address has changed. What waits goes to the new one.
pub(crate) async fn redirect(db: Session<'_>, to: &Receiver) -> Result<()> {
    let waiting = delivery::Entity::update_many().filter(waiting_of(to.owner)).filter(Column::ReceiverId.eq(to.id));
    db.run(db.sql(&waiting.col_expr(Column::Origin, Expr::value(&to.origin)).into_query())).await.map(drop)
}

/// Ends the pauses of the owner's deliveries. One that is near its end cannot be told from a lease, and stays.
pub(crate) async fn hasten(db: &impl ConnectionTrait, owner: Uuid) -> Result<()> {
    let now = Timestamp::now();
    let pausing = delivery::Entity::update_many().filter(waiting_of(owner)).filter(Column::DueAt.gt(now + LEASE));
    pausing.col_expr(Column::DueAt, Expr::value(now)).exec(db).await?;
    Ok(())
}

fn is_due() -> Expr {
    let now = Timestamp::now();
    // A time that is too far ahead was set by a clock that was.
    Column::DueAt.lte(now).or(Column::DueAt.gt(now + LONGEST_PAUSE * 2))
}

/// Some of those that are due and meet `wanted`, the longest due first.
pub(super) async fn due(db: &Db, wanted: Condition) -> Result<Vec<delivery::Model>> {
    let due = delivery::Entity::find().filter(Column::DueAt.is_not_null()).filter(is_due()).filter(wanted);
    let first = due.filter(Expr::cust(IS_FIRST_OF_ITS_RECEIVER)).order_by_asc(Column::DueAt);
    Ok(first.limit(LEASED_AT_ONCE).all(&db.read).await?)
}

/// Begins an attempt at each of `ids` that no other replica has taken meanwhile.
pub(super) async fn lease(db: &Db, ids: Vec<DeliveryId>) -> Result<Vec<delivery::Model>> {
    let (db, now) = (db.begin_write().await?, Timestamp::now());
    let free = delivery::Entity::find().filter(Column::Id.is_in(ids)).filter(is_due()).select_only().column(Column::Id);
    let free = free.lock_with_behavior(LockType::Update, LockBehavior::SkipLocked).into_query();
    let leased = delivery::Entity::update_many()
        .col_expr(Column::DueAt, Expr::value(now + LEASE))
        .col_expr(Column::Attempts, Expr::col(Column::Attempts).add(1))
        .filter(Column::Id.in_subquery(free))
        .exec_with_returning(&db)
        .await?;
    let begun = |row: &delivery::Model| {
        let (delivery_id, number) = (row.id, row.attempts);
        delivery_attempt::Model { delivery_id, number, began_at: now, millis: None, status: None, error: None }
            .into_active_model()
    };
    let attempts = Vec::from_iter(leased.iter().map(begun));
    delivery_attempt::Entity::insert_many(attempts).exec_without_returning(&db).await?;
    db.commit().await?;
    Ok(leased)
}

/// Ends the attempt that `leased` began. If the lease ran out and another has begun, that one decides what comes next.
pub(super) async fn record(db: &Db, leased: &delivery::Model, outcome: Outcome) -> Result<()> {
    use delivery_attempt::Column as Attempt;
    let now = Timestamp::now();
    let state = match outcome.state {
        DeliveryState::Waiting if now.since(leased.created_at) > GIVE_UP_AFTER => DeliveryState::Failed,
        state => state,
    };
    let due_at = (state == DeliveryState::Waiting).then(|| now + pause(leased.attempts, outcome.retry_after));
    let db = db.begin_write().await?;
    delivery::Entity::update_many()
        .col_expr(Column::State, Expr::value(state))
        .col_expr(Column::DueAt, Expr::value(due_at.map(|at| at.0)))
        .filter(Column::Id.eq(leased.id).and(Column::Attempts.eq(leased.attempts)))
        .exec(&db)
        .await?;
    delivery_attempt::Entity::update_many()
        .col_expr(Attempt::Millis, Expr::value(outcome.took.as_millis() as i64))
        .col_expr(Attempt::Status, Expr::value(outcome.status))
        .col_expr(Attempt::Error, Expr::value(outcome.error))
        .filter(Attempt::DeliveryId.eq(leased.id).and(Attempt::Number.eq(leased.attempts)))
        .exec(&db)
        .await?;
    Ok(db.commit().await?)
}

/// A second after the first attempt, and twice as long after each. It varies, so that those that failed together spread.
fn pause(attempts: i64, asked_for: Option<Duration>) -> Duration {
    let doubled = Duration::from_secs(1 << (attempts - 1).clamp(0, 20)).min(LONGEST_PAUSE);
    doubled.mul_f64(rand::random_range(0.8..=1.0)).max(asked_for.unwrap_or_default()).min(LONGEST_PAUSE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_doubles_up_to_an_hour_and_a_receiver_can_ask_for_no_more() {
        for (attempts, longest) in [(1, 1.0), (2, 2.0), (7, 64.0), (13, 3_600.0), (500, 3_600.0)] {
            assert!((longest * 0.79..=longest).contains(&pause(attempts, None).as_secs_f64()), "{attempts}");
        }
        assert_eq!(pause(1, Some(Duration::from_secs(30))), Duration::from_secs(30));
        assert_eq!(pause(1, Some(Duration::MAX)), LONGEST_PAUSE);
    }
}
