//! The files that an agent gave by an address of its own, served to the partner whose task they are in.

use a2a::wire::{ReplyTo, RpcError};
use axum::{
    extract::{Path, State},
    http::{HeaderValue, StatusCode, header, request::Parts},
    response::Response,
};
use domain::{
    App,
    publishing::access::{DoorRefusal, is_access_token},
    tasks,
};
use types::channels::Channel;

use super::{check_partner, claim_head, presented_key, reply::ErrorReply};
use crate::{connections::Presence, http::download_file};

pub async fn download(
    State(app): State<App>,
    Path((agent, task, file)): Path<(String, String, String)>,
    mut head: Parts,
) -> Response {
    let found = async {
        let presence = head.extensions.remove::<Presence>();
        let check = |channel| check_partner(&app, channel, &head, agent.parse().ok());
        let partner = match check(Channel::A2a).await {
            // A result on MCP can link here too, and its client's token may be for MCP alone.
            Err(DoorRefusal::Key) if presented_key(&head.headers).is_some_and(is_access_token) => {
                check(Channel::Mcp).await?
            }
            Err(DoorRefusal::Agent) => check(Channel::Mcp).await?,
            checked => checked?,
        };
        let claim = partner.claim(&app)?;
        claim_head(&claim, &head)?;
        claim.keep(presence.map(Presence::keyed));
        Ok::<_, ErrorReply>(tasks::download(&app, &partner, &claim, &task, &file).await?)
    };
    let mut response = match found.await {
        Ok(file) => download_file(file),
        Err(refusal) if refusal.error.code == RpcError::TASK_NOT_FOUND => {
            let error = RpcError::new(RpcError::TASK_NOT_FOUND, "HTTP 404: no task of this key has this file.");
            ErrorReply::new(StatusCode::NOT_FOUND, error).reply(&ReplyTo::default())
        }
        Err(refusal) => refusal.or_status(StatusCode::INTERNAL_SERVER_ERROR).reply(&ReplyTo::default()),
    };
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}
