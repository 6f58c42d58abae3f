use a2a::{Task, wire::ListParams};
use sea_orm::{
    ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder,
    sea_query::{Expr, ExprTrait},
};
use types::{ConversationId, TaskId, Timestamp, tasks::TaskState};

use super::{Conversation, Refusal, read};
use crate::{
    App, Error, Result,
    access::Partner,
    conversations::scan,
    rows::{conversation, task::Column},
};

pub struct TaskList {
    pub tasks: Vec<Task>,
    pub next_page_token: Option<String>,
    pub total_size: u64,
}

/// The partner's tasks at this agent, the latest status first. A page of very large tasks is cut short.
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
    let mut tasks = scan::tasks_of(conversation);
    if let Some(thread) = &params.context_id {
        tasks = tasks.filter(Column::ContextId.eq(thread));
    }
    if let Some(time) = params.updated_after_ms {
        tasks = tasks.filter(Column::UpdatedAt.gte(time));
    }
    let not_completed = tasks.clone().filter(scan::not_completed());
    tasks = match params.state.map(stored_state) {
        None => tasks,
        Some(Some(state)) => tasks.filter(scan::in_state(state)),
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
    let tasks = tasks.order_by_desc(time).order_by_desc(Column::Id);
    let (heads, has_more) = scan::heads(db, tasks, None, params.page_size as usize).await?;
    let next_page_token = heads.last().filter(|_| has_more).map(|last| format!("{}.{}", last.updated_at.0, last.id));
    let records = scan::records(db, &Vec::from_iter(heads.iter().map(|head| head.id))).await?;
    let tasks = records.into_iter().map(|mut record| {
        if !params.include_artifacts {
            (record.answer, record.data) = Default::default();
        }
        let mut task = record.task();
        task.keep_history(params.history_length);
        task
    });
    Ok(TaskList { tasks: tasks.collect(), next_page_token, total_size })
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
