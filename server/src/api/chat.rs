use axum::{
    http::{HeaderMap, header},
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use domain::tasks::{chat, chat::Answering};
use futures::StreamExt;
use types::{
    AgentId, TaskId,
    chat::{ChatMessage, ChatSide, ChatThread, ChatTurn},
};
use utoipa_axum::routes;

use super::{ApiResult, Json, Path, Query, Routes, TokenHolder};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(read_chat, send_chat)).routes(routes!(follow_chat)).routes(routes!(stop_chat))
}

/// Talk to an agent.
///
/// The door need not be open. The reply is the finished turn, or with `Accept: text/event-stream` its events as they
/// come: `started`, then `piece`, `data` and `remark`, then `ended`.
#[utoipa::path(post, path = "/agents/{id}/chat", responses(
    (status = OK, content((ChatTurn = "application/json"), (String = "text/event-stream"))),
    (status = CONFLICT, description = "The agent's engine is not set up."),
))]
async fn send_chat(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    headers: HeaderMap,
    Json(message): Json<ChatMessage>,
) -> ApiResult<Response> {
    reply(&headers, chat::send(&app, &member, id, message).await?).await
}

/// Read the thread that you last wrote in.
#[utoipa::path(get, path = "/agents/{id}/chat", params(ChatSide), responses((status = OK, body = ChatThread)))]
async fn read_chat(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Query(side): Query<ChatSide>,
) -> ApiResult<Json<ChatThread>> {
    Ok(Json(chat::recent(&app, &member, id, side.as_partner).await?))
}

/// Follow one of your turns.
///
/// Waits for its end, or with `Accept: text/event-stream` streams it from its start.
#[utoipa::path(get, path = "/agents/{id}/chat/{task_id}", responses(
    (status = OK, content((ChatTurn = "application/json"), (String = "text/event-stream"))),
))]
async fn follow_chat(
    TokenHolder { app, member }: TokenHolder,
    Path((id, task_id)): Path<(AgentId, TaskId)>,
    headers: HeaderMap,
) -> ApiResult<Response> {
    reply(&headers, chat::follow(&app, &member, id, task_id).await?).await
}

/// Stop one of your turns.
#[utoipa::path(post, path = "/agents/{id}/chat/{task_id}/stop", responses(
    (status = OK, body = ChatTurn),
    (status = CONFLICT, description = "The turn has ended."),
))]
async fn stop_chat(
    TokenHolder { app, member }: TokenHolder,
    Path((id, task_id)): Path<(AgentId, TaskId)>,
) -> ApiResult<Json<ChatTurn>> {
    Ok(Json(chat::stop(&app, &member, id, task_id).await?))
}

async fn reply(headers: &HeaderMap, answering: Answering) -> ApiResult<Response> {
    let accepted = headers.get(header::ACCEPT).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if !accepted.contains("text/event-stream") {
        return Ok(Json(answering.finished().await?).into_response());
    }
    let events = answering.events().map(|event| Event::default().json_data(event));
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response())
}
