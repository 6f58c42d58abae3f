//! Writing push configs and queueing their notifications.
//!
//! Both happen with the task's row locked. A config is therefore either seen by a change of state, or sees its result.

use sea_orm::{
    ActiveEnum, ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter,
    sea_query::{Expr, ExprTrait, OnConflict},
};
use types::{TaskId, Timestamp, tasks::TaskState};
use uuid::Uuid;

use crate::{
    Result,
    publishing::push::AcceptedPush,
    store::{
        db::Transaction,
        deliveries::{self, Receiver},
        rows::{delivery, push_config, push_config::Column, task},
    },
    tasks::ConversationKey,
};

/// Adds the config, or replaces the one of its name. Returns the row's id if it is new.
pub(crate) async fn save(
    db: &Transaction,
    conversation: &ConversationKey,
    task: TaskId,
    push: &AcceptedPush,
) -> Result<Option<Uuid>> {
    let mark = task::Entity::update_many().col_expr(task::Column::HasPush, Expr::value(true));
    mark.filter(task::Column::Id.eq(task)).exec(db).await?;
    let row = push.row(task);
    let (id, replaced) = (row.id, [Column::Revision, Column::Origin, Column::Sealed]);
    let replace = OnConflict::columns([Column::TaskId, Column::Name]).update_columns(replaced).to_owned();
    let insert = push_config::Entity::insert(row.into_active_model()).on_conflict(replace);
    let stored = insert.exec_with_returning(db).await?;
    if stored.id != id {
        deliveries::redirect(db, &receiver(conversation, stored)).await?;
        return Ok(None);
    }
    Ok(Some(id))
}

/// Queues word of the task's state for `only` that config, or else for each of them.
pub(crate) async fn notify(
    db: &Transaction,
    conversation: &ConversationKey,
    (task, state, since): (TaskId, TaskState, Timestamp),
    only: Option<Uuid>,
) -> Result<()> {
    let configs = push_config::Entity::update_many()
        .col_expr(Column::Queued, Expr::col(Column::Queued).add(1))
        .filter(only.map_or(Column::TaskId.eq(task), |id| Column::Id.eq(id)))
        .exec_with_returning(db)
        .await?;
    let notification = |config: push_config::Model| delivery::Model {
        place: config.queued,
        task_id: Some(task),
        happened_at: since,
        ..deliveries::new(receiver(conversation, config), &state.to_value())
    };
    deliveries::add(db, Vec::from_iter(configs.into_iter().map(notification))).await
}

fn receiver(conversation: &ConversationKey, config: push_config::Model) -> Receiver {
    Receiver { team: conversation.team, owner: conversation.caller, id: config.id, origin: config.origin }
}
