use a2a::{Task, wire::ListParams};
use sea_orm::{
    ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect,
    sea_query::{Expr, ExprTrait},
};
use types::{ConversationId, TaskId, Timestamp, tasks::TaskState};

use super::{Conversation, Record, Refusal, read};
use crate::{
    App, Error, Result,
    access::Partner,
    paging,
    rows::{
        conversation,
        task::{self, Column},
    },
};

pub struct TaskList {
    pub tasks: Vec<Task>,
    pub next_page_token: Option<String>,
    pub total_size: u64,
}

/// The partner's tasks at this agent, the latest status first.
pub async fn list(app: &App, partner: &Partner, params: &ListParams) -> Result<TaskList, Refusal> {
    read::admit(app, partner)?;
    let after = params.page_token.as_deref().map(parse_page_token).transpose()?;
    Ok(find_page(app, Conversation::of(partner).id, params, after).await?)
}

async fn find_page(
    app: &App,
    conversation: ConversationId,
    params: &ListParams,
    after: Option<(Timestamp, TaskId)>,
) -> Result<TaskList> {
    let db = &app.db.read;
    let mut tasks = task::Entity::find().filter(Column::ConversationId.eq(conversation));
    if let Some(thread) = &params.context_id {
        tasks = tasks.filter(Column::ContextId.eq(thread));
    }
    if let Some(time) = params.updated_after_ms {
        tasks = tasks.filter(Column::UpdatedAt.gte(time));
    }
    // Spelled out, because SQLite uses a partial index only for its very condition.
    let not_completed = tasks.clone().filter(Expr::cust("state <> 'completed'"));
    tasks = match params.state.map(stored_state) {
        None => tasks,
        Some(Some(TaskState::Completed)) => tasks.filter(Column::State.eq(TaskState::Completed)),
        Some(Some(state)) => not_completed.clone().filter(Column::State.eq(state)),
        Some(None) => return Ok(TaskList { tasks: Vec::new(), next_page_token: None, total_size: 0 }),
    };

    let is_whole = params.context_id.is_none() && params.updated_after_ms.is_none();
    let all = async || {
        let row = conversation::Entity::find_by_id(conversation).one(db).await?;
        Ok::<_, Error>(row.map_or(0, |row| row.tasks.unsigned_abs()))
    };
    let total_size = match params.state {
        None if is_whole => all().await?,
        Some(a2a::TaskState::Completed) if is_whole => all().await?.saturating_sub(not_completed.count(db).await?),
        _ => tasks.clone().count(db).await?,
    };

    // Within a thread, sorting by an expression keeps the planner on the thread's index rather than the time's.
    let time = if params.context_id.is_some() { Expr::cust("updated_at + 0") } else { Expr::col(Column::UpdatedAt) };
    if let Some((updated_at, id)) = after {
        let key = Expr::tuple([time.clone(), Expr::col(Column::Id)]);
        tasks = tasks.filter(key.lt(Expr::tuple([updated_at.into(), id.into()])));
    }
    let rows =
        tasks.order_by_desc(time).order_by_desc(Column::Id).limit(u64::from(params.page_size) + 1).all(db).await?;
    let page = paging::cut(rows, params.page_size as usize, |last| format!("{}.{}", last.updated_at.0, last.id));
    let tasks = page.items.into_iter().map(|mut row| {
        if !params.include_artifacts {
            (row.answer, row.answer_data) = (String::new(), None);
        }
        row.remarks = None;
        let mut task = Record::try_from(row)?.task();
        task.keep_history(params.history_length);
        Ok(task)
    });
    Ok(TaskList { tasks: tasks.collect::<Result<_>>()?, next_page_token: page.next_cursor, total_size })
}

/// None for a state that no task is ever stored in.
fn stored_state(state: a2a::TaskState) -> Option<TaskState> {
    match state {
        a2a::TaskState::Working => Some(TaskState::Working),
        a2a::TaskState::InputRequired => Some(TaskState::InputRequired),
        a2a::TaskState::Completed => Some(TaskState::Completed),
        a2a::TaskState::Failed => Some(TaskState::Failed),
        a2a::TaskState::Canceled => Some(TaskState::Canceled),
        _ => None,
    }
}

fn parse_page_token(token: &str) -> Result<(Timestamp, TaskId), Refusal> {
    let parsed = token.split_once('.').and_then(|(time, id)| Some((Timestamp(time.parse().ok()?), id.parse().ok()?)));
    parsed.ok_or(Refusal::Invalid("params.pageToken is not one that ListTasks gave out."))
}
