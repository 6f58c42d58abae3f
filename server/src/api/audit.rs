use domain::people::audit;
use types::{
    Page, PageQuery,
    audit::{AuditFilter, AuditLine},
};
use utoipa_axum::routes;

use super::{ApiResult, Json, Query, Routes, TokenHolder};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_audit))
}

/// List the audit, newest first.
#[utoipa::path(get, path = "/audit", params(AuditFilter, PageQuery), responses((status = OK, body = Page<AuditLine>)))]
async fn list_audit(
    TokenHolder { app, member }: TokenHolder,
    Query(filter): Query<AuditFilter>,
    Query(page): Query<PageQuery>,
) -> ApiResult<Json<Page<AuditLine>>> {
    Ok(Json(audit::list(&app, &member, &filter, &page).await?))
}
