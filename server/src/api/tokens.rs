use axum::response::NoContent;
use domain::people::tokens;
use types::{
    Page, PageQuery, TokenId,
    tokens::{IssuedToken, NewToken, Token},
};
use utoipa_axum::routes;

use super::{ApiResult, Created, Json, Path, Query, Routes, TokenHolder};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_tokens, issue_token)).routes(routes!(revoke_token))
}

/// List tokens.
///
/// An admin sees every token of the team, and a member their own.
#[utoipa::path(get, path = "/tokens", params(PageQuery), responses((status = OK, body = Page<Token>)))]
async fn list_tokens(
    TokenHolder { app, member }: TokenHolder,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<Token>>> {
    Ok(Json(tokens::list(&app, &member, &page).await?))
}

/// Issue a token that acts as you.
#[utoipa::path(post, path = "/tokens", responses((status = CREATED, body = IssuedToken)))]
async fn issue_token(
    TokenHolder { app, member }: TokenHolder,
    Json(new): Json<NewToken>,
) -> ApiResult<Created<IssuedToken>> {
    Ok(Created(tokens::issue(&app, &member, new).await?))
}

/// Revoke a token.
#[utoipa::path(delete, path = "/tokens/{id}", responses((status = NO_CONTENT)))]
async fn revoke_token(TokenHolder { app, member }: TokenHolder, Path(id): Path<TokenId>) -> ApiResult<NoContent> {
    tokens::revoke(&app, &member, id).await?;
    Ok(NoContent)
}
