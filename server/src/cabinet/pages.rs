use app::{
    document,
    pages::Page,
    query::Query,
    screen::{Answer, Screen},
    visit::Arrival,
};
use axum::{
    Router,
    extract::{Request, State},
    http::{StatusCode, Uri, header},
    response::{Html, IntoResponse, Redirect, Response},
    routing::get,
};
use domain::{App, Error, Result, people::teams};
use leptos::nonce::Nonce;
use types::team::Me;

use super::{
    arrival::{arrive, recognise},
    assets, status_of,
};
use crate::http::{Problem, download};

pub fn routes() -> Router<App> {
    let pages = app::pages::all().into_iter().map(|(pattern, page)| (pattern, Some(page)));
    pages.chain([("/cabinet/{*unknown}", None)]).fold(Router::new(), |router, (pattern, page)| {
        router.route(pattern, get(async |State(app), request| show(app, page, request).await))
    })
}

async fn show(app: App, page: Option<Page>, request: Request) -> Result<Response, Problem> {
    let (mut request, _) = request.into_parts();
    let mut arrival = arrive(app, &mut request).await?;
    let mut me = None;
    let (status, screen) = match answer(page, &request.uri, &mut arrival, &mut me).await {
        Ok(Answer::Other(response)) => return Ok(response),
        Ok(Answer::File { name, media_type, pieces }) => return Ok(download(media_type, &name, pieces)),
        Ok(Answer::Screen(screen)) => (StatusCode::OK, screen),
        Err(error) => (status_of(&error), Screen::refusal(error)),
    };

    let (nonce, assets) = (Nonce::new(), assets::addresses());
    // cargo-leptos tells the page of a rebuild through a socket on another port.
    let sockets = if assets.reload.is_some() { " ws:" } else { "" };
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}' 'strict-dynamic' 'wasm-unsafe-eval'; style-src 'self'; \
         img-src 'self' data:; connect-src 'self'{sockets}; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    let html = document::html(screen, &arrival, me, assets, nonce);
    Ok((status, [(header::CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response())
}

/// Fills in `me` as soon as it is known, so that a refusal too stands beside the sidebar.
async fn answer(page: Option<Page>, uri: &Uri, arrival: &mut Arrival, me: &mut Option<Me>) -> Result<Answer> {
    recognise(arrival).await?;
    if let Some(Page::ForAnyone(show)) = page {
        return show(arrival.clone()).await;
    }
    if let Some(member) = &arrival.member {
        *me = Some(teams::me(&arrival.app, member).await?);
    }
    match (page, arrival.visit()) {
        (Some(Page::ForMembers(show)), Some(visit)) => show(visit).await,
        (Some(_), _) => Ok(to_sign_in(uri).into()),
        (None, _) => Err(Error::not_found("page")),
    }
}

fn to_sign_in(from: &Uri) -> Response {
    let next = from.path_and_query().map(|next| next.as_str()).filter(|next| *next != "/cabinet");
    let query = next.map(|next| Query::default().with("next", Some(next))).unwrap_or_default();
    Redirect::to(&format!("/cabinet/sign-in{query}")).into_response()
}
