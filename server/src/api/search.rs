use axum::{http::StatusCode, response::NoContent};
use domain::{
    catalog::{agents, search_model},
    reports::unanswered,
};
use types::{
    AgentId, Page, PageQuery,
    search::{SearchModelState, SearchTrial, TrialQuery, Unanswered},
};
use utoipa_axum::routes;

use super::{ApiResult, Json, Path, Query, Routes, TokenHolder};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(try_question))
        .routes(routes!(list_unanswered))
        .routes(routes!(dismiss_question))
        .routes(routes!(read_search_model))
        .routes(routes!(download_search_model))
}

/// Try a question.
///
/// Shows which passages match and why, and what the lookup would do. It makes no task.
#[utoipa::path(get, path = "/agents/{id}/search", params(TrialQuery), responses((status = OK, body = SearchTrial)))]
async fn try_question(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Query(query): Query<TrialQuery>,
) -> ApiResult<Json<SearchTrial>> {
    Ok(Json(agents::try_question(&app, &member, id, &query.question).await?))
}

/// List the partners' questions that an agent declined.
///
/// The most frequent come first. A question goes when its tasks are erased.
#[utoipa::path(get, path = "/agents/{id}/unanswered", params(PageQuery), responses(
    (status = OK, body = Page<Unanswered>),
))]
async fn list_unanswered(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<Unanswered>>> {
    Ok(Json(unanswered::list(&app, &member, id, &page).await?))
}

/// Dismiss an unanswered question.
///
/// It leaves the list until it is declined again. Its tasks stay.
#[utoipa::path(delete, path = "/agents/{id}/unanswered/{question_id}", responses((status = NO_CONTENT)))]
async fn dismiss_question(
    TokenHolder { app, member }: TokenHolder,
    Path((id, question_id)): Path<(AgentId, String)>,
) -> ApiResult<NoContent> {
    unanswered::dismiss(&app, &member, id, &question_id).await?;
    Ok(NoContent)
}

/// See whether this replica has the search model.
#[utoipa::path(get, path = "/search-model", responses(
    (status = OK, body = SearchModelState),
    (status = FORBIDDEN, description = "The member is not the operator."),
))]
async fn read_search_model(TokenHolder { app, member }: TokenHolder) -> ApiResult<Json<SearchModelState>> {
    Ok(Json(search_model::read(&app, &member)?))
}

/// Download the search model to this replica.
///
/// For the operator. It goes on in the background, and does nothing if there is a model or one is on its way.
#[utoipa::path(post, path = "/search-model/download", responses((status = ACCEPTED, body = SearchModelState)))]
async fn download_search_model(
    TokenHolder { app, member }: TokenHolder,
) -> ApiResult<(StatusCode, Json<SearchModelState>)> {
    search_model::start_download(&app, &member).await?;
    Ok((StatusCode::ACCEPTED, Json(search_model::state(&app))))
}
