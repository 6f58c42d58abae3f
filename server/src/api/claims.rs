//! Keeps a member's claim on memory from the check of the token until the reply has been sent.

use std::sync::{Arc, OnceLock};

use axum::{
    body::{Body, HttpBody, to_bytes},
    extract::Request,
    http::{Extensions, Method},
    middleware::Next,
    response::Response,
};
use domain::{Claim, Error};

use super::ApiResult;

/// No more than the connection's own buffer holds.
const SMALL_REPLY: u64 = 64 << 10;

#[derive(Clone, Default)]
struct Slot(Arc<OnceLock<Claim>>);

pub fn keep(request: &Extensions, claim: Claim) {
    request.get::<Slot>().into_iter().for_each(|slot| drop(slot.0.set(claim.clone())));
}

pub fn kept(request: &Extensions) -> domain::Result<Claim> {
    request
        .get::<Slot>()
        .and_then(|slot| slot.0.get().cloned())
        .ok_or_else(|| Error::internal("a body is read before its token"))
}

/// A large reply to a GET is dropped if there is no room for it, since the caller can ask again.
pub async fn hold(mut request: Request, next: Next) -> ApiResult<Response> {
    let (slot, is_read) = (Slot::default(), request.method() == Method::GET);
    request.extensions_mut().insert(slot.clone());
    let (head, body) = next.run(request).await.into_parts();
    let (Some(claim), Some(SMALL_REPLY..)) = (slot.0.get().filter(|_| is_read), body.size_hint().exact()) else {
        return Ok(Response::from_parts(head, body));
    };
    let bytes = to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
    claim.add_at_once(bytes.len())?;
    Ok(Response::from_parts(head, Body::from(claim.kept_by(bytes))))
}
