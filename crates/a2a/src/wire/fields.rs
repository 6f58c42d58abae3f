//! Reading `params`, with refusals that name the field.

use serde::de::DeserializeOwned;

use super::{
    error::{RpcError, abridged},
    limits::MAX_ID_BYTES,
};

/// Tracking the path costs time, so it is done only on a second reading, after the first has failed.
pub(super) fn read<T: DeserializeOwned>(json: &str) -> Result<T, RpcError> {
    if !json.starts_with('{') {
        return Err(RpcError::invalid_params("params must be an object."));
    }
    serde_json::from_str(json).or_else(|_| {
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json)).map_err(|error| {
            let cause = error.inner().to_string();
            // The line and column count from the start of `params`, which would mislead.
            let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
            let field = format!("params.{}", error.path());
            RpcError::invalid_params(format!("{}: {}.", abridged(field.trim_end_matches('.')), abridged(cause)))
        })
    })
}

pub(super) const HOLDS_NUL: &str = "must not contain a NUL character (U+0000)";

pub(super) fn check_id(field: &str, id: Option<&str>) -> Result<(), RpcError> {
    match id {
        Some(id) if id.len() > MAX_ID_BYTES => Err(invalid(field, &format!("is longer than {MAX_ID_BYTES} bytes"))),
        Some(id) if id.contains('\0') => Err(invalid(field, HOLDS_NUL)),
        _ => Ok(()),
    }
}

pub(super) fn invalid(field: &str, complaint: &str) -> RpcError {
    RpcError::invalid_params(format!("params.{field} {complaint}."))
}
