//! A replica's attempts. Each receiver has only a few at once, so a slow one holds up nobody else.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use http::{StatusCode, header::RETRY_AFTER};
use outbound::{Policy, TransferError};
use reqwest::RequestBuilder;
use sea_orm::{ColumnTrait, Condition, sea_query::ExprTrait};
use tokio::task::{self, JoinSet};
use types::deliveries::DeliveryState;
use url::Url;

use super::queue::{self, Outcome};
use crate::{
    Error, Result,
    store::{
        Store,
        rows::{delivery, delivery::Column},
    },
};

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// For making the request and getting its status.
const PATIENCE: Duration = Duration::from_secs(10);
/// To one origin, for one partner or webhook.
const AT_ONCE_TO_RECEIVER: usize = 4;
const AT_ONCE_FOR_OWNER: usize = 8;
const AT_ONCE_FOR_TEAM: usize = 32;
const AT_ONCE: usize = 256;

/// Why an attempt makes no request. The team reads it.
pub(crate) enum NotSent {
    ForNow(String),
    ForGood(&'static str),
}

impl From<Error> for NotSent {
    fn from(error: Error) -> Self {
        Self::ForNow(error.message)
    }
}

impl From<sea_orm::DbErr> for NotSent {
    fn from(cause: sea_orm::DbErr) -> Self {
        Error::from(cause).into()
    }
}

impl From<TransferError> for NotSent {
    fn from(cause: TransferError) -> Self {
        Self::ForNow(format!("It did not arrive: {cause}."))
    }
}

/// A request within `policy`. An address that the operator saved is `trusted`, and may be private.
pub(crate) fn post(policy: &Policy, url: Url, trusted: bool) -> Result<RequestBuilder, NotSent> {
    let client = if trusted { policy.trusting(&url).client_for(&url) } else { policy.client_for(&url) };
    Ok(client.map_err(TransferError::from)?.post(url))
}

/// Sends until the replica stops. `prepare` makes the request of a delivery anew for each attempt.
pub(crate) fn start<Prepared: Future<Output = Result<RequestBuilder, NotSent>> + Send + 'static>(
    app: &Store,
    prepare: impl Fn(delivery::Model) -> Prepared + Send + 'static,
) {
    let store = app.clone();
    app.jobs.spawn(async move {
        let (mut attempts, mut under_way) = (JoinSet::new(), HashMap::<task::Id, delivery::Model>::new());
        let mut pause = LOOK_EVERY;
        loop {
            let mut ended = tokio::select! {
                biased;
                () = store.jobs.stopping.cancelled() => break,
                Some(ended) = attempts.join_next_with_id() => Some(ended),
                () = tokio::time::sleep(pause) => None,
            };
            while let Some(attempt) = ended {
                under_way.remove(&attempt.map_or_else(|panic| panic.id(), |(id, ())| id));
                ended = attempts.try_join_next_with_id();
            }
            let leased = lease(&store, under_way.values().collect()).await.unwrap_or_else(|error| {
                tracing::warn!(job = "deliver", %error, "a background job failed and will run again");
                Vec::new()
            });
            pause = if leased.is_empty() { LOOK_EVERY } else { Duration::ZERO };
            for row in leased {
                let running = attempts.spawn(attempt(store.clone(), row.clone(), prepare(row.clone())));
                under_way.insert(running.id(), row);
            }
        }
        while attempts.join_next().await.is_some() {}
    });
}

