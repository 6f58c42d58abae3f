//! Push notification configs, in their own methods and inside a send.

use std::sync::Arc;

use a2a::{
    Message,
    wire::{PushCall, PushConfig, ReplyTo, RpcError},
};
use axum::response::Response;
use domain::{
    App, Claim,
    publishing::{
        access::Partner,
        push::{self, AcceptedPush},
    },
    tasks,
};

use super::{reply::ErrorReply, written::Written};

/// An agent that sends none says so, whatever else is wrong with the call.
fn if_on<T>(partner: &Partner, given: Result<T, RpcError>) -> Result<T, RpcError> {
    if push::is_on(partner) { given } else { Err(RpcError::push_not_supported()) }
}

pub async fn answer(
    app: &App,
    partner: &Partner,
    claim: &Claim,
    to: &ReplyTo,
    call: Result<PushCall, RpcError>,
) -> Result<Response, ErrorReply> {
    let call = if_on(partner, call)?;
    let task_id = call.task_id.clone();
    let result = tasks::push::answer(app, partner, to.revision, call).await?;
    let mut written = Written::with_capacity(1024);
    to.push_result(&mut written.json, &task_id, &result);
    Ok(written.into_reply(claim))
}

pub async fn accept(
    app: &App,
    partner: &Partner,
    to: &ReplyTo,
    message: &Message,
    config: Option<Box<Result<PushConfig, RpcError>>>,
) -> Result<Option<Arc<AcceptedPush>>, ErrorReply> {
    let Some(config) = config else { return Ok(None) };
    let accepting = async move {
        let (config, task) = (if_on(partner, *config)?, message.task_id.as_deref());
        Ok(Some(tasks::push::accept_with_message(app, partner, to.revision, &config, task).await?))
    };
    // Boxed, so that a send without a config does not carry this future's size.
    Box::pin(accepting).await
}
