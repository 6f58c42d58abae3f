//! The door: A2A over JSON-RPC, in both revisions at one address.

mod access;
mod adk;
mod blocking;
mod reply;
mod stream;

use std::time::{Duration, Instant};

use a2a::wire::{self, Call, ReplyTo, RpcError, TaskPage};
use access::WatchedAccess;
use axum::{
    Router,
    extract::{Request, State},
    http::HeaderMap,
    response::Response,
    routing::post,
};
use domain::{App, publishing::access::Partner, tasks};
pub use reply::CHALLENGE;
use reply::ErrorReply;

use crate::http::{bearer_token, read_body};

pub const PATH: &str = "/a2a/v1/agents/";
const MAX_BODY: usize = 4 << 20;
/// A caller without a good key is read only for the id to put on its refusal.
const MAX_REFUSED_BODY: usize = 16 << 10;
/// A body that takes longer to arrive has its key checked again, or it could be held back past a revocation.
const CHECK_HOLDS: Duration = Duration::from_millis(100);

pub fn routes() -> Router<App> {
    let door = || post(call).options(reply::preflight).fallback(reply::only_post);
    Router::new().route(&format!("{PATH}{{agent}}"), door()).route(&format!("{PATH}{{agent}}/"), door())
}

/// The partner key in `X-Embed-Key`, or else as a Bearer token.
pub fn presented_key(headers: &HeaderMap) -> Option<&str> {
    let key = headers.get("x-embed-key").and_then(|key| key.to_str().ok()).map(str::trim);
    key.filter(|key| !key.is_empty()).or_else(|| bearer_token(headers))
}

async fn call(State(app): State<App>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    let agent = head.uri.path().strip_prefix(PATH).and_then(|id| id.trim_end_matches('/').parse().ok());
    let version = head.headers.get(wire::VERSION_HEADER).map(|version| version.to_str().unwrap_or("unreadable"));
    // The key is judged before the body is read, so that a stranger cannot make the server hold one.
    let check = || Partner::check(&app, presented_key(&head.headers), agent);
    let mut partner = match check().await {
        Ok(partner) => partner,
        Err(refusal) => {
            let body = read_body(body, MAX_REFUSED_BODY).await.unwrap_or_default();
            let to = wire::Request::parse(&body, None).map_or_else(|bad| bad.reply, |request| request.reply);
            return ErrorReply::from(refusal).reply(&to);
        }
    };
    let checked = Instant::now();
    let request = match read_body(body, MAX_BODY).await.map(|body| wire::Request::parse(&body, version)) {
        Ok(Ok(request)) => request,
        Ok(Err(bad)) => return ErrorReply::from(bad.error).reply(&bad.reply),
        Err(error) => return ErrorReply::from(error).reply(&ReplyTo::default()),
    };
    if checked.elapsed() > CHECK_HOLDS {
        match Box::pin(check()).await {
            Ok(still) => partner = still,
            Err(refusal) => return ErrorReply::from(refusal).reply(&request.reply),
        }
    }
    // The head shares the connection's read buffer, which a long turn would otherwise pin.
    drop(head);
    answer(app, partner, &request.reply, request.call).await.unwrap_or_else(|error| error.reply(&request.reply))
}

async fn answer(app: App, partner: Partner, to: &ReplyTo, call: Call) -> Result<Response, ErrorReply> {
    match call {
        Call::Send(params) | Call::Stream(params) if !params.takes_text && !partner.may_get_json() => {
            Err(RpcError::output_not_accepted().into())
        }
        Call::Send(params) => {
            let mut follower = tasks::send(&app, &partner, params.message).await?;
            if params.blocking {
                return blocking::reply(WatchedAccess::new(app, partner), follower, to, params.history_length).await;
            }
            let mut task = follower.opening();
            task.keep_history(params.history_length);
            Ok(reply::json(|out| to.sent(out, &task)))
        }
        Call::Stream(params) => {
            let closes_whole = adk::is_sender_of(&params.message);
            let follower = tasks::send(&app, &partner, params.message).await?;
            Ok(stream::reply(WatchedAccess::new(app, partner), follower, to, params.history_length, closes_whole))
        }
        Call::Subscribe { id } => {
            let follower = tasks::subscribe(&app, &partner, &id).await?;
            Ok(stream::reply(WatchedAccess::new(app, partner), follower, to, None, false))
        }
        Call::Get { id, history_length } => {
            let mut task = tasks::get(&app, &partner, &id).await?;
            task.keep_history(history_length);
            Ok(reply::json(|out| to.task(out, &task)))
        }
        Call::Cancel { id } => {
            let task = Box::pin(tasks::cancel(&app, &partner, &id)).await?;
            Ok(reply::json(|out| to.task(out, &task)))
        }
        Call::List(params) => {
            let list = Box::pin(tasks::list(&app, &partner, &params)).await?;
            let (next_page_token, page_size) = (list.next_page_token.as_deref(), params.page_size);
            let page = TaskPage { tasks: &list.tasks, next_page_token, page_size, total_size: list.total_size };
            Ok(reply::json(|out| to.list(out, &page)))
        }
    }
}
