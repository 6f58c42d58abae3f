//! Gives a member's request its turn and its claim on memory, from the check of who it is until its reply has been sent.

use std::sync::{Arc, OnceLock};

use axum::{
    body::{Body, HttpBody, to_bytes},
    extract::Request,
    http::Extensions,
    middleware::Next,
    response::Response,
};
use domain::{App, Claim, Error, Result, SMALL_BYTES, people::Member};
use tokio_util::sync::CancellationToken;

use super::Problem;

#[derive(Default)]
struct Slot {
    claim: OnceLock<Claim>,
    is_answered: CancellationToken,
}

/// Waits for the request's turn. Call it as soon as the member is known.
pub async fn admit(app: &App, request: &Extensions, member: &Member) -> Result<Claim> {
    let slot = slot(request)?;
    let claim = member.admit_request(app, slot.is_answered.clone().cancelled_owned()).await?;
    Ok(slot.claim.get_or_init(|| claim).clone())
}

/// That of [`admit`].
pub fn claim(request: &Extensions) -> Result<Claim> {
    slot(request)?.claim.get().cloned().ok_or_else(|| Error::internal("a body is read before its sender is known"))
}

fn slot(request: &Extensions) -> Result<&Arc<Slot>> {
    request.get().ok_or_else(|| Error::internal("the layer for members' requests is missing"))
}

/// The middleware. A reply is counted only once it has been made, and then holds back the member's next requests.
pub async fn count_reply(mut request: Request, next: Next) -> Result<Response, Problem> {
    let slot = Arc::new(Slot::default());
    let _ends_the_turn = slot.is_answered.drop_guard_ref();
    request.extensions_mut().insert(slot.clone());
    let (head, body) = next.run(request).await.into_parts();
    let is_large = body.size_hint().exact().is_some_and(|bytes| bytes > SMALL_BYTES as u64);
    let Some(claim) = slot.claim.get().filter(|_| is_large) else { return Ok(Response::from_parts(head, body)) };
    let bytes = to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
    claim.add_anyway(bytes.len());
    Ok(Response::from_parts(head, Body::from(claim.kept_by(bytes))))
}
