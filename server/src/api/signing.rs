use axum::response::NoContent;
use domain::publishing::{signing, signing::KeyAdmin};
use types::{
    Page, PageQuery,
    signing::{SigningKey, SigningRotation},
};
use utoipa_axum::routes;

use super::{ApiResult, Created, Json, Path, Query, Routes, TokenHolder};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_signing_keys, rotate_signing_key)).routes(routes!(withdraw_signing_key))
}

/// List the keys that sign cards, or once did.
#[utoipa::path(get, path = "/signing-keys", params(PageQuery), responses((status = OK, body = Page<SigningKey>)))]
async fn list_signing_keys(
    TokenHolder { app, member }: TokenHolder,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<SigningKey>>> {
    Ok(Json(signing::keys(&app, &member, &page).await?))
}

/// Rotate to a new signing key.
///
/// For the operator. The key before it signs too until the overlap ends. Every card's ETag moves, and no `version`.
#[utoipa::path(post, path = "/signing-keys", responses(
    (status = CREATED, body = SigningKey),
    (status = CONFLICT, description = "Four keys are signing already."),
))]
async fn rotate_signing_key(
    TokenHolder { app, member }: TokenHolder,
    Json(rotation): Json<SigningRotation>,
) -> ApiResult<Created<SigningKey>> {
    Ok(Created(signing::rotate(KeyAdmin::operator(&app, &member)?, rotation).await?))
}

/// Withdraw a signing key at once.
///
/// For the operator. If it is the current key, a new one takes its place.
#[utoipa::path(delete, path = "/signing-keys/{fingerprint}", responses((status = NO_CONTENT)))]
async fn withdraw_signing_key(
    TokenHolder { app, member }: TokenHolder,
    Path(fingerprint): Path<String>,
) -> ApiResult<NoContent> {
    signing::withdraw(KeyAdmin::operator(&app, &member)?, &fingerprint).await?;
    Ok(NoContent)
}
