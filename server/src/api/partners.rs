use axum::response::NoContent;
use domain::publishing::partners;
use types::{
    Page, PageQuery, PartnerId,
    partners::{
        CreatedPartner, InvitedPartner, IssuedKey, NewPartner, NewPartnerInvitation, Partner, PartnerFilter,
        PartnerPatch, Rotation,
    },
};
use utoipa_axum::routes;

use super::{ApiResult, Created, Json, Path, Query, Routes, TokenHolder};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_partners, create_partner))
        .routes(routes!(read_partner, update_partner, revoke_partner))
        .routes(routes!(rotate_key))
        .routes(routes!(invite_partner, withdraw_invitation))
}

/// List partners.
#[utoipa::path(get, path = "/partners", params(PartnerFilter, PageQuery), responses((status = OK, body = Page<Partner>)))]
async fn list_partners(
    TokenHolder { app, member }: TokenHolder,
    Query(filter): Query<PartnerFilter>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<Partner>>> {
    Ok(Json(partners::list(&app, &member, &filter, &page).await?))
}

/// Create a partner and issue its key, or an invitation to fetch it.
#[utoipa::path(post, path = "/partners", responses((status = CREATED, body = CreatedPartner)))]
async fn create_partner(
    TokenHolder { app, member }: TokenHolder,
    Json(new): Json<NewPartner>,
) -> ApiResult<Created<CreatedPartner>> {
    Ok(Created(partners::create(&app, &member, new).await?))
}

/// Read a partner.
#[utoipa::path(get, path = "/partners/{id}", responses((status = OK, body = Partner)))]
async fn read_partner(TokenHolder { app, member }: TokenHolder, Path(id): Path<PartnerId>) -> ApiResult<Json<Partner>> {
    Ok(Json(partners::read(&app, &member, id).await?))
}

/// Change, pause or resume a partner.
#[utoipa::path(patch, path = "/partners/{id}", responses(
    (status = OK, body = Partner),
    (status = CONFLICT, description = "The partner is revoked."),
))]
async fn update_partner(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<PartnerId>,
    Json(patch): Json<PartnerPatch>,
) -> ApiResult<Json<Partner>> {
    Ok(Json(partners::update(&app, &member, id, patch).await?))
}

/// Revoke a partner's key for good.
///
/// Its running streams end. Its conversations and spend stay on record.
#[utoipa::path(delete, path = "/partners/{id}", responses((status = NO_CONTENT)))]
async fn revoke_partner(TokenHolder { app, member }: TokenHolder, Path(id): Path<PartnerId>) -> ApiResult<NoContent> {
    partners::revoke(&app, &member, id).await?;
    Ok(NoContent)
}

/// Rotate a partner's key.
///
/// The secret half is replaced and the public half stays, so the partner keeps its conversations and spend. A key from
/// an earlier rotation that was still in its overlap ends at once, unless `keep_earlier` is set. An open
/// invitation is withdrawn.
#[utoipa::path(post, path = "/partners/{id}/rotate", responses(
    (status = OK, body = IssuedKey),
    (status = CONFLICT, description = "The partner is revoked."),
))]
async fn rotate_key(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<PartnerId>,
    Json(rotation): Json<Rotation>,
) -> ApiResult<Json<IssuedKey>> {
    Ok(Json(partners::rotate(&app, &member, id, rotation).await?))
}

/// Invite a partner to fetch a new key.
///
/// The link works once, and replaces any earlier one. The key is made when the partner uses it, so the team never sees
/// that key. The present key works until then.
#[utoipa::path(post, path = "/partners/{id}/invitation", responses(
    (status = CREATED, body = InvitedPartner),
    (status = CONFLICT, description = "The partner is revoked."),
))]
async fn invite_partner(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<PartnerId>,
    Json(new): Json<NewPartnerInvitation>,
) -> ApiResult<Created<InvitedPartner>> {
    Ok(Created(partners::invitations::issue(&app, &member, id, new).await?))
}

/// Withdraw a partner's open invitation.
#[utoipa::path(delete, path = "/partners/{id}/invitation", responses((status = NO_CONTENT)))]
async fn withdraw_invitation(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<PartnerId>,
) -> ApiResult<NoContent> {
    partners::invitations::withdraw(&app, &member, id).await?;
    Ok(NoContent)
}
