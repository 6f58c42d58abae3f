use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect, sea_query::ExprTrait};
use types::{ConversationId, Timestamp, tasks::TaskState};

use super::{erase, has_task};
use crate::{
    Result,
    base::time::DAY,
    store::rows::{conversation, erasure, task, team},
    tasks::Tasks,
};

/// Deletes the tasks that are past their team's retention, and finishes the erasures that a stop cut short.
pub async fn enforce(app: Tasks) -> Result<()> {
    let db = &app.db.read;
    for erasure in erasure::Entity::find().all(db).await? {
        erase::carry_out(app.clone(), erasure).await?;
    }
    let mut has_deleted = false;
    for team in team::Entity::find().filter(team::Column::RetentionDays.is_not_null()).all(db).await? {
        let days = team.retention_days.and_then(|days| u32::try_from(days).ok()).unwrap_or(u32::MAX);
        let is_old = task::Column::UpdatedAt.lt(Timestamp::now() - DAY * days);
        let expired = is_old.and(task::Column::State.ne(TaskState::Working));
        let due = conversation::Entity::find().filter(conversation::Column::TeamId.eq(team.id));
        let due = due.filter(has_task(expired.clone())).select_only().column(conversation::Column::Id);
        for conversation in due.into_tuple::<ConversationId>().all(db).await? {
            erase::delete(&app, conversation, Condition::all().add(expired.clone())).await?;
            has_deleted = true;
        }
    }
    if has_deleted {
        app.db.scrub().await?;
    }
    Ok(())
}
