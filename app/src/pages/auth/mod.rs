//! The pages that belong to no team. Only their server functions, under `auth/`, are reached without a sign-in.

pub mod join;
pub mod setup;
pub mod sign_in;

use domain::people::sessions;
use types::{
    Result,
    accounts::SHORTEST_PASSWORD,
    cabinet::{EntryPage, TeamPage},
};

use crate::{href::href, request::RequestContext, screen::PageResponse};

pub async fn start(RequestContext { app, session, .. }: RequestContext) -> Result<PageResponse> {
    Ok(PageResponse::Redirect(match sessions::start_member(&app, &session).await? {
        Some(member) => href(member.team(), TeamPage::Overview),
        None => EntryPage::SignIn.into(),
    }))
}

pub fn password_rule() -> String {
    format!("At least {SHORTEST_PASSWORD} characters.")
}
