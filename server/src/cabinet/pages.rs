//! Finds the page that an address names, checks the sign-in and the team, and renders the result.

use std::pin::pin;

use app::{
    document,
    frame::Sidebar,
    href::{Href, href},
    pages::{show_entry_page, show_partner_page, show_team_page},
    request::RequestContext,
    screen::{PageResponse, Screen},
};
use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderValue, StatusCode, header, request::Parts},
    response::{Html, IntoResponse, Redirect, Response},
    routing::get,
};
use domain::{
    App, Error, ErrorKind, Result,
    people::{teams, versions},
};
use leptos::nonce::Nonce;
use types::cabinet::{Address, EntryPage, PartnerPage};

use super::{
    assets, cookies,
    request_context::{partner_request_of, request_context},
    status_of,
};
use crate::http::{Problem, download, keeping, members};

/// Each page has a route of its own, because the log and the metrics name a request by its route's pattern.
pub fn routes() -> Router<App> {
    let patterns = Address::page_patterns().chain([Address::unknown_pattern()]);
    let router = patterns.fold(Router::new(), |router, pattern| router.route(&pattern, get(show)));
    Address::partner_page_patterns().fold(router, |router, pattern| router.route(&pattern, get(show_to_partner)))
}

async fn show(State(app): State<App>, request: Request) -> Result<Response, Problem> {
    let (request, _) = request.into_parts();
    let context = request_context(app, &request)?;
    let mut sidebar = None;
    let page = respond(&request, &context, &mut sidebar).await;
    let mut response = render(page.map_err(|error| (status_of(&error), Screen::error(error))), &context, sidebar);
    cookies::write(&context, response.headers_mut());
    Ok(response)
}

async fn show_to_partner(State(app): State<App>, request: Request) -> Result<Response, Problem> {
    let (request, _) = request.into_parts();
    // The notice of a wrong host is for whoever runs the server.
    let context = RequestContext { wrong_host: None, ..request_context(app, &request)? };
    let show = |page: Result<PageResponse>| {
        let refusal = |error| (status_of(&error), Screen::error_leading_to(PartnerPage::Agents.into(), error));
        let mut response = render(page.map_err(refusal), &context, None);
        if Address::parse(request.uri.path()) == Some(Address::Partner(PartnerPage::Consent)) {
            // A platform opens this page in a popup, and its own last page there must still reach the opener.
            response.headers_mut().insert("cross-origin-opener-policy", HeaderValue::from_static("unsafe-none"));
        }
        response
    };
    let Some(Address::Partner(page)) = Address::parse(request.uri.path()) else {
        return Ok(show(Err(Error::not_found("page"))));
    };
    let signed_in = match partner_request_of(&context, &request).await {
        Ok(Some(signed_in)) => signed_in,
        Ok(None) => return Ok(show(show_partner_page(page, context.clone(), None).await)),
        Err(error) => return Ok(show(Err(error))),
    };
    let claim = signed_in.claim.clone();
    let page = claim.run(pin!(show_partner_page(page, context.clone(), Some(signed_in)))).await;
    Ok(keeping(claim.work_on(claim.bytes(), || show(page)).await, claim))
}

/// An error comes as its status and its screen.
fn render(
    page: Result<PageResponse, (StatusCode, Screen)>,
    context: &RequestContext,
    sidebar: Option<Sidebar>,
) -> Response {
    let (status, screen) = match page {
        Ok(PageResponse::Screen(screen)) => (StatusCode::OK, screen),
        Ok(PageResponse::Redirect(to)) => return Redirect::to(&to.to_string()).into_response(),
        Ok(PageResponse::File { name, media_type, pieces }) => return download(media_type, &name, pieces),
        Ok(PageResponse::EventStream(response)) => return response,
        Err(refusal) => refusal,
    };

    let (nonce, assets) = (Nonce::new(), assets::addresses());
    // cargo-leptos tells the page of a rebuild through a socket on another port.
    let sockets = if assets.reload.is_some() { " ws:" } else { "" };
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}' 'strict-dynamic' 'wasm-unsafe-eval'; style-src 'self'; \
         img-src 'self' data:; connect-src 'self'{sockets}; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    let html = document::html(screen, context, sidebar, assets, nonce);
    (status, [(header::CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response()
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
    let by_way_of = |entry: EntryPage| {
        let next = href(team, page.ok_or_else(no_page)?).with_query(context.query.clone());
        Ok(PageResponse::Redirect(Href::from(entry).with("next", next)))
    };
    let request = match context.in_team(team).await {
        Ok(Some(request)) => request,
        Ok(None) => return by_way_of(EntryPage::SignIn),
        Err(error) if error.kind == ErrorKind::Forbidden => return by_way_of(EntryPage::SignOn),
        Err(error) => return Err(error),
    };
    members::admit(&request.app, &head.extensions, &request.member).await?;
    let generation = versions::generation(&request.app).await?;
    *sidebar = Some(Sidebar { me: teams::me(&request.app, &request.member).await?, page, generation });
    let page = page.ok_or_else(no_page)?;
    if !page.is_for_viewers() {
        request.member.require_more_than_viewer()?;
    }
    show_team_page(page, request).await
}
