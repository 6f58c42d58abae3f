//! HTTP+JSON: a path for each method, replies without an envelope, and errors by status.

use a2a::{
    Revision,
    wire::{Method, RpcError},
};
use http::{StatusCode, header::CONTENT_TYPE};
use reqwest::RequestBuilder;
use serde_json::Value;

use super::{Route, proto_json};

/// `params` are those of the JSON-RPC method, without the tenant.
pub(super) fn request(http: &reqwest::Client, route: &Route, method: Method, mut params: Value) -> RequestBuilder {
    let id = params["id"].as_str().unwrap_or_default();
    let path = match method {
        Method::Send => vec!["message:send".to_owned()],
        Method::Stream => vec!["message:stream".to_owned()],
        Method::Get => vec!["tasks".to_owned(), id.to_owned()],
        Method::Cancel => vec!["tasks".to_owned(), format!("{id}:cancel")],
        Method::List => vec!["tasks".to_owned()],
        Method::Subscribe | Method::PushConfig | Method::ExtendedCard => unreachable!("the client has no such call"),
    };
    let prefix = match route.revision {
        Revision::V03 => Some("v1"),
        Revision::V10 => route.tenant.as_deref(),
    };
    let mut url = route.url.clone();
    url.path_segments_mut().expect("an http address has a path").pop_if_empty().extend(prefix).extend(path);

    match method {
        Method::Get => http.get(url),
        Method::List => {
            for (name, value) in params.as_object().into_iter().flatten() {
                let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                url.query_pairs_mut().append_pair(name, &value);
            }
            http.get(url)
        }
        _ => {
            if route.revision == Revision::V03 && method != Method::Cancel {
                proto_json::write_message(&mut params["message"]);
            }
            let body = if method == Method::Cancel { "{}".to_owned() } else { params.to_string() };
            http.post(url).header(CONTENT_TYPE, "application/json").body(body)
        }
    }
}

/// The error that a body holds, with the code that JSON-RPC has for it. One without such a code is an internal error.
///
/// 1.0 names a reason. 0.3 prescribes nothing: some SDKs give JSON-RPC's code, and Python's only a status.
pub(super) fn error(status: StatusCode, body: &Value) -> Option<RpcError> {
    let error = body.get("error").or_else(|| (!status.is_success()).then_some(body))?;
    let message = error["message"].as_str()?;
    let details = error["details"].as_array().into_iter().flatten();
    let by_reason = details.filter_map(|detail| detail["reason"].as_str()).find_map(code_of_reason);
    let given = || error["code"].as_i64().and_then(|code| i32::try_from(code).ok()).filter(|code| *code < 0);
    let code = by_reason.or_else(given).unwrap_or_else(|| match status.as_u16() {
        // A gateway's 404 for an unknown path has a message too.
        404 if message.to_lowercase().contains("task") => RpcError::TASK_NOT_FOUND,
        409 => RpcError::TASK_NOT_CANCELABLE,
        415 => RpcError::CONTENT_TYPE_NOT_SUPPORTED,
        422 => RpcError::INVALID_PARAMS,
        501 => RpcError::UNSUPPORTED_OPERATION,
        _ => RpcError::INTERNAL,
    });
    Some(RpcError::new(code, message.to_owned()))
}

fn code_of_reason(reason: &str) -> Option<i32> {
    Some(match reason {
        "TASK_NOT_FOUND" => RpcError::TASK_NOT_FOUND,
        "TASK_NOT_CANCELABLE" => RpcError::TASK_NOT_CANCELABLE,
        "UNSUPPORTED_OPERATION" => RpcError::UNSUPPORTED_OPERATION,
        "CONTENT_TYPE_NOT_SUPPORTED" => RpcError::CONTENT_TYPE_NOT_SUPPORTED,
        "VERSION_NOT_SUPPORTED" => RpcError::VERSION_NOT_SUPPORTED,
        "INVALID_PARAMS" => RpcError::INVALID_PARAMS,
        "INVALID_REQUEST" => RpcError::INVALID_REQUEST,
        "METHOD_NOT_FOUND" => RpcError::METHOD_NOT_FOUND,
        _ => return None,
    })
}
