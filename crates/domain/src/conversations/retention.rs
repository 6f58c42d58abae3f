//! How long a team keeps its tasks.

use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect,
    sea_query::{Expr, ExprTrait},
};
use types::{ConversationId, Timestamp, conversations::Retention, tasks::TaskState};

use super::{erase, has_task, scan};
use crate::{
    App, Error, Result,
    access::Member,
    change::{Change, Line},
    days::DAY,
    rows::{conversation, erasure, job, task, team},
};

pub(crate) const JOB: &str = "retention";
const MOST_DAYS: i64 = 36_500;

pub async fn read(app: &App, member: &Member) -> Result<Retention> {
    Ok(Retention { days: team_of(&app.db.read, member).await?.retention_days })
}

pub async fn set(app: &App, member: &Member, retention: Retention) -> Result<Retention> {
    member.require_admin()?;
    let change = Change::begin(&app.db, member).await?;
    if retention.days.is_some_and(|days| !(1..=MOST_DAYS).contains(&days)) {
        return Err(Error::invalid("days", format!("Keep tasks for 1 to {MOST_DAYS} days, or for ever.")));
    }
    let team = team_of(change.db(), member).await?;
    if team.retention_days == retention.days {
        return Ok(retention);
    }
    let store = team::Entity::update_many().col_expr(team::Column::RetentionDays, Expr::value(retention.days));
    store.filter(team::Column::Id.eq(team.id)).exec(change.db()).await?;
    // A job without a row is due.
    job::Entity::delete_by_id(JOB).exec(change.db()).await?;
    let detail = retention.days.map_or_else(|| "for ever".into(), |days| format!("days: {days}"));
    change.commit(Line::new("retention.updated", team.id.0, &team.name).detail(detail)).await?;
    Ok(retention)
}

async fn team_of(db: &impl ConnectionTrait, member: &Member) -> Result<team::Model> {
    team::Entity::find_by_id(member.team()).one(db).await?.ok_or_else(|| Error::not_found("team"))
}

/// Deletes the tasks that are past their team's retention, and finishes the erasures that a stop cut short.
pub(crate) async fn enforce(app: App) -> Result<()> {
    let db = &app.db.read;
    for erasure in erasure::Entity::find().all(db).await? {
        erase::carry_out(app.clone(), erasure).await?;
    }
    for team in team::Entity::find().filter(team::Column::RetentionDays.is_not_null()).all(db).await? {
        let days = team.retention_days.and_then(|days| u32::try_from(days).ok()).unwrap_or(u32::MAX);
        let is_old = task::Column::UpdatedAt.lt(Timestamp::now() - DAY * days);
        let expired = is_old.and(task::Column::State.ne(TaskState::Working));
        let due = conversation::Entity::find().filter(conversation::Column::TeamId.eq(team.id));
        let due = due.filter(has_task(expired.clone())).select_only().column(conversation::Column::Id);
        for conversation in due.into_tuple::<ConversationId>().all(db).await? {
            erase::delete(&app, conversation, scan::tasks_of(conversation).filter(expired.clone())).await?;
        }
    }
    Ok(())
}
