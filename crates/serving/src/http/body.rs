//! Reading a request's body within a limit, and within its sender's share of memory.

use std::fmt;

use axum::{BoxError, body::Body, http::StatusCode};
use bytes::Bytes;
use domain::{App, Claim};
use http_body::Body as _;
use http_body_util::BodyExt;
use types::Error;

/// For the management API and the cabinet: room for the longest skill, or a zip of skills.
pub const MANAGEMENT_BODY_LIMIT: usize = 32 << 20;

pub enum BodyError {
    TooLarge { limit: usize },
    NoRoom(Error),
    Broken(BoxError),
}

/// A body that announces its length is refused, or claimed in full, before any of it is read. Without a `claim`, the
/// `limit` must be small.
pub async fn read_body(mut body: Body, limit: usize, claim: Option<&Claim>) -> Result<Bytes, BodyError> {
    let mut claimed = 0;
    let mut make_room = async |bytes: usize| {
        if bytes > limit {
            return Err(BodyError::TooLarge { limit });
        }
        if let Some(claim) = claim.filter(|_| bytes > claimed) {
            claim.add(bytes - claimed).await.map_err(BodyError::NoRoom)?;
            claimed = bytes;
        }
        Ok(())
    };
    let announced = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    make_room(announced).await?;
    let mut whole = Vec::new();
    while let Some(frame) = body.frame().await {
        let Ok(chunk) = frame.map_err(|cause| BodyError::Broken(cause.into()))?.into_data() else { continue };
        if whole.is_empty() && chunk.len() == announced && body.is_end_stream() {
            return Ok(chunk);
        }
        make_room(whole.len() + chunk.len()).await?;
        whole.reserve(announced.saturating_sub(whole.len()));
        whole.extend_from_slice(&chunk);
    }
    Ok(whole.into())
}

/// A member's small change, such as a revocation, is taken even when the disk is nearly full.
pub async fn read_members_body(app: &App, body: Body, limit: usize, claim: &Claim) -> Result<Bytes, BodyError> {
    let body = read_body(body, limit, Some(claim)).await?;
    app.require_disk_room_if_large(body.len()).map_err(BodyError::NoRoom)?;
    Ok(body)
}

impl BodyError {
    pub fn status(&self) -> StatusCode {
        match self {
            Self::TooLarge { .. } => StatusCode::PAYLOAD_TOO_LARGE,
            Self::NoRoom(error) => StatusCode::from_u16(error.kind.status()).unwrap_or(StatusCode::SERVICE_UNAVAILABLE),
            Self::Broken(_) => StatusCode::BAD_REQUEST,
        }
    }
}

impl fmt::Display for BodyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge { limit: limit @ 0x10_0000.. } => write!(f, "The body is over {} MiB.", limit >> 20),
            Self::TooLarge { limit } => write!(f, "The body is over {} KiB.", limit >> 10),
            Self::NoRoom(error) => error.fmt(f),
            Self::Broken(cause) => write!(f, "The body did not arrive: {cause}."),
        }
    }
}
