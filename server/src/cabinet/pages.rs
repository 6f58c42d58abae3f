//! Finds the page that an address names, checks the sign-in and the team, and renders the result.

use app::{
    document,
    frame::Sidebar,
    href::{Href, href},
    pages::{show_entry_page, show_team_page},
    request::RequestContext,
    screen::{PageResponse, Screen},
};
use axum::{
    Router,
    extract::{Request, State},
    http::{StatusCode, header, request::Parts},
    response::{Html, IntoResponse, Redirect, Response},
    routing::get,
};
use domain::{
    App, Error, Result,
    people::{teams, versions},
};
use leptos::nonce::Nonce;
use types::cabinet::{Address, EntryPage};

use super::{assets, request_context::request_context, status_of};
use crate::http::{Problem, download, members};

/// Each page has a route of its own, because the log and the metrics name a request by its route's pattern.
pub fn routes() -> Router<App> {
    let patterns = Address::page_patterns().chain([Address::unknown_pattern()]);
    patterns.fold(Router::new(), |router, pattern| router.route(&pattern, get(show)))
}

async fn show(State(app): State<App>, request: Request) -> Result<Response, Problem> {
    let (request, _) = request.into_parts();
    let context = request_context(app, &request)?;
    let mut sidebar = None;
    let (status, screen) = match respond(&request, &context, &mut sidebar).await {
        Ok(PageResponse::Screen(screen)) => (StatusCode::OK, screen),
        Ok(PageResponse::Redirect(to)) => return Ok(Redirect::to(&to.to_string()).into_response()),
        Ok(PageResponse::File { name, media_type, pieces }) => return Ok(download(media_type, &name, pieces)),
        Ok(PageResponse::EventStream(response)) => return Ok(response),
        Err(error) => (status_of(&error), Screen::error(error)),
    };

    let (nonce, assets) = (Nonce::new(), assets::addresses());
    // cargo-leptos tells the page of a rebuild through a socket on another port.
    let sockets = if assets.reload.is_some() { " ws:" } else { "" };
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}' 'strict-dynamic' 'wasm-unsafe-eval'; style-src 'self'; \
         img-src 'self' data:; connect-src 'self'{sockets}; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    let html = document::html(screen, &context, sidebar, assets, nonce);
    Ok((status, [(header::CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response())
}

/// Fills in `sidebar` as soon as the team is known, so that an error page has it too.
async fn respond(head: &Parts, context: &RequestContext, sidebar: &mut Option<Sidebar>) -> Result<PageResponse> {
    let path = head.uri.path();
    let no_page = || Error::not_found("page");
    let page = match Address::parse(path) {
        Some(Address::Entry(page)) => return show_entry_page(page, context.clone()).await,
        Some(Address::Team(_, page)) => Some(page),
        _ => None,
    };
    let team = Address::team_in(path).ok_or_else(no_page)?;
    let Some(request) = context.in_team(team).await? else {
        let next = href(team, page.ok_or_else(no_page)?).with_query(context.query.clone());
        return Ok(PageResponse::Redirect(Href::from(EntryPage::SignIn).with("next", next)));
    };
    members::admit(&request.app, &head.extensions, &request.member).await?;
    let generation = versions::generation(&request.app).await?;
    *sidebar = Some(Sidebar { me: teams::me(&request.app, &request.member).await?, page, generation });
    show_team_page(page.ok_or_else(no_page)?, request).await
}
