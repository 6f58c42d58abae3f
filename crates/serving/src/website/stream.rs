//! A turn as Server-Sent Events. Each holds the whole turn so far, because a later piece can change what Markdown means.

use std::{convert::Infallible, time::Duration};

use axum::{
    body::{Body, Bytes},
    response::{IntoResponse, Response},
};
use domain::{
    App,
    publishing::access::{DoorRefusal, Visitor},
    tasks::{
        Follower,
        visitor::{VisitorRequest, VisitorTurn},
    },
};
use futures::{future::BoxFuture, stream};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until, timeout_at};
use types::{Error, tasks::TaskState};

use super::{refusal, rendered};

const KEEP_ALIVE: Duration = Duration::from_secs(10);
const SHORTEST_PAUSE: Duration = Duration::from_millis(50);
/// A long answer is sent less often, which bounds the work and the traffic of one stream.
const BYTES_PER_SECOND: f64 = 65_536.0;
const HEADERS: [(&str, &str); 3] =
    [("content-type", "text/event-stream"), ("cache-control", "no-store, no-transform"), ("x-accel-buffering", "no")];

pub fn reply(app: App, request: VisitorRequest, follower: Follower) -> Response {
    let recheck = recheck(&app, &request.visitor);
    let relay = Relay { app, request, follower, recheck, next_at: None, is_over: false };
    let events = stream::unfold(relay, async |mut relay| {
        if relay.is_over { None } else { Some((Ok::<_, Infallible>(relay.next_event().await), relay)) }
    });
    (HEADERS, Body::from_stream(events)).into_response()
}

type Recheck = BoxFuture<'static, Result<Visitor, DoorRefusal>>;

fn recheck(app: &App, visitor: &Visitor) -> Recheck {
    let (app, visitor) = (app.clone(), visitor.clone());
    Box::pin(async move { visitor.recheck(&app).await })
}

struct Relay {
    app: App,
    request: VisitorRequest,
    follower: Follower,
    recheck: Recheck,
    /// The earliest time for an event that is not the last. None before the first.
    next_at: Option<Instant>,
    is_over: bool,
}

impl Relay {
    async fn next_event(&mut self) -> Bytes {
        let keep_alive_at = Instant::now() + KEEP_ALIVE;
        while let Some(next_at) = self.next_at {
            let is_due = async {
                drop(timeout_at(next_at, self.follower.finished(|_| ())).await);
                self.follower.changed().await;
            };
            tokio::select! {
                biased;
                outcome = &mut self.recheck => match outcome {
                    Ok(visitor) => (self.recheck, self.request.visitor) = (recheck(&self.app, &visitor), visitor),
                    Err(refused) => return self.fail(refusal::error_of(refused)),
                },
                () = is_due => break,
                () = sleep_until(keep_alive_at) => return Bytes::from_static(b":\n\n"),
            }
        }
        self.whole_turn().await
    }

    async fn whole_turn(&mut self) -> Bytes {
        let (claim, room) = (&self.request.claim, self.request.claim.portion());
        room.resize(self.follower.due_bytes()).await;
        let turn = match self.follower.read_whole(|record| VisitorTurn::of(record, &self.request.visitor)) {
            Ok(turn) => turn,
            Err(error) => return self.fail(error),
        };
        self.is_over = turn.state != TaskState::Working;
        let event = claim.work_on(turn.bytes(), || event(&json!({"turn": rendered::turn(turn)}))).await;
        room.resize(event.len()).await;
        let pause = Duration::from_secs_f64(event.len() as f64 / BYTES_PER_SECOND).max(SHORTEST_PAUSE);
        self.next_at = Some(Instant::now() + pause);
        room.kept_by(event)
    }

    fn fail(&mut self, error: Error) -> Bytes {
        self.is_over = true;
        event(&json!({"error": {"status": error.kind.status(), "detail": error.message}})).into()
    }
}

fn event(data: &Value) -> Vec<u8> {
    format!("data: {data}\n\n").into_bytes()
}
