//! A partner's calls about the push configs of its tasks.

use std::{sync::Arc, time::Duration};

use a2a::{
    Revision,
    wire::{PushAction, PushCall, PushConfig, PushResult},
};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    Select,
    sea_query::{Expr, ExprTrait},
};
use types::{TaskId, Timestamp, tasks::TaskState};
use uuid::Uuid;

use crate::{
    Result,
    base::time::DAY,
    publishing::{
        access::{Caller, Partner},
        push::{self, AcceptedPush},
    },
    store::{
        db::Session,
        deliveries,
        rows::{delivery, push_config, push_config::Column, task},
        scoped::Scoped,
    },
    tasks::{ConversationKey, TaskError, Tasks, read, storage::push_rows},
};

const MOST_CONFIGS: u64 = 10;
/// Setting a config on a task that has ended is a notification, and could be repeated without end.
const MOST_NOTIFICATIONS_OF_TASK: u64 = 200;
const MOST_WAITING: u64 = 10_000;
/// From the end of its task. Its notifications have been given up by then.
const KEPT_FOR: Duration = DAY.saturating_mul(7);
const FORGOTTEN_AT_ONCE: u64 = 200;
const NOT_SAVED: &str = "The push notification's url must be at one of this key's push origins, and name no user. \
    Ask the agent's team to save its scheme, host and port for this partner.";
const CONFIGS_FULL: &str = "A task has at most 10 push notification configs. Delete one, or replace one by its id.";
const NOTIFICATIONS_FULL: &str = "The task has had 200 push notifications, and takes no further config.";

/// The agent must send push notifications, as [`push::is_on`] tells.
pub async fn answer(
    app: &Tasks,
    partner: &Partner,
    revision: Revision,
    PushCall { task_id, action }: PushCall,
) -> Result<PushResult, TaskError> {
    let (caller, db) = (Caller::from(partner), &app.db.read);
    read::admit(app, &caller)?;
    let conversation = ConversationKey::of(&caller);
    let task = own_task(db, &conversation, &task_id).await?;
    let unseal = |row: &push_config::Model| push::unseal(app, partner.id(), row);
    Ok(match action {
        PushAction::Set(mut config) => {
            // 1.0 creates a config with each call, where 0.3 sets the task's one.
            if revision == Revision::V10 {
                config.id.get_or_insert_with(|| Uuid::now_v7().to_string());
            }
            let accepted = accept(app, partner, revision, &config).await?;
            save(app, &conversation, task, &accepted).await?;
            config.id = Some(accepted.name(task));
            PushResult::Config(config)
        }
        PushAction::Get(name) => {
            let rows = of_task(task).all(db).await?;
            let wanted = name.clone().unwrap_or(task.to_string());
            let found = rows.iter().find(|row| row.name == wanted).or(rows.first().filter(|_| name.is_none()));
            PushResult::Config(unseal(found.ok_or(TaskError::NoPushConfig)?)?)
        }
        PushAction::List => {
            PushResult::Configs(of_task(task).all(db).await?.iter().map(unseal).collect::<Result<_>>()?)
        }
        PushAction::Delete(name) => {
            let named = Column::TaskId.eq(task).and(Column::Name.eq(name));
            push_config::Entity::delete_many().filter(named).exec(&app.db.write).await?;
            PushResult::Deleted
        }
    })
}

/// The config of a send, to be stored with its message. `task` is the one that the message replies to.
pub async fn accept_with_message(
    app: &Tasks,
    partner: &Partner,
    revision: Revision,
    config: &PushConfig,
    task: Option<&str>,
) -> Result<Arc<AcceptedPush>, TaskError> {
    let caller = Caller::from(partner);
    read::admit(app, &caller)?;
    let accepted = accept(app, partner, revision, config).await?;
    if let Some(task) = task {
        let task = own_task(&app.db.read, &ConversationKey::of(&caller), task).await?;
        require_room(&app.db.read, task, &accepted).await?;
    }
    Ok(Arc::new(accepted))
}