/// As many due deliveries as there is room for beside those that are `under_way`.
async fn lease(app: &Store, under_way: Vec<&delivery::Model>) -> Result<Vec<delivery::Model>> {
    if under_way.len() >= AT_ONCE {
        return Ok(Vec::new());
    }
    // Left out of the query, or a slow receiver's backlog would fill each page of it.
    let mut full: Vec<Full> = under_way.iter().filter_map(|row| full_share(&under_way, row)).collect();
    full.sort();
    full.dedup();
    let with_room = full.into_iter().fold(Condition::all(), |wanted, full| {
        wanted.add(match full {
            Full::Team(team) => Column::TeamId.ne(team),
            Full::Owner(owner) => Column::OwnerId.ne(owner),
            Full::Receiver(owner, origin) => Column::OwnerId.ne(owner).or(Column::Origin.ne(origin)),
        })
    });
    let due = queue::due(&app.db, with_room).await?;
    let (mut taken, mut ids) = (under_way, Vec::new());
    for row in &due {
        if taken.len() < AT_ONCE && full_share(&taken, row).is_none() {
            taken.push(row);
            ids.push(row.id);
        }
    }
    if ids.is_empty() { Ok(Vec::new()) } else { queue::lease(&app.db, ids).await }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Full<'a> {
    Team(types::TeamId),
    Owner(uuid::Uuid),
    Receiver(uuid::Uuid, &'a str),
}

/// The widest of the shares of `row` that has no room for a further attempt.
fn full_share<'a>(under_way: &[&delivery::Model], row: &'a delivery::Model) -> Option<Full<'a>> {
    let of_team = under_way.iter().filter(|other| other.team_id == row.team_id);
    let of_owner = of_team.clone().filter(|other| other.owner_id == row.owner_id);
    let to_receiver = of_owner.clone().filter(|other| other.origin == row.origin);
    if of_team.count() >= AT_ONCE_FOR_TEAM {
        Some(Full::Team(row.team_id))
    } else if of_owner.count() >= AT_ONCE_FOR_OWNER {
        Some(Full::Owner(row.owner_id))
    } else {
        (to_receiver.count() >= AT_ONCE_TO_RECEIVER).then_some(Full::Receiver(row.owner_id, &row.origin))
    }
}

async fn attempt(app: Store, row: delivery::Model, prepared: impl Future<Output = Result<RequestBuilder, NotSent>>) {
    let began = Instant::now();
    // The reply's body is never read.
    let sending = async { Ok::<_, NotSent>(prepared.await?.send().await.map_err(TransferError::from)?) };
    let replied = match app.jobs.stopping.run_until_cancelled(tokio::time::timeout(PATIENCE, sending)).await {
        Some(in_time) => in_time.unwrap_or_else(|late| Err(TransferError::from(late).into())),
        None => Err(NotSent::ForNow("The server was shut down during the attempt.".into())),
    };
    let (status, error, retry_after, took) = (None, None, None, began.elapsed());
    let failed = Outcome { state: DeliveryState::Waiting, status, error, retry_after, took };
    let outcome = match replied {
        Ok(reply) => Outcome {
            state: match reply.status() {
                status if status.is_success() => DeliveryState::Delivered,
                StatusCode::GONE => DeliveryState::Failed,
                _ => DeliveryState::Waiting,
            },
            status: Some(reply.status().as_u16().into()),
            retry_after: retry_after_of(&reply),
            ..failed
        },
        Err(NotSent::ForNow(why)) => Outcome { error: Some(why), ..failed },
        Err(NotSent::ForGood(why)) => Outcome { state: DeliveryState::Dropped, error: Some(why.into()), ..failed },
    };
    let kind = if row.task_id.is_some() { "push" } else { "alert" };
    let result = match outcome.state {
        DeliveryState::Delivered => "delivered",
        DeliveryState::Dropped => "dropped",
        DeliveryState::Waiting | DeliveryState::Failed => "failed",
    };
    metrics::counter!("doorplate_delivery_attempts_total", "kind" => kind, "result" => result).increment(1);
    if let Err(error) = queue::record(&app.db, &row, outcome).await {
        tracing::warn!(delivery = %row.id, %error, "an attempt was not recorded, and will be made again");
    }
}

fn retry_after_of(reply: &reqwest::Response) -> Option<Duration> {
    reply.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
}
