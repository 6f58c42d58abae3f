//! The door: A2A over JSON-RPC, in both revisions at one address.

mod access;
mod adk;
mod blocking;
mod credentials;
mod files;
mod frames;
mod push;
mod rate_limits;
mod reply;
mod stream;
mod written;

use std::{
    borrow::Cow,
    pin::pin,
    time::{Duration, Instant},
};

use a2a::{
    Part,
    wire::{self, Call, ReplyTo, RpcError, SendParams, TaskPage, limits::MAX_FILE_BYTES},
};
pub use access::WatchedAccess;
use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, request::Parts},
    response::Response,
    routing::{get, post},
};
pub use credentials::{check_partner, name_oauth, presented_key};
use domain::{
    App, Claim,
    base::trace,
    tasks,
    tasks::{PartnerMeter, RequestExtras},
};
pub use rate_limits::add_rate_limits;
pub use reply::{CHALLENGE, EVENTS, ErrorReply, KEEP_ALIVE, preflight, unbuffered};
use types::{agents::EngineKind, channels::Channel};
use written::Written;

use crate::{
    connections::Presence,
    http::{BodyError, read_body},
};

pub const PATH: &str = "/a2a/v1/agents/";
/// Without the bytes of files.
const MAX_BODY: usize = 4 << 20;
/// Base64 takes four bytes for three. The rest is room for line breaks and for escaped slashes.
const fn encoded(file_bytes: usize) -> usize {
    file_bytes + file_bytes / 2
}
/// A caller without a good key is read only for the id to put on its refusal.
const MAX_REFUSED_BODY: usize = 16 << 10;
/// A body that takes longer to arrive has its key checked again, or it could be held back past a revocation.
const CHECK_HOLDS: Duration = Duration::from_millis(100);

pub fn routes() -> Router<App> {
    let door = || post(call).options(reply::preflight).fallback(reply::only_post);
    Router::new().route(&format!("{PATH}{{agent}}"), door()).route(&format!("{PATH}{{agent}}/"), door()).route(
        &format!("{PATH}{{agent}}/tasks/{{task}}/files/{{file}}"),
        get(files::download).options(reply::preflight),
    )
}

async fn call(State(app): State<App>, request: Request) -> Response {
    let mut meter = None;
    let mut response = respond(app, request, &mut meter).await;
    if let Some(meter) = &meter {
        add_rate_limits(&mut response, meter);
    }
    response
}

/// Fills in `meter` as soon as the partner is let in, so that its refusals tell its limits too.
async fn respond(app: App, request: Request, meter: &mut Option<PartnerMeter>) -> Response {
    let (mut head, body) = request.into_parts();
    // Also while the key is being checked, or a burst of good requests would be taken for a crowd.
    let connection = head.extensions.remove::<Presence>().map(Presence::keyed);
    let agent = head.uri.path().strip_prefix(PATH).and_then(|id| id.trim_end_matches('/').parse().ok());
    let version = asked_version(&head);
    // The key is judged before the body is read, so that a stranger cannot make the server hold one.
    let check = || check_partner(&app, Channel::A2a, &head, agent);
    let admitted = async {
        let partner = check().await?;
        let claim = partner.claim(&app)?;
        claim_head(&claim, &head)?;
        Ok::<_, ErrorReply>((claim, partner))
    };
    let (claim, mut partner) = match admitted.await {
        Ok(admitted) => admitted,
        Err(refusal) => {
            drop(connection);
            let body = read_body(body, MAX_REFUSED_BODY, None).await.unwrap_or_default();
            let to = wire::Request::parse(&body, None).map_or_else(|bad| bad.reply, |request| request.reply);
            return Box::pin(name_oauth(&app, Channel::A2a, &head, refusal.reply(&to))).await;
        }
    };
    *meter = Some(PartnerMeter::of(&app, &partner));
    let checked = Instant::now();
    let limit = MAX_BODY + if partner.may_send_files() { encoded(MAX_FILE_BYTES) } else { 0 };
    let body = match read_body(body, limit, Some(&claim)).await {
        Ok(body) => body,
        Err(error) => return ErrorReply::from(error).reply(&ReplyTo::default()),
    };
    let request = match claim.work_on(body.len(), || wire::Request::parse(&body, version.as_deref())).await {
        Ok(request) => request,
        Err(bad) => return ErrorReply::from(bad.error).reply(&bad.reply),
    };
    if let Err(refusal) = check_size(&request.call, body.len()) {
        return refusal.reply(&request.reply);
    }
    drop((body, version));
    // Its files are now a quarter smaller than their base64 was.
    if let freed @ 1.. = file_bytes(&request.call) / 3 {
        claim.give_back(freed);
    }
    if checked.elapsed() > CHECK_HOLDS {
        match Box::pin(check()).await {
            Ok(still) => partner = still,
            Err(refusal) => return ErrorReply::from(refusal).reply(&request.reply),
        }
    }
    // The head shares the connection's read buffer, which a long turn would otherwise pin.
    let needs_headers = partner.engine() == EngineKind::Upstream || trace::is_on();
    let headers = if needs_headers { passed_headers(&head.headers) } else { HeaderMap::new() };
    drop(head);
    let access = WatchedAccess::new(app, partner, claim.clone(), connection);
    match claim.run(pin!(answer(access, &request.reply, request.call, headers))).await {
        Ok(_) if request.reply.is_notification => reply::none(),
        Ok(response) => response,
        Err(error) => error.reply(&request.reply),
    }
}