async fn accept(
    app: &Tasks,
    partner: &Partner,
    revision: Revision,
    config: &PushConfig,
) -> Result<AcceptedPush, TaskError> {
    let accepted = push::accept(app, partner, revision, config)?.ok_or(TaskError::Invalid(NOT_SAVED))?;
    if deliveries::has_waiting(&app.db.read, partner.id().0, MOST_WAITING).await? {
        let limit = format!("{MOST_WAITING} push notifications of this key wait for their receivers");
        return Err(TaskError::limited(limit, Duration::from_secs(59)));
    }
    Ok(accepted)
}

/// Gives a stored task the config. A new one is told of a turn that has ended already, which it would otherwise miss.
pub(crate) async fn save(
    app: &Tasks,
    conversation: &ConversationKey,
    task: TaskId,
    push: &AcceptedPush,
) -> Result<(), TaskError> {
    app.disk.require_room(0)?;
    let db = app.db.begin_write().await?;
    let locked = task::Entity::find_by_id(task).select_only().lock_exclusive();
    let status = locked.columns([task::Column::State, task::Column::UpdatedAt]).into_tuple().one(&db).await?;
    let (state, since): (TaskState, Timestamp) = status.ok_or(TaskError::NotFound)?;
    require_room(&db, task, push).await?;
    let added = push_rows::save(Session::Transaction(&db), conversation, task, push).await?;
    if added.is_some() && state != TaskState::Working {
        push_rows::notify(Session::Transaction(&db), conversation, (task, state, since), added).await?;
    }
    Ok(db.commit().await?)
}

async fn require_room(db: &impl ConnectionTrait, task: TaskId, push: &AcceptedPush) -> Result<(), TaskError> {
    let names: Vec<String> = of_task(task).select_only().column(Column::Name).into_tuple().all(db).await?;
    if names.contains(&push.name(task)) {
        return Ok(());
    }
    if names.len() as u64 >= MOST_CONFIGS {
        return Err(TaskError::Invalid(CONFIGS_FULL));
    }
    let notifications = delivery::Entity::find().filter(delivery::Column::TaskId.eq(task)).count(db).await?;
    if notifications >= MOST_NOTIFICATIONS_OF_TASK { Err(TaskError::Invalid(NOTIFICATIONS_FULL)) } else { Ok(()) }
}

async fn own_task(db: &impl ConnectionTrait, conversation: &ConversationKey, id: &str) -> Result<TaskId, TaskError> {
    let id: TaskId = id.parse().map_err(|_| TaskError::NotFound)?;
    let own = task::Entity::owned_by(conversation.id).filter(task::Column::Id.eq(id));
    own.select_only().column(task::Column::Id).into_tuple().one(db).await?.ok_or(TaskError::NotFound)
}

/// Oldest first.
fn of_task(task: TaskId) -> Select<push_config::Entity> {
    push_config::Entity::find().filter(Column::TaskId.eq(task)).order_by_asc(Column::Id)
}

/// A receiver's secrets are not kept for as long as a task is.
pub(crate) async fn forget_old(app: Tasks) -> Result<()> {
    let long_ago = Timestamp::now() - KEPT_FOR;
    let ended = task::Entity::find()
        .filter(task::Column::Id.into_expr().equals(Column::TaskId.as_column_ref()))
        .filter(task::Column::State.is_not_in([TaskState::Working, TaskState::InputRequired]))
        .filter(task::Column::UpdatedAt.lt(long_ago));
    let ended = Expr::exists(ended.select_only().column(task::Column::Id).into_query());
    let old = push_config::Entity::find().filter(Column::CreatedAt.lt(long_ago)).filter(ended);
    let some = old.select_only().column(Column::Id).limit(FORGOTTEN_AT_ONCE).into_query();
    let forget = push_config::Entity::delete_many().filter(Column::Id.in_subquery(some));
    while forget.clone().exec(&app.db.write).await?.rows_affected == FORGOTTEN_AT_ONCE {}
    Ok(())
}
