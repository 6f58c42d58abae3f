use axum::{
    http::header,
    response::{IntoResponse, NoContent},
};
use domain::{
    Error,
    publishing::{cards, links},
};
use types::{
    AgentId,
    cards::{IssuedLink, LiveLink},
};
use utoipa_axum::routes;

use super::{ApiResult, Created, Json, Path, Routes, TokenHolder};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(read_card)).routes(routes!(issue_link, read_link, revoke_link))
}

/// Read the card as a reader gets it.
#[utoipa::path(get, path = "/agents/{id}/card", responses((status = OK, description = "An A2A agent card.", body = Object)))]
async fn read_card(TokenHolder { app, member }: TokenHolder, Path(id): Path<AgentId>) -> ApiResult<impl IntoResponse> {
    let card = cards::preview(&app, &member, id).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], card.body.clone()))
}

/// Issue the agent's card link.
#[utoipa::path(post, path = "/agents/{id}/card-link", responses(
    (status = CREATED, body = IssuedLink),
    (status = CONFLICT, description = "A link is live. Revoke it first."),
))]
async fn issue_link(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
) -> ApiResult<Created<IssuedLink>> {
    Ok(Created(links::issue(&app, &member, id).await?))
}

/// See when the live link was issued and last read.
#[utoipa::path(get, path = "/agents/{id}/card-link", responses(
    (status = OK, body = LiveLink),
    (status = NOT_FOUND, description = "The team has no such agent, or the agent has no live link."),
))]
async fn read_link(TokenHolder { app, member }: TokenHolder, Path(id): Path<AgentId>) -> ApiResult<Json<LiveLink>> {
    Ok(Json(links::live(&app, &member, id).await?.ok_or_else(|| Error::not_found("live link"))?))
}

/// Revoke the live link.
///
/// The next read of it is refused.
#[utoipa::path(delete, path = "/agents/{id}/card-link", responses((status = NO_CONTENT)))]
async fn revoke_link(TokenHolder { app, member }: TokenHolder, Path(id): Path<AgentId>) -> ApiResult<NoContent> {
    links::revoke(&app, &member, id).await?;
    Ok(NoContent)
}
