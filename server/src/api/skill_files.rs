use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use domain::catalog::{skill_files, skill_files::Download};
use types::{
    Page, SkillId,
    skill_files::{ImportOptions, Imported, ReferenceFile},
};
use utoipa_axum::routes;

use super::{ApiResult, Json, Path, Query, Routes, TokenHolder, extract::Files};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(import_skills))
        .routes(routes!(export_skills))
        .routes(routes!(export_skill))
        .routes(routes!(list_skill_files))
}

/// Only describes the form.
#[derive(utoipa::ToSchema)]
#[expect(dead_code)]
pub(super) struct ImportForm {
    /// Each part's file name is the file's path. Repeat the part for more files.
    #[schema(format = Binary)]
    file: String,
}

/// Import skills or documents.
///
/// The body is a SKILL.md, a zip, or a form of files under their paths, of up to 256 MiB. Without a SKILL.md, the
/// Markdown, MDX, HTML, text, CSV, PDF and Word files become the documents of one skill. A skill that the team already
/// has is replaced, and `changes` says which.
#[utoipa::path(
    post,
    path = "/skills/import",
    params(ImportOptions),
    request_body(content(
        (String = "text/markdown", example = "---\nname: hours\ndescription: When we are open.\n---\nNine to five."),
        ("application/zip"),
        (ImportForm = "multipart/form-data"),
    )),
    responses((status = OK, body = Imported)),
)]
async fn import_skills(
    TokenHolder { app, member }: TokenHolder,
    Query(options): Query<ImportOptions>,
    Files(upload): Files,
) -> ApiResult<Json<Imported>> {
    Ok(Json(skill_files::import(&app, &member, upload, options).await?))
}

/// Export every skill as one zip.
#[utoipa::path(get, path = "/skills/export", responses((status = OK, content(("application/zip")))))]
async fn export_skills(TokenHolder { app, member }: TokenHolder) -> ApiResult<Response> {
    Ok(attachment(skill_files::export_all(&app, &member).await?))
}

/// Export a skill.
///
/// Its SKILL.md, or a zip of its folder if it has reference files.
#[utoipa::path(get, path = "/skills/{id}/export", responses(
    (status = OK, content((String = "text/markdown"), ("application/zip"))),
))]
async fn export_skill(TokenHolder { app, member }: TokenHolder, Path(id): Path<SkillId>) -> ApiResult<Response> {
    Ok(attachment(skill_files::export(&app, &member, id).await?))
}

/// List a skill's reference files.
#[utoipa::path(get, path = "/skills/{id}/files", responses((status = OK, body = Page<ReferenceFile>)))]
async fn list_skill_files(
    TokenHolder { app, member }: TokenHolder,
    Path(id): Path<SkillId>,
) -> ApiResult<Json<Page<ReferenceFile>>> {
    Ok(Json(Page { items: skill_files::references(&app, &member, id).await?, next_cursor: None }))
}

fn attachment(Download { file_name, media_type, bytes }: Download) -> Response {
    let disposition = format!("attachment; filename=\"{file_name}\"");
    ([(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition)], bytes).into_response()
}
