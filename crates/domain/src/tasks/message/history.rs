//! What an engine is told of the thread before its turn.

use sea_orm::{ColumnTrait, QueryFilter, QuerySelect};
use types::{ConversationId, TaskId, tasks::TaskState};

use crate::{
    Result,
    engines::{Exchange, HISTORY_BUDGET},
    store::rows::task::Column,
    tasks::{TaskRecord, Tasks, scan},
};

/// The latest completed exchanges before `task` that fit the budget, and the engine's last state in the thread.
pub(super) async fn thread_before(
    app: &Tasks,
    conversation: ConversationId,
    context_id: &str,
    task: TaskId,
) -> Result<(Vec<Exchange>, Option<String>)> {
    const MOST_TASKS: u64 = 40;
    const TASKS_PER_QUERY: u64 = 10;
    let (mut exchanges, mut state, mut bytes, mut before) = (Vec::new(), None, 0, task);
    'pages: for _ in 0..MOST_TASKS / TASKS_PER_QUERY {
        let page = scan::thread(conversation, context_id).filter(Column::Id.lt(before)).limit(TASKS_PER_QUERY);
        let rows = page.all(&app.db.read).await?;
        let is_last_page = (rows.len() as u64) < TASKS_PER_QUERY;
        for mut row in rows {
            (before, state) = (row.id, state.or(row.engine_state.take()));
            if row.state == TaskState::Completed {
                let exchange = TaskRecord::try_from(row)?.into_exchange();
                bytes += exchange.asked.len() + exchange.answered.len();
                if bytes > HISTORY_BUDGET {
                    break 'pages;
                }
                exchanges.push(exchange);
            }
        }
        if is_last_page {
            break;
        }
    }
    exchanges.reverse();
    Ok((exchanges, state))
}
