use a2a::{Task, wire::ListParams};
use sea_orm::{ColumnTrait, EntityTrait, Iterable, PaginatorTrait, QueryFilter, sea_query::Expr};
use types::{TaskId, Timestamp, tasks::TaskState};

use super::{ConversationKey, TaskError, files::TaskFiles, read, record::protocol_state, storage::file_rows};
use crate::{
    Claim, Error, Result,
    base::paging,
    publishing::access::{Caller, Partner},
    store::{
        rows::{conversation, task, task::Column},
        scoped::Scoped,
    },
    tasks::{Tasks, scan},
};

pub struct TaskList {
    pub tasks: Vec<Task>,
    pub next_page_token: Option<String>,
    pub total_size: u64,
}

/// The partner's tasks at this agent, the latest status first. A page of very large tasks is cut short.
pub async fn list(app: &Tasks, partner: &Partner, claim: &Claim, params: &ListParams) -> Result<TaskList, TaskError> {
    let caller = Caller::from(partner);
    read::admit(app, &caller)?;
    let not_ours = TaskError::Invalid("params.pageToken is not one that ListTasks gave out.");
    let after = params.page_token.as_deref().map(|token| paging::parse_cursor(token).ok_or(not_ours)).transpose()?;
    Ok(find_page(app, claim, ConversationKey::of(&caller), params, after).await?)
}

async fn find_page(
    app: &Tasks,
    claim: &Claim,
    ConversationKey { id: conversation, agent, .. }: ConversationKey,
    params: &ListParams,
    after: Option<(Timestamp, TaskId)>,
) -> Result<TaskList> {
    let db = &app.db.read;
    let mut tasks = task::Entity::owned_by(conversation);
    if let Some(thread) = &params.context_id {
        tasks = tasks.filter(Column::ContextId.eq(thread));
    }
    if let Some(time) = params.updated_after_ms {
        tasks = tasks.filter(Column::UpdatedAt.gte(time));
    }
    let not_completed = tasks.clone().filter(scan::not_completed());
    tasks = match params.state.map(|wanted| TaskState::iter().find(|state| protocol_state(*state) == wanted)) {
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
    let tasks = paging::latest_first(tasks, (time, Column::Id), after);
    let (heads, has_more) = scan::heads(db, tasks, None, params.page_size as usize).await?;
    let next_page_token = heads.last().filter(|_| has_more).map(|last| paging::cursor_at(last.updated_at, last.id));
    let records = scan::records_with_room(app, &heads, async |bytes| claim.add(bytes).await).await?;
    let mut tasks = Vec::with_capacity(records.len());
    for mut record in records {
        if !params.include_artifacts {
            record.artifacts.clear();
        }
        let kept = params.history_length.map_or(usize::MAX, |length| length as usize);
        record.history.drain(..record.history.len().saturating_sub(kept));
        file_rows::load(app, claim, agent, &mut record, &TaskFiles::default()).await?;
        tasks.push(record.task());
    }
    Ok(TaskList { tasks, next_page_token, total_size })
}
