//! The card beneath the endpoint, the origin's own card, and the public keys.

use axum::{
    extract::{Request, State},
    http::{HeaderValue, header, request::Parts},
    response::{IntoResponse, Response},
};
use domain::{
    App, Result,
    publishing::{
        access::{DoorRefusal, PublicAddress, PublicReader},
        cards,
    },
};
use types::{AgentId, channels::Channel};

use super::{card_request, reply};
use crate::door;

pub async fn of_endpoint(State(app): State<App>, request: Request) -> Response {
    let (request, _) = request.into_parts();
    let id = request.uri.path().strip_prefix(door::PATH).and_then(|tail| tail.split('/').next());
    let agent = id.and_then(|id| id.parse().ok()).unwrap_or(AgentId::NIL);
    read(&app, &request, agent).await.unwrap_or_else(reply::failure)
}

pub async fn of_origin(State(app): State<App>, request: Request) -> Response {
    let (request, _) = request.into_parts();
    let answer = async {
        match PublicReader::check(&app, PublicAddress::Origin).await? {
            Some(reader) if door::presented_key(&request.headers).is_none() => Ok(to_anyone(&app, &request, &reader)),
            Some(reader) => read(&app, &request, reader.agent()).await,
            None => Ok(reply::refusal()),
        }
    };
    answer.await.unwrap_or_else(reply::failure)
}

/// A key is judged as at the door. A public card needs none, so there one that fails is no obstacle either.
async fn read(app: &App, request: &Parts, agent: AgentId) -> Result<Response> {
    let key = door::presented_key(&request.headers);
    let mut refusal: fn() -> Response = reply::needs_key;
    if key.is_some() {
        match door::check_partner(app, Channel::A2a, request, Some(agent)).await {
            Ok(partner) => {
                let card = cards::read_by_partner(app, &partner, &card_request(request));
                return Ok(reply::card(card, &request.headers, reply::PRIVATE));
            }
            Err(DoorRefusal::Key) => {}
            Err(DoorRefusal::Agent) => refusal = reply::refusal,
            Err(DoorRefusal::Failed(error)) => return Err(error),
        }
    }
    Ok(match PublicReader::check(app, PublicAddress::Endpoint(agent)).await? {
        Some(reader) if key.is_none() => to_anyone(app, request, &reader),
        Some(reader) => {
            reply::card(cards::read_public(app, &reader, &card_request(request)), &request.headers, reply::PRIVATE)
        }
        None => refusal(),
    })
}

fn to_anyone(app: &App, request: &Parts, reader: &PublicReader) -> Response {
    reply::public_card(cards::read_public(app, reader, &card_request(request)), &request.headers)
}

/// No cache may reuse it unasked: a withdrawn key has to vanish at once.
pub async fn jwks(State(app): State<App>) -> Response {
    match cards::jwks(&app).await {
        Ok(keys) => {
            let keys = ([(header::CONTENT_TYPE, "application/json")], keys.to_string());
            reply::for_any_origin(keys.into_response(), HeaderValue::from_static("no-cache"))
        }
        Err(error) => reply::failure(error),
    }
}
