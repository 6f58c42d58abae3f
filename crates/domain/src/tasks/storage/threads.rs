//! What a further message has to know of its thread.

use sea_orm::ActiveEnum;
use types::{ConversationId, TaskId, tasks::TaskState};

use crate::{
    Result,
    store::db::{Db, Row, Sql},
};

/// How many of a thread's earlier tasks a turn looks at.
pub(crate) const MOST_TASKS: usize = 40;

fn in_thread(sql: Sql, conversation: ConversationId, thread: &str) -> Sql {
    sql.text(" FROM tasks WHERE conversation_id = ").value(conversation).text(" AND context_id = ").value(thread)
}

/// The thread's last task, if it waits for input.
pub(crate) async fn waiting_task(db: &Db, conversation: ConversationId, thread: &str) -> Result<Option<TaskId>> {
    let last = in_thread(Sql::new("SELECT id, state"), conversation, thread).text(" ORDER BY id DESC LIMIT 1");
    let last = db.read_first(last, |row: Row| Ok((TaskId(row.get(0)?), row.get::<String>(1)?))).await?;
    Ok(last.filter(|(_, state)| *state == TaskState::InputRequired.to_value()).map(|(id, _)| id))
}

/// The engine's last state among the tasks `before` this one.
pub(crate) async fn last_engine_state(
    db: &Db,
    conversation: ConversationId,
    thread: &str,
    before: TaskId,
) -> Result<Option<String>> {
    let select = Sql::new("SELECT engine_state FROM tasks WHERE engine_state IS NOT NULL AND id IN (SELECT id");
    let recent = in_thread(select, conversation, thread).text(" AND id < ").value(before);
    let last = recent.text(&format!(" ORDER BY id DESC LIMIT {MOST_TASKS}) ORDER BY id DESC LIMIT 1"));
    db.read_first(last, |row| row.get(0)).await
}
