//! HTTP+JSON: a path for each method, replies without an envelope, and errors by status.

use a2a::{
    Json, Revision, View,
    wire::{LargeFiles, Method, RpcError},
};
use http::StatusCode;
use reqwest::RequestBuilder;

use super::{
    Route,
    params::{self, Params},
    proto_json,
};

/// `params` are those of the JSON-RPC method, without the tenant.
pub(super) fn request(http: &reqwest::Client, route: &Route, method: Method, params: Params) -> RequestBuilder {
    let id = params.members["id"].as_str().unwrap_or_default();
    let path = match method {
        Method::Send => vec!["message:send".to_owned()],
        Method::Stream => vec!["message:stream".to_owned()],
        Method::Get => vec!["tasks".to_owned(), id.to_owned()],
        Method::Cancel => vec!["tasks".to_owned(), format!("{id}:cancel")],
        Method::List => vec!["tasks".to_owned()],
        Method::Subscribe | Method::PushConfig(_) | Method::ExtendedCard => unreachable!("the client has no such call"),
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
            for (name, value) in params.members.as_object().into_iter().flatten() {
                let value = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                url.query_pairs_mut().append_pair(name, &value);
            }
            http.get(url)
        }
        Method::Cancel => params::with_body(http.post(url), "{}".into(), LargeFiles::default()),
        _ if route.revision == Revision::V03 => {
            let json = params::to_json(&params);
            let whole = Vec::from_iter(params.files.put_into(json.into())).concat();
            let whole: Json = serde_json::from_slice(&whole).expect("our own JSON");
            params::with_body(http.post(url), proto_json::write_params(whole.view()).into(), LargeFiles::default())
        }
        _ => params::with_body(http.post(url), params::to_json(&params), params.files),
    }
}

/// The error that a body holds, with the code that JSON-RPC has for it. One without such a code is an internal error.
///
/// 1.0 names a reason. 0.3 prescribes nothing: some SDKs give JSON-RPC's code, and Python's only a status.
pub(super) fn error(status: StatusCode, body: View) -> Option<RpcError> {
    let error = body.get("error").or_else(|| (!status.is_success()).then_some(body))?;
    let message = error.get("message")?.text()?;
    let mut details = error.get("details").into_iter().flat_map(View::items);
    let by_reason = details.find_map(|detail| code_of_reason(&detail.get("reason")?.text()?));
    let given = || error.get("code")?.as_str().parse().ok().filter(|code| *code < 0);
    let code = by_reason.or_else(given).unwrap_or_else(|| match status.as_u16() {
        // A gateway's 404 for an unknown path has a message too.
        404 if message.to_lowercase().contains("task") => RpcError::TASK_NOT_FOUND,
        409 => RpcError::TASK_NOT_CANCELABLE,
        415 => RpcError::CONTENT_TYPE_NOT_SUPPORTED,
        422 => RpcError::INVALID_PARAMS,
        501 => RpcError::UNSUPPORTED_OPERATION,
        _ => RpcError::INTERNAL,
    });
    Some(RpcError::new(code, message.into_owned()))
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
