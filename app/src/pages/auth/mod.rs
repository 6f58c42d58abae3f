//! The pages that belong to no team. Only their server functions, under `auth/`, are reached without a sign-in.

pub mod code;
pub mod join;
pub mod setup;
pub mod sign_in;
pub mod sign_on;
pub mod sign_out;

use domain::people::sessions;
use leptos::prelude::*;
use types::{
    Result,
    accounts::SHORTEST_PASSWORD,
    cabinet::{Address, EntryPage, TeamPage},
};

use crate::{
    href::{Href, href},
    query::Query,
    request::RequestContext,
    screen::PageResponse,
    ui::Input,
};

pub async fn start(RequestContext { app, session, .. }: RequestContext) -> Result<PageResponse> {
    Ok(PageResponse::Redirect(match sessions::start_member(&app, &session).await? {
        Some(member) => href(member.team(), TeamPage::Overview),
        None => EntryPage::SignIn.into(),
    }))
}

pub fn password_rule() -> String {
    format!("At least {SHORTEST_PASSWORD} characters.")
}

/// For a form that asks for the password once more.
#[component]
pub fn PasswordField() -> impl IntoView {
    view! { <Input label="Your password" name="password" kind="password" autocomplete="current-password" /> }
}

/// Anyone can put `next` in a link, so it is followed only if it names a page of a team.
fn destination(next: &str) -> Href {
    let (path, query) = next.split_once('?').unwrap_or((next, ""));
    match Address::parse(path) {
        Some(Address::Team(team, page)) if page.is_html() => href(team, page).with_query(Query::parse(query)),
        Some(Address::Team(team, _)) => href(team, TeamPage::Overview),
        _ => EntryPage::Start.into(),
    }
}
