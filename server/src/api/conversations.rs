use axum::{
    http::StatusCode,
    response::{IntoResponse, sse},
};
use domain::{
    reports::{conversations, conversations::tasks},
    store::db::Scrub,
};
use futures::StreamExt;
use types::{
    AgentId, ConversationId, FileId, Page, PageQuery, PartnerId, TaskId,
    conversations::{Conversation, ConversationFilter, Erasure, FoundTasks, Task, TaskFilter, Thread},
    deliveries::Delivery,
};
use utoipa_axum::routes;

use super::{ApiResult, Json, Path, Query, Routes, TokenHolder, events};
use crate::http::{Problem, download, download_file};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_conversations))
        .routes(routes!(list_agent_conversations))
        .routes(routes!(list_partner_conversations))
        .routes(routes!(read_conversation, erase_conversation))
        .routes(routes!(export_conversation))
        .routes(routes!(list_threads))
        .routes(routes!(list_tasks))
        .routes(routes!(search_tasks))
        .routes(routes!(read_task))
        .routes(routes!(list_task_deliveries))
        .routes(routes!(download_task_file))
        .routes(routes!(watch_task))
        .routes(routes!(cancel_task))
}

/// List conversations, the latest active first.
///
/// The search looks at the names of partner and agent. `GET /tasks` searches what they said.
#[utoipa::path(get, path = "/conversations", params(ConversationFilter, PageQuery), responses((status = OK, body = Page<Conversation>)))]
async fn list_conversations(
    TokenHolder { app, member }: TokenHolder,
    Query(filter): Query<ConversationFilter>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<Conversation>>> {
    Ok(Json(conversations::list(&app, &member, &filter, &page).await?))
}

/// List partners' conversations with an agent.
#[utoipa::path(get, path = "/agents/{id}/conversations", params(PageQuery), responses((status = OK, body = Page<Conversation>)))]
async fn list_agent_conversations(
    caller: TokenHolder,
    Path(id): Path<AgentId>,
    page: Query<PageQuery>,
) -> ApiResult<Json<Page<Conversation>>> {
    list_conversations(caller, Query(ConversationFilter { agent: Some(id), ..Default::default() }), page).await
}

/// List a partner's conversations.
#[utoipa::path(get, path = "/partners/{id}/conversations", params(PageQuery), responses((status = OK, body = Page<Conversation>)))]
async fn list_partner_conversations(
    caller: TokenHolder,
    Path(id): Path<PartnerId>,
    page: Query<PageQuery>,
) -> ApiResult<Json<Page<Conversation>>> {
    list_conversations(caller, Query(ConversationFilter { partner: Some(id), ..Default::default() }), page).await
}

/// Read a conversation.
#[utoipa::path(get, path = "/conversations/{id}", responses((status = OK, body = Conversation)))]
async fn read_conversation(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<ConversationId>,
) -> ApiResult<Json<Conversation>> {
    Ok(Json(conversations::read(&app, &member, id).await?))
}

/// Erase a conversation, or one of its threads.
///
/// Its running tasks are cancelled, and all its tasks deleted. The spend stays on record.
#[utoipa::path(delete, path = "/conversations/{id}", params(Erasure), responses(
    (status = NO_CONTENT),
    (status = ACCEPTED, description = "Deleted. SQLite's files are overwritten once a backup that is running has ended."),
))]
async fn erase_conversation(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<ConversationId>,
    Query(erasure): Query<Erasure>,
) -> ApiResult<StatusCode> {
    Ok(status_after(conversations::erase(&app, &member, id, erasure).await?))
}

pub(super) fn status_after(scrub: Scrub) -> StatusCode {
    match scrub {
        Scrub::Done => StatusCode::NO_CONTENT,
        Scrub::Pending => StatusCode::ACCEPTED,
    }
}

