use axum::response::NoContent;
use domain::{publishing::bindings, reports::channels};
use types::{
    AgentId,
    agents::{Binding, Rights},
    channels::{BindingOptions, Channel, Channels, WebsiteBinding, WebsitePatch},
};
use utoipa_axum::routes;

use super::{ApiResult, Json, Path, Routes, TokenHolder};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(read_channels))
        .routes(routes!(publish_agent, unpublish_agent))
        .routes(routes!(set_rights))
        .routes(routes!(set_options))
        .routes(routes!(publish_on_mcp, unpublish_from_mcp))
        .routes(routes!(set_mcp_rights))
        .routes(routes!(set_mcp_options))
        .routes(routes!(publish_on_website, unpublish_from_website))
        .routes(routes!(set_website_rights))
}

/// Read an agent's channels.
#[utoipa::path(get, path = "/agents/{id}/channels", responses((status = OK, body = Channels)))]
async fn read_channels(TokenHolder { app, member }: TokenHolder, Path(id): Path<AgentId>) -> ApiResult<Json<Channels>> {
    Ok(Json(channels::read(&app, &member, id).await?))
}

/// Publish an agent on A2A.
///
/// The card gains the door's address. A new binding has visibility closed, and publishing twice changes nothing.
#[utoipa::path(post, path = "/agents/{id}/channels/a2a", responses((status = OK, body = Binding)))]
async fn publish_agent(TokenHolder { app, member }: TokenHolder, Path(id): Path<AgentId>) -> ApiResult<Json<Binding>> {
    Ok(Json(bindings::publish(&app, &member, id, Channel::A2a).await?))
}

/// Unpublish an agent from A2A.
///
/// The address leaves the card, and running streams end.
#[utoipa::path(delete, path = "/agents/{id}/channels/a2a", responses((status = NO_CONTENT)))]
async fn unpublish_agent(TokenHolder { app, member }: TokenHolder, Path(id): Path<AgentId>) -> ApiResult<NoContent> {
    bindings::unpublish(&app, &member, id, Channel::A2a).await?;
    Ok(NoContent)
}

/// Open or close visibility on A2A.
#[utoipa::path(put, path = "/agents/{id}/channels/a2a/access", responses(
    (status = OK, body = Binding),
    (status = CONFLICT, description = "The agent is not published."),
))]
async fn set_rights(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Json(rights): Json<Rights>,
) -> ApiResult<Json<Binding>> {
    Ok(Json(bindings::set_rights(&app, &member, id, Channel::A2a, rights).await?))
}

/// Switch OAuth and push notifications on A2A.
///
/// The card follows the switches.
#[utoipa::path(put, path = "/agents/{id}/channels/a2a/options", responses(
    (status = OK, body = Binding),
    (status = CONFLICT, description = "The agent is not published."),
))]
async fn set_options(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Json(options): Json<BindingOptions>,
) -> ApiResult<Json<Binding>> {
    Ok(Json(bindings::set_options(&app, &member, id, Channel::A2a, options).await?))
}

/// Publish an agent on MCP.
///
/// Partners call it with the keys that they have. A new binding has visibility closed, and publishing twice changes nothing.
#[utoipa::path(post, path = "/agents/{id}/channels/mcp", responses((status = OK, body = Binding)))]
async fn publish_on_mcp(TokenHolder { app, member }: TokenHolder, Path(id): Path<AgentId>) -> ApiResult<Json<Binding>> {
    Ok(Json(bindings::publish(&app, &member, id, Channel::Mcp).await?))
}

/// Unpublish an agent from MCP.
///
/// Running calls end.
#[utoipa::path(delete, path = "/agents/{id}/channels/mcp", responses((status = NO_CONTENT)))]
async fn unpublish_from_mcp(TokenHolder { app, member }: TokenHolder, Path(id): Path<AgentId>) -> ApiResult<NoContent> {
    bindings::unpublish(&app, &member, id, Channel::Mcp).await?;
    Ok(NoContent)
}

/// Open or close visibility on MCP.
#[utoipa::path(put, path = "/agents/{id}/channels/mcp/access", responses(
    (status = OK, body = Binding),
    (status = CONFLICT, description = "The agent is not published."),
))]
async fn set_mcp_rights(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Json(rights): Json<Rights>,
) -> ApiResult<Json<Binding>> {
    Ok(Json(bindings::set_rights(&app, &member, id, Channel::Mcp, rights).await?))
}

/// Switch OAuth on MCP.
#[utoipa::path(put, path = "/agents/{id}/channels/mcp/options", responses(
    (status = OK, body = Binding),
    (status = CONFLICT, description = "The agent is not published."),
))]
async fn set_mcp_options(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Json(options): Json<BindingOptions>,
) -> ApiResult<Json<Binding>> {
    Ok(Json(bindings::set_options(&app, &member, id, Channel::Mcp, options).await?))
}

/// Publish an agent on a website, or change its settings there.
///
/// Anyone can then ask it, without a key and within the binding's limits. The origins only decide which sites may show
/// the chat.
#[utoipa::path(post, path = "/agents/{id}/channels/website", responses((status = OK, body = WebsiteBinding)))]
async fn publish_on_website(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Json(patch): Json<WebsitePatch>,
) -> ApiResult<Json<WebsiteBinding>> {
    Ok(Json(bindings::publish_on_website(&app, &member, id, patch).await?))
}

/// Unpublish an agent from a website.
///
/// The chat leaves the sites, running answers end, and the settings are dropped. Conversations stay.
#[utoipa::path(delete, path = "/agents/{id}/channels/website", responses((status = NO_CONTENT)))]
async fn unpublish_from_website(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
) -> ApiResult<NoContent> {
    bindings::unpublish(&app, &member, id, Channel::Website).await?;
    Ok(NoContent)
}

/// Open or close visibility on a website.
#[utoipa::path(put, path = "/agents/{id}/channels/website/access", responses(
    (status = OK, body = Binding),
    (status = CONFLICT, description = "The agent is not published."),
))]
async fn set_website_rights(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Json(rights): Json<Rights>,
) -> ApiResult<Json<Binding>> {
    Ok(Json(bindings::set_rights(&app, &member, id, Channel::Website, rights).await?))
}
