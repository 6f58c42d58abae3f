use domain::publishing::{card_history, cards, cards::public, readers};
use types::{
    AgentId, Page, PageQuery, Period, SkillId,
    cards::{CardAccess, CardPanel, CardVersion, DiffQuery, Impact, ImpactQuery, OriginCard, PublicCard, VersionDiff},
    readers::{CardReader, Readership},
};
use utoipa_axum::routes;

use super::{ApiResult, Json, Path, Query, Routes, TokenHolder};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(read_card_panel))
        .routes(routes!(set_card_public))
        .routes(routes!(list_card_versions))
        .routes(routes!(diff_card_versions))
        .routes(routes!(read_readership))
        .routes(routes!(list_card_readers))
        .routes(routes!(read_skill_impact))
        .routes(routes!(list_public_cards))
        .routes(routes!(read_origin_card, set_origin_card))
}

/// See how a card is published, with advice on it.
#[utoipa::path(get, path = "/agents/{id}/card/panel", responses((status = OK, body = CardPanel)))]
async fn read_card_panel(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
) -> ApiResult<Json<CardPanel>> {
    Ok(Json(cards::panel(&app, &member, id).await?))
}

/// Let anyone read the card beneath the endpoint, or only partners again.
///
/// Caches may keep a public card for 70 minutes. The door still needs a key.
#[utoipa::path(put, path = "/agents/{id}/card/public", responses((status = OK, body = CardAccess)))]
async fn set_card_public(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Json(access): Json<CardAccess>,
) -> ApiResult<Json<CardAccess>> {
    Ok(Json(public::set(&app, &member, id, access).await?))
}

/// List the versions that a card has had.
#[utoipa::path(get, path = "/agents/{id}/card/versions", params(PageQuery), responses((status = OK, body = Page<CardVersion>)))]
async fn list_card_versions(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<CardVersion>>> {
    Ok(Json(card_history::list(&app, &member, id, &page).await?))
}

/// Compare two versions of a card, layer by layer.
#[utoipa::path(get, path = "/agents/{id}/card/diff", params(DiffQuery), responses((status = OK, body = VersionDiff)))]
async fn diff_card_versions(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Query(versions): Query<DiffQuery>,
) -> ApiResult<Json<VersionDiff>> {
    Ok(Json(card_history::diff(&app, &member, id, &versions).await?))
}

/// See who holds which version of a card, and its fetches by day.
#[utoipa::path(get, path = "/agents/{id}/card/readership", params(Period), responses((status = OK, body = Readership)))]
async fn read_readership(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Query(period): Query<Period>,
) -> ApiResult<Json<Readership>> {
    Ok(Json(readers::readership(&app, &member, id, &period).await?))
}

/// List a card's readers of the last 30 days.
#[utoipa::path(get, path = "/agents/{id}/card/readers", params(PageQuery), responses((status = OK, body = Page<CardReader>)))]
async fn list_card_readers(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<AgentId>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<CardReader>>> {
    Ok(Json(readers::list(&app, &member, id, &page).await?))
}

/// See which live cards would lose a skill, and how many readers hold it.
#[utoipa::path(get, path = "/skills/{id}/impact", params(ImpactQuery), responses((status = OK, body = Impact)))]
async fn read_skill_impact(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<SkillId>,
    Query(ImpactQuery { agent }): Query<ImpactQuery>,
) -> ApiResult<Json<Impact>> {
    Ok(Json(cards::impact(&app, &member, id, agent).await?))
}

/// List the public cards of all teams.
#[utoipa::path(get, path = "/public-cards", params(PageQuery), responses(
    (status = OK, body = Page<PublicCard>),
    (status = FORBIDDEN, description = "The member is not the operator."),
))]
async fn list_public_cards(
    TokenHolder { app, member }: TokenHolder,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<PublicCard>>> {
    Ok(Json(public::list(&app, &member, &page).await?))
}

/// See which card is the origin's own.
#[utoipa::path(get, path = "/origin-card", responses(
    (status = OK, body = OriginCard),
    (status = FORBIDDEN, description = "The member is not the operator."),
))]
async fn read_origin_card(TokenHolder { app, member }: TokenHolder) -> ApiResult<Json<OriginCard>> {
    Ok(Json(public::origin(&app, &member).await?))
}

/// Make one public card the origin's own, or none.
///
/// For the operator.
#[utoipa::path(put, path = "/origin-card", responses((status = OK, body = OriginCard)))]
async fn set_origin_card(
    TokenHolder { app, member }: TokenHolder,
    Json(origin): Json<OriginCard>,
) -> ApiResult<Json<OriginCard>> {
    Ok(Json(public::set_origin(&app, &member, origin).await?))
}
