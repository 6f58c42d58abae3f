//! Comparing what needs attention with what has had its alert, and queueing the difference.

use std::{collections::HashSet, time::Duration};

use sea_orm::{ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QuerySelect, Select, sea_query::Expr};
use types::{AgentId, Page, PageQuery, TeamId, Timestamp, deliveries::Delivery};

use super::{
    failures,
    message::{AGENT_FAILING, Alert},
    webhook::{find, receiver},
};
use crate::{
    Error, ErrorKind, Result,
    people::Member,
    reports::attention,
    store::{
        db::Session,
        deliveries,
        json_text::JsonText,
        rows::{delivery, delivery::Column, webhook},
    },
    tasks::Tasks,
};

const HOUR: Duration = Duration::from_secs(3_600);
/// A cause that keeps clearing and coming back then waits, and has its alert later if it is still there.
const MOST_OF_A_CAUSE_AN_HOUR: usize = 3;
const MOST_TESTS_AN_HOUR: u64 = 20;
/// The rest follow at the next check.
const RAISED_AT_ONCE: usize = 20;

/// Newest first.
pub async fn list(app: &Tasks, member: &Member, query: &PageQuery) -> Result<Page<Delivery>> {
    deliveries::page(&app.db, of_team(member.team()), query).await
}

/// Queues an alert that only says who sent it.
pub async fn send_test(app: &Tasks, member: &Member) -> Result<Delivery> {
    member.require_admin()?;
    member.require_write()?;
    let (webhook, test) = (find(&app.db.read, member).await?, Alert::test(member.team(), member.email()));
    if of_last_hour(member.team()).filter(Column::Event.eq(test.kind)).count(&app.db.read).await? >= MOST_TESTS_AN_HOUR
    {
        return Err(Error::new(ErrorKind::Throttled, format!("A team can send {MOST_TESTS_AN_HOUR} tests an hour.")));
    }
    let row = row(app, &webhook, &test);
    deliveries::add(Session::Pool(&app.db.write), std::slice::from_ref(&row)).await?;
    Ok(deliveries::view(row))
}

/// Looks at every team that has a webhook. It is safe beside another check, on any replica.
pub async fn check(app: Tasks) -> Result<()> {
    let mut outcome = Ok(());
    for webhook in webhook::Entity::find().all(&app.db.read).await? {
        match check_team(&app, &webhook).await {
            Err(error) if error.kind == ErrorKind::Unavailable => return Err(error),
            checked => outcome = outcome.and(checked),
        }
    }
    outcome
}

async fn check_team(app: &Tasks, webhook: &webhook::Model) -> Result<()> {
    let (db, team, before) = (&app.db.read, webhook.team_id, webhook.raised.parse()?);
    let failing = |cause: &str| cause.strip_prefix(AGENT_FAILING)?.trim().parse::<AgentId>().ok();
    let known_runs = Vec::from_iter(before.iter().filter_map(|(cause, at)| Some((failing(cause)?, *at))));
    let runs = failures::runs(db, team, &known_runs).await?;
    let mut alerts = Vec::from_iter(runs.iter().map(|(agent, name)| Alert::failing(*agent, name)));
    alerts.extend(attention::of(db, team).await?.1.into_iter().flatten().map(Alert::from));

    let (causes, mut raised): (HashSet<String>, _) = (alerts.iter().map(Alert::cause).collect(), before.clone());
    raised.retain(|cause, _| causes.contains(cause));
    alerts.retain(|alert| !raised.contains_key(&alert.cause()));
    if !alerts.is_empty() {
        let recent: Vec<String> = of_last_hour(team).select_only().column(Column::Cause).into_tuple().all(db).await?;
        let count = |cause: String| recent.iter().filter(|earlier| **earlier == cause).count();
        alerts.retain(|alert| count(alert.cause()) < MOST_OF_A_CAUSE_AN_HOUR);
        alerts.truncate(RAISED_AT_ONCE);
    }
    raised.extend(alerts.iter().map(|alert| (alert.cause(), Timestamp::now())));
    if raised == before {
        return Ok(());
    }

    let db = app.db.begin_write().await?;
    // It loses to a check that began from the same list, so of two only one sends.
    let noted = webhook::Entity::update_many()
        .col_expr(webhook::Column::Raised, Expr::value(JsonText::new(&raised)?.as_str()))
        .col_expr(webhook::Column::RaisedVersion, Expr::value(webhook.raised_version + 1))
        .filter(webhook::Column::Id.eq(webhook.id))
        .filter(webhook::Column::RaisedVersion.eq(webhook.raised_version));
    if noted.exec(&db).await?.rows_affected > 0 {
        deliveries::add(
            Session::Transaction(&db),
            &Vec::from_iter(alerts.iter().map(|alert| row(app, webhook, alert))),
        )
        .await?;
    }
    Ok(db.commit().await?)
}

fn row(app: &Tasks, webhook: &webhook::Model, alert: &Alert) -> delivery::Model {
    let row = deliveries::new(receiver(webhook), alert.kind);
    let body = alert.body(&app.settings.public_url, webhook.team_id, row.happened_at);
    delivery::Model { cause: Some(alert.cause()), body: Some(body), ..row }
}

fn of_team(team: TeamId) -> Select<delivery::Entity> {
    delivery::Entity::find().filter(Column::TeamId.eq(team)).filter(Column::TaskId.is_null())
}

fn of_last_hour(team: TeamId) -> Select<delivery::Entity> {
    of_team(team).filter(Column::CreatedAt.gt(Timestamp::now() - HOUR))
}
