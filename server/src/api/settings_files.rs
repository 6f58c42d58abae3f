use domain::publishing::settings_files;
use types::settings_files::{ApplyOptions, SettingsFiles, SettingsPlan};
use utoipa_axum::routes;

use super::{ApiResult, Json, Query, Routes, TokenHolder, extract::Folder, skill_files::ImportForm};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(export_settings)).routes(routes!(apply_settings))
}

/// Export the team's settings.
///
/// The files of its agents, skills and partners, with no secret and no id.
#[utoipa::path(get, path = "/settings/export", responses((status = OK, body = SettingsFiles)))]
async fn export_settings(TokenHolder { app, member }: TokenHolder) -> ApiResult<Json<SettingsFiles>> {
    Ok(Json(settings_files::export(&app, &member).await?))
}

/// Make the team's settings match some files.
///
/// All changes are made, or none. A plan that is breaking is a 409 without `allow_breaking`. A new partner has no key.
/// A zip or a form may be up to 256 MiB.
#[utoipa::path(
    post,
    path = "/settings/apply",
    params(ApplyOptions),
    request_body(content(
        (SettingsFiles = "application/json"),
        ("application/zip"),
        (ImportForm = "multipart/form-data"),
    )),
    responses((status = OK, body = SettingsPlan)),
)]
async fn apply_settings(
    TokenHolder { app, member }: TokenHolder,
    Query(options): Query<ApplyOptions>,
    Folder(upload): Folder,
) -> ApiResult<Json<SettingsPlan>> {
    Ok(Json(settings_files::apply(&app, &member, upload, options).await?))
}
