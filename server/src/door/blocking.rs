//! The reply to a send that waits for its answer.

use a2a::{Task, wire::ReplyTo};
use axum::response::Response;
use domain::turns::{Follower, Record};
use futures::{StreamExt, stream};

use super::{
    reply::{self, Fault, JSON, KEEP_ALIVE},
    standing::Standing,
};

struct Wait {
    standing: Standing,
    follower: Follower,
    history_length: Option<u32>,
}

pub async fn reply(
    standing: Standing,
    follower: Follower,
    to: &ReplyTo,
    history_length: Option<u32>,
) -> Result<Response, Fault> {
    let mut wait = Wait { standing, follower, history_length };
    if let Some(task) = wait.a_while().await? {
        return Ok(reply::json(|out| to.sent(out, &task)));
    }
    // A slow answer: commit to HTTP 200, and keep the line alive with spaces, which JSON allows ahead of a value.
    let rest = stream::unfold(Some((wait, to.clone())), async |waiting| {
        let (mut wait, to) = waiting?;
        let mut out = Vec::new();
        match wait.a_while().await {
            Ok(None) => return Some((vec![b' '], Some((wait, to)))),
            Ok(Some(task)) => to.sent(&mut out, &task),
            Err(fault) => to.error(&mut out, &fault.error),
        }
        Some((out, None))
    });
    Ok(reply::unbuffered(JSON, stream::iter([vec![b' ']]).chain(rest)))
}

impl Wait {
    /// None if the turn is still running when a keep-alive is due.
    async fn a_while(&mut self) -> Result<Option<Task>, Fault> {
        let mut task = tokio::select! {
            biased;
            task = self.follower.finished(Record::task) => task?,
            refusal = self.standing.lapse() => return Err(refusal.into()),
            () = async { tokio::time::sleep(KEEP_ALIVE).await } => return Ok(None),
        };
        task.keep_history(self.history_length);
        Ok(Some(task))
    }
}
