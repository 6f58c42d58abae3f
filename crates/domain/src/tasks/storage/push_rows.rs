//! Writing push configs and queueing their notifications.
//!
//! Both happen with the task's row locked. A config is therefore either seen by a change of state, or sees its result.

use sea_orm::ActiveEnum;
use types::{TaskId, Timestamp, tasks::TaskState};
use uuid::Uuid;

use crate::{
    Result,
    publishing::push::AcceptedPush,
    store::{
        db::{Session, Sql},
        deliveries::{self, Receiver},
        rows::{delivery, push_config},
    },
    tasks::ConversationKey,
};

/// Adds the config, or replaces the one of its name. Returns the row's id if it is new.
pub(crate) async fn save(
    db: Session<'_>,
    conversation: &ConversationKey,
    task: TaskId,
    push: &AcceptedPush,
) -> Result<Option<Uuid>> {
    db.run(Sql::new("UPDATE tasks SET has_push = TRUE WHERE id = ").value(task)).await?;
    let row = push.row(task);
    let replace = "ON CONFLICT (task_id, name) DO UPDATE \
        SET revision = excluded.revision, origin = excluded.origin, sealed = excluded.sealed";
    db.insert(&[&row], replace).await?;
    let named = Sql::select_where::<push_config::Entity>().text("task_id = ").value(task);
    let stored = db.rows(named.text(" AND name = ").value(row.name), |row| row.model::<push_config::Entity>()).await?;
    match stored.into_iter().find(|stored| stored.id != row.id) {
        Some(replaced) => deliveries::redirect(db, &receiver(conversation, replaced)).await.map(|()| None),
        None => Ok(Some(row.id)),
    }
}

/// Queues word of the task's state for `only` that config, or else for each of them.
pub(crate) async fn notify(
    db: Session<'_>,
    conversation: &ConversationKey,
    (task, state, since): (TaskId, TaskState, Timestamp),
    only: Option<Uuid>,
) -> Result<()> {
    let count = Sql::new("UPDATE push_configs SET queued = queued + 1 WHERE ");
    let count = match only {
        Some(id) => count.text("id = ").value(id),
        None => count.text("task_id = ").value(task),
    };
    let count = count.text(" RETURNING ").columns::<push_config::Entity>();
    let configs = db.rows(count, |row| row.model::<push_config::Entity>()).await?;
    let notification = |config: push_config::Model| delivery::Model {
        place: config.queued,
        task_id: Some(task),
        happened_at: since,
        ..deliveries::new(receiver(conversation, config), &state.to_value())
    };
    deliveries::add(db, &Vec::from_iter(configs.into_iter().map(notification))).await
}

fn receiver(conversation: &ConversationKey, config: push_config::Model) -> Receiver {
    Receiver { team: conversation.team, owner: conversation.caller, id: config.id, origin: config.origin }
}
