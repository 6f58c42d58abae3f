//! The script for the owner's pages, and the frame that it opens.

use axum::{
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{Html, IntoResponse, Response},
};
use domain::{App, publishing::access::Website, tasks::visitor::MAX_CHARACTERS};

use super::refusal::{self, Refusal};
use crate::http::Problem;

const EMBED_SCRIPT: &str = include_str!("browser/embed.js");
const NO_CHOSEN_COLOR: &str = r#"CHOSEN_COLOR = """#;

pub async fn embed_script(
    State(app): State<App>,
    Path(agent): Path<String>,
    request: HeaderMap,
) -> Result<Response, Refusal> {
    let website = Website::check(&app, agent.parse().ok()).await?;
    // A page that names no origin gets the button. Its frame is held to the origins all the same.
    let origin = request.get(header::ORIGIN).cloned();
    if origin.as_ref().is_some_and(|origin| website.origins().iter().all(|allowed| origin != allowed)) {
        let why = "This site is not among the origins on the agent's Channels tab.";
        return Err(Problem::new(StatusCode::FORBIDDEN, why).into());
    }
    let headers = [
        ("content-type", "text/javascript; charset=utf-8"),
        ("cache-control", "private, max-age=60"),
        ("cross-origin-resource-policy", "cross-origin"),
        ("vary", "origin"),
    ];
    let color = format!(r#"CHOSEN_COLOR = "{}""#, website.color().unwrap_or_default());
    let allowed = origin.map(|origin| [(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)]);
    Ok((headers, allowed, EMBED_SCRIPT.replacen(NO_CHOSEN_COLOR, &color, 1)).into_response())
}

pub async fn frame(State(app): State<App>, Path(agent): Path<String>) -> Response {
    let website = match Website::check(&app, agent.parse().ok()).await {
        Ok(website) => website,
        Err(refused) => {
            let status =
                StatusCode::from_u16(refusal::error_of(refused).kind.status()).unwrap_or(StatusCode::NOT_FOUND);
            let page = format!(include_str!("browser/unavailable.html"), text = refusal::NOT_AVAILABLE);
            return (status, Html(page)).into_response();
        }
    };
    let nonce = format!("{:032x}", rand::random::<u128>());
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; connect-src 'self'; img-src data:; \
         base-uri 'none'; form-action 'none'; frame-ancestors {}",
        website.origins().join(" ")
    );
    let page = format!(
        include_str!("browser/frame.html"),
        name = safe_html::from_text(website.name()),
        description = safe_html::from_text(website.description()),
        color = website.color().unwrap_or_default(),
        most_characters = MAX_CHARACTERS,
        nonce = nonce,
        style = include_str!("browser/chat.css"),
        script = include_str!("browser/chat.js"),
    );
    ([(header::CONTENT_SECURITY_POLICY, policy)], Html(page)).into_response()
}
