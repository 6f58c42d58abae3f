use axum::{http::StatusCode, response::NoContent};
use domain::reports::alerts::{self, webhook};
use types::{
    Error, Page, PageQuery,
    deliveries::{Delivery, SavedWebhook, Webhook, WebhookAddress},
};
use utoipa_axum::routes;

use super::{ApiResult, Json, Query, Routes, TokenHolder};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_alerts))
        .routes(routes!(read_webhook, set_webhook, remove_webhook))
        .routes(routes!(rotate_webhook_secret))
        .routes(routes!(test_webhook))
}

/// List the alerts of the last 30 days with their attempts, the latest first.
#[utoipa::path(get, path = "/alerts", params(PageQuery), responses((status = OK, body = Page<Delivery>)))]
async fn list_alerts(
    TokenHolder { app, member }: TokenHolder,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<Delivery>>> {
    Ok(Json(alerts::list(&app, &member, &page).await?))
}

/// Read where the team's alerts go.
#[utoipa::path(get, path = "/alerts/webhook", responses(
    (status = OK, body = Webhook),
    (status = NOT_FOUND, description = "The team has no webhook."),
))]
async fn read_webhook(TokenHolder { app, member }: TokenHolder) -> ApiResult<Json<Webhook>> {
    Ok(Json(webhook::read(&app, &member).await?.ok_or_else(|| Error::not_found("webhook"))?))
}

/// Set the webhook's address.
///
/// For admins. The first call returns the secret that signs each alert, and a later one keeps it.
#[utoipa::path(put, path = "/alerts/webhook", responses((status = OK, body = SavedWebhook)))]
async fn set_webhook(
    TokenHolder { app, member }: TokenHolder,
    Json(address): Json<WebhookAddress>,
) -> ApiResult<Json<SavedWebhook>> {
    Ok(Json(webhook::set(&app, &member, address).await?))
}

/// Remove the webhook, and drop the alerts that wait.
#[utoipa::path(delete, path = "/alerts/webhook", responses(
    (status = NO_CONTENT),
    (status = NOT_FOUND, description = "The team has no webhook."),
))]
async fn remove_webhook(TokenHolder { app, member }: TokenHolder) -> ApiResult<NoContent> {
    webhook::remove(&app, &member).await?;
    Ok(NoContent)
}

/// Replace the webhook's secret at once.
#[utoipa::path(post, path = "/alerts/webhook/rotate", responses(
    (status = OK, body = SavedWebhook),
    (status = NOT_FOUND, description = "The team has no webhook."),
))]
async fn rotate_webhook_secret(TokenHolder { app, member }: TokenHolder) -> ApiResult<Json<SavedWebhook>> {
    Ok(Json(webhook::rotate(&app, &member).await?))
}

/// Send a test alert.
///
/// `GET /alerts` shows what became of it.
#[utoipa::path(post, path = "/alerts/webhook/test", responses(
    (status = ACCEPTED, body = Delivery, description = "It is queued."),
    (status = NOT_FOUND, description = "The team has no webhook."),
    (status = TOO_MANY_REQUESTS, description = "The team has sent 20 tests in the last hour."),
))]
async fn test_webhook(TokenHolder { app, member }: TokenHolder) -> ApiResult<(StatusCode, Json<Delivery>)> {
    Ok((StatusCode::ACCEPTED, Json(alerts::send_test(&app, &member).await?)))
}
