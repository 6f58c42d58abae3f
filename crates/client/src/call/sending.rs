//! Getting a request to the agent, by the first of its routes that takes a connection.

use std::{sync::atomic::Ordering::Relaxed, time::Duration};

use a2a::{
    Revision,
    wire::{Method, RpcError, VERSION_HEADER},
};
use http::header::{ACCEPT, RETRY_AFTER};
use outbound::{TransferError, body_within};
use reqwest::{RequestBuilder, Response};
use serde::{Serialize, de::IgnoredAny};

use super::{
    CallError, Client, Route, Transport, events, fresh_id, http_json,
    params::{self, Params},
};

const MAX_ERROR_BYTES: usize = 1 << 20;

impl Client {
    /// The route that last took a connection.
    pub(super) fn current_route(&self) -> &Route {
        self.route.with_alternatives().nth(self.current.load(Relaxed)).unwrap_or(&self.route)
    }

    /// Calls `method` with the parameters for the revision that is spoken, and also returns the route that answered.
    pub(super) async fn post<'a>(
        &self,
        method: Method,
        params: impl Fn(Revision) -> Params<'a>,
    ) -> Result<(Response, &Route), CallError> {
        let accepted =
            if method == Method::Stream { "text/event-stream, application/json" } else { "application/json" };
        self.exchange(|http, route| {
            let (name, params) = (method.name(route.revision)?, params(route.revision));
            let request = match route.transport {
                Transport::JsonRpc => json_rpc_request(http, route, name, params),
                Transport::HttpJson => http_json::request(http, route, method, params),
            };
            Some(request.header(ACCEPT, accepted).header(VERSION_HEADER, route.revision.as_str()))
        })
        .await
    }

    /// Sends a request with the key and the headers. `build` gives None for a route that cannot carry it.
    ///
    /// Only a connection that could not be made moves on to the next route. After anything else the agent may have
    /// the message, and would get it twice.
    pub(super) async fn exchange(
        &self,
        build: impl Fn(&reqwest::Client, &Route) -> Option<RequestBuilder>,
    ) -> Result<(Response, &Route), CallError> {
        let mut routes = Vec::from_iter(self.route.with_alternatives().enumerate());
        routes.rotate_left(self.current.load(Relaxed));
        let (mut first_failure, mut refusal) = (None, None);
        for (position, route) in routes {
            let http = match self.policy.client_for(&route.url) {
                Ok(http) => http,
                Err(refused) => {
                    refusal.get_or_insert(TransferError::from(refused));
                    continue;
                }
            };
            let request = || Some(build(&http, route)?.headers(self.headers.clone()));
            let Some(first) = request() else { continue };
            let sent = match &self.key {
                Some(key) => key.send(&route.placement, first, request).await?,
                None => first.send().await,
            };
            match sent {
                Err(error) if error.is_connect() => _ = first_failure.get_or_insert(TransferError::from(error)),
                Err(error) => return Err(TransferError::from(error).into()),
                Ok(response) => {
                    self.current.store(position, Relaxed);
                    return Ok((successful(response, route).await?, route));
                }
            }
        }
        let unspoken = || CallError::Rpc(RpcError::method_not_found("None of its interfaces has that method."));
        Err(first_failure.or(refusal).map_or_else(unspoken, CallError::from))
    }
}

fn json_rpc_request(http: &reqwest::Client, route: &Route, method: &str, mut params: Params) -> RequestBuilder {
    #[derive(Serialize)]
    struct Envelope<'a> {
        jsonrpc: &'a str,
        id: String,
        method: &'a str,
        params: &'a Params<'a>,
    }

    if let (Revision::V10, Some(tenant)) = (route.revision, &route.tenant) {
        params.members["tenant"] = tenant.as_str().into();
    }
    let json = params::to_json(&Envelope { jsonrpc: "2.0", id: fresh_id(), method, params: &params });
    params::with_body(http.post(route.url.clone()), json, params.files)
}

/// Any status but success is an error.
async fn successful(response: Response, route: &Route) -> Result<Response, CallError> {
    let status = response.status();
    if status.is_success() {
        return Ok(response);
    }
    let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    let body = body_within(response, MAX_ERROR_BYTES).await.unwrap_or_default();
    let is_the_protocols = |error: &RpcError| match route.transport {
        // Some servers give the protocol's errors a status of their own.
        Transport::JsonRpc => matches!(status.as_u16(), 400 | 500),
        Transport::HttpJson if error.code == RpcError::INTERNAL => status.as_u16() == 500,
        Transport::HttpJson => matches!(status.as_u16(), 400 | 404 | 409 | 415 | 422 | 500 | 501),
    };
    let message = match events::read::<IgnoredAny>(route, status, &body) {
        Err(CallError::Rpc(error)) if is_the_protocols(&error) => return Err(CallError::Rpc(error)),
        Err(CallError::Rpc(error)) => Some(error.message.into_owned()),
        _ => None,
    };
    Err(CallError::Status { status, message, retry_after: seconds.map(Duration::from_secs) })
}
