//! Skills to and from files.

use axum::{body::Bytes, http::Method};
use domain::catalog::{skill_files, skill_files::Download};
use futures::stream;
use leptos::{
    prelude::*,
    server_fn::{
        ContentType, ServerFn,
        codec::{Encoding, FromReq, IntoReq},
        request::{ClientReq, Req},
    },
};
use types::{Error, Result, SkillId, skill_files::Imported};

use crate::{action::*, page_update::PageUpdate, request::MemberRequest, screen::PageResponse, ui::*};

pub const REPORT_SLOT: &str = "import-report";

#[component]
pub fn ImportDialog() -> impl IntoView {
    view! {
        <FormDialog
            button="Import"
            look=Look::Plain
            title="Import skills"
            action=ImportSkills::PATH
            submit="Import skills"
        >
            <Input
                label="File"
                name="file"
                kind="file"
                accept=".md,.zip,.skill"
                hint="A SKILL.md, or a zip of skill folders. A skill that is already here is updated. Nothing in a \
                skill is ever run."
            />
        </FormDialog>
    }
}

/// The body of the request is the file itself.
pub struct WholeFile;

impl ContentType for WholeFile {
    const CONTENT_TYPE: &'static str = "application/octet-stream";
}

impl Encoding for WholeFile {
    const METHOD: Method = Method::POST;
}

impl<R: ClientReq<ActionError>> IntoReq<WholeFile, R, ActionError> for ImportSkills {
    fn into_req(self, path: &str, accepts: &str) -> Result<R, ActionError> {
        R::try_new_post_bytes(path, WholeFile::CONTENT_TYPE, accepts, self.file)
    }
}

impl<R: Req<ActionError> + Send + 'static> FromReq<WholeFile, R, ActionError> for ImportSkills {
    async fn from_req(request: R) -> Result<Self, ActionError> {
        Ok(Self { file: request.try_into_bytes().await? })
    }
}

#[server(prefix = "", endpoint = "skills/import", input = WholeFile, input_derive = (Clone,))]
async fn import_skills(file: Bytes) -> ActionResult {
    let MemberRequest { app, member, .. } = member_request()?;
    if file.is_empty() {
        Err(Error::invalid("file", "Choose a file that is not empty."))?;
    }
    let Imported { items, warnings } = skill_files::import(&app, &member, file).await?;
    let headline = format!("Imported {}", words::count(items.len() as i64, "skill"));
    Ok(PageUpdate::default().inserting(REPORT_SLOT, || {
        let tone = if warnings.is_empty() { Tone::Good } else { Tone::Warn };
        view! {
            <Notice tone>
                <strong>{headline}</strong>
                {bullets(warnings)}
            </Notice>
        }
    }))
}

pub async fn export_one(request: MemberRequest, id: SkillId) -> Result<PageResponse> {
    skill_files::export(&request.app, &request.member, id).await.map(download)
}

pub async fn export_all(request: MemberRequest) -> Result<PageResponse> {
    skill_files::export_all(&request.app, &request.member).await.map(download)
}

fn download(file: Download) -> PageResponse {
    PageResponse::file(file.file_name, file.media_type, stream::iter([Ok(file.bytes.into())]))
}