/// Export a conversation with all its tasks.
#[utoipa::path(get, path = "/conversations/{id}/export", responses(
    (status = OK, description = "`conversation`, and its whole `tasks` thread by thread.", body = Object),
))]
async fn export_conversation(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<ConversationId>,
) -> ApiResult<impl IntoResponse> {
    let json = conversations::export(&app, &member, id).await?;
    Ok(download("application/json", &format!("conversation-{id}.json"), json))
}

/// List a conversation's threads, the latest active first.
///
/// One call looks through 2,000 tasks, so a page can be short or empty and still have a cursor.
#[utoipa::path(get, path = "/conversations/{id}/threads", params(PageQuery), responses((status = OK, body = Page<Thread>)))]
async fn list_threads(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<ConversationId>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<Thread>>> {
    Ok(Json(tasks::threads(&app, &member, id, &page).await?))
}

/// List or search a conversation's tasks, the latest first.
///
/// One call looks through 2,000 tasks or 4 MiB, so a page can be short or empty and still have a cursor.
#[utoipa::path(get, path = "/conversations/{id}/tasks", params(TaskFilter, PageQuery), responses((status = OK, body = Page<Task>)))]
async fn list_tasks(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<ConversationId>,
    Query(filter): Query<TaskFilter>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<Task>>> {
    Ok(Json(tasks::list(&app, &member, id, &filter, &page).await?))
}

/// Search what was asked and answered, across conversations.
///
/// Finds the tasks that have every word of `search`, in any of its forms, the latest begun first.
#[utoipa::path(get, path = "/tasks", params(ConversationFilter, PageQuery), responses((status = OK, body = FoundTasks)))]
async fn search_tasks(
    TokenHolder { app, member }: TokenHolder,
    Query(filter): Query<ConversationFilter>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<FoundTasks>> {
    Ok(Json(conversations::search(&app, &member, &filter, &page).await?))
}

/// Read a task whole.
#[utoipa::path(get, path = "/tasks/{id}", responses((status = OK, body = Task)))]
async fn read_task(TokenHolder { app, member }: TokenHolder, Path(id): Path<TaskId>) -> ApiResult<Json<Task>> {
    Ok(Json(tasks::read(&app, &member, id).await?))
}

/// List a task's push notifications with their attempts, the latest first.
#[utoipa::path(get, path = "/tasks/{id}/deliveries", params(PageQuery), responses((status = OK, body = Page<Delivery>)))]
async fn list_task_deliveries(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<TaskId>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<Delivery>>> {
    Ok(Json(tasks::deliveries(&app, &member, id, &page).await?))
}

/// Download a file of a task.
#[utoipa::path(get, path = "/tasks/{id}/files/{file}", responses(
    (status = OK, content_type = "application/octet-stream", description = "The file, as an attachment."),
))]
async fn download_task_file(
    TokenHolder { app, member }: TokenHolder,
    Path((id, file)): Path<(TaskId, FileId)>,
) -> ApiResult<impl IntoResponse> {
    Ok(download_file(tasks::download(&app, &member, id, file).await?))
}

/// Watch a task until its turn ends.
#[utoipa::path(get, path = "/tasks/{id}/events", responses(
    (status = OK, content_type = "text/event-stream", description = "Each event is the whole task; an `error` event is a problem."),
    (status = TOO_MANY_REQUESTS, description = "The task has 64 subscribers already."),
))]
async fn watch_task(holder: TokenHolder, Path(id): Path<TaskId>) -> ApiResult<impl IntoResponse> {
    let events = tasks::watch(&holder.app, &holder.member, id).await?.map(|task| match task {
        Ok(task) => sse::Event::default().json_data(task),
        Err(error) => sse::Event::default().event("error").json_data(Problem::from(error)),
    });
    Ok(events::stream(&holder, events))
}

/// Cancel a task.
#[utoipa::path(post, path = "/tasks/{id}/cancel", responses(
    (status = OK, body = Task),
    (status = CONFLICT, description = "The task has already ended."),
))]
async fn cancel_task(TokenHolder { app, member }: TokenHolder, Path(id): Path<TaskId>) -> ApiResult<Json<Task>> {
    Ok(Json(tasks::cancel(&app, &member, id).await?))
}