/// `A2A-Version` as a header, or else as a query parameter.
fn asked_version(head: &Parts) -> Option<Cow<'_, str>> {
    let header = head.headers.get(wire::VERSION_HEADER).filter(|version| !version.is_empty());
    header.map(|version| String::from_utf8_lossy(version.as_bytes())).or_else(|| {
        let mut parameters = url::form_urlencoded::parse(head.uri.query()?.as_bytes());
        parameters.find(|(name, _)| name.eq_ignore_ascii_case(wire::VERSION_HEADER)).map(|(_, version)| version)
    })
}

/// A long head stays in the connection's buffer, which has grown for it.
pub fn claim_head(claim: &Claim, head: &Parts) -> domain::Result<()> {
    const FIRST_BUFFER: usize = 8 << 10;
    let fields = head.headers.iter().map(|(name, value)| name.as_str().len() + value.len());
    let bytes = fields.sum::<usize>() + head.uri.query().map_or(0, str::len);
    if bytes > FIRST_BUFFER { claim.add_at_once(bytes) } else { Ok(()) }
}

fn file_bytes(call: &Call) -> usize {
    match call {
        Call::Send(params) | Call::Stream(params) => params.message.parts.iter().map(Part::file_bytes).sum(),
        _ => 0,
    }
}

/// The room for files is for files alone.
fn check_size(call: &Call, body_bytes: usize) -> Result<(), ErrorReply> {
    let file_bytes = file_bytes(call);
    if file_bytes > MAX_FILE_BYTES {
        let cause = format!("HTTP 413: The message's files are over {} MiB together.", MAX_FILE_BYTES >> 20);
        return Err(ErrorReply::new(StatusCode::PAYLOAD_TOO_LARGE, RpcError::invalid_request(cause)));
    }
    if body_bytes > MAX_BODY + encoded(file_bytes) {
        return Err(BodyError::TooLarge { limit: MAX_BODY }.into());
    }
    Ok(())
}

/// Copies, which do not pin the read buffer. The extensions go under both revisions' names.
pub fn passed_headers(given: &HeaderMap) -> HeaderMap {
    let mut passed = HeaderMap::new();
    let mut pass = |name: &'static str, from: &[&str]| {
        let values =
            from.iter().find(|name| given.contains_key(**name)).into_iter().flat_map(|name| given.get_all(*name));
        for value in values.filter_map(|value| HeaderValue::from_bytes(value.as_bytes()).ok()) {
            passed.append(name, value);
        }
    };
    trace::HEADERS.into_iter().for_each(|name| pass(name, &[name]));
    wire::EXTENSIONS_HEADERS.into_iter().for_each(|name| pass(name, &wire::EXTENSIONS_HEADERS));
    passed
}

async fn answer(access: WatchedAccess, to: &ReplyTo, call: Call, headers: HeaderMap) -> Result<Response, ErrorReply> {
    let WatchedAccess { app, partner, claim, .. } = &access;
    let one_task = |task| Written::of(&mut [task], |out, task| to.task(out, &task[0])).into_reply(claim);
    match call {
        Call::Send(SendParams { message, metadata, accepted_output_modes, blocking, history_length, push }) => {
            let push = push::accept(app, partner, to, &message, push).await?;
            let extras = RequestExtras { metadata, accepted_output_modes, headers, push };
            let mut follower = tasks::send(app, partner, claim, message, extras).await?;
            if blocking {
                return blocking::reply(access, follower, to, history_length).await;
            }
            let mut task = follower.opening();
            task.keep_history(history_length);
            Ok(blocking::written(to, task).into_reply(claim))
        }
        Call::Stream(SendParams { message, metadata, accepted_output_modes, history_length, push, .. }) => {
            let push = push::accept(app, partner, to, &message, push).await?;
            let extras = RequestExtras { metadata, accepted_output_modes, headers, push };
            let follower = tasks::send(app, partner, claim, message, extras).await?;
            Ok(stream::reply(access, follower, to, history_length))
        }
        Call::Subscribe { id } => {
            let follower = Box::pin(tasks::subscribe(app, partner, claim, &id)).await?;
            Ok(stream::reply(access, follower, to, None))
        }
        Call::Get { id, history_length } => {
            let mut task = tasks::get(app, partner, claim, &id).await?;
            task.keep_history(history_length);
            Ok(one_task(task))
        }
        Call::Cancel { id } => Ok(one_task(Box::pin(tasks::cancel(app, partner, claim, &id)).await?)),
        Call::Push(call) => Box::pin(push::answer(app, partner, claim, to, *call)).await,
        Call::List(params) => {
            let mut list = Box::pin(tasks::list(app, partner, claim, &params)).await?;
            let (next_page_token, page_size, total_size) =
                (list.next_page_token.as_deref(), params.page_size, list.total_size);
            let write =
                |out: &mut _, tasks: &_| to.list(out, &TaskPage { tasks, next_page_token, page_size, total_size });
            Ok(Written::of(&mut list.tasks, write).into_reply(claim))
        }
    }
}
