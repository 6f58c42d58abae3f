//! The reply to a send that waits for its answer.

use a2a::{Task, wire::ReplyTo};
use axum::response::Response;
use domain::tasks::{Follower, TaskRecord};
use futures::{StreamExt, stream};

use super::{
    access::WatchedAccess,
    adk,
    reply::{self, ErrorReply, JSON, KEEP_ALIVE},
    written::Written,
};

struct Wait {
    access: WatchedAccess,
    follower: Follower,
    history_length: Option<u32>,
}

pub async fn reply(
    access: WatchedAccess,
    follower: Follower,
    to: &ReplyTo,
    history_length: Option<u32>,
) -> Result<Response, ErrorReply> {
    let mut wait = Wait { access, follower, history_length };
    if let Some(task) = wait.a_while().await? {
        return Ok(written(to, task).into_reply(&wait.access.claim));
    }
    // A slow answer: commit to HTTP 200, and keep the line alive with spaces, which JSON allows ahead of a value.
    let space = || Written { json: vec![b' '], ..Written::with_capacity(0) };
    let first = space().into_pieces(&wait.access.claim);
    let rest = stream::unfold(Some((wait, to.clone())), move |waiting| async move {
        let (mut wait, to) = waiting?;
        let claim = wait.access.claim.clone();
        let last = match wait.a_while().await {
            Ok(None) => return Some((space().into_pieces(&claim), Some((wait, to)))),
            Ok(Some(task)) => claim.work_on(claim.bytes(), || written(&to, task)).await,
            Err(error) => Written::of(&mut [], |out, _| to.error(out, &error.error)),
        };
        Some((last.into_pieces(&claim), None))
    });
    Ok(reply::unbuffered(JSON, stream::iter([first]).chain(rest).flat_map(stream::iter)))
}

pub fn written(to: &ReplyTo, task: Task) -> Written {
    Written::of(&mut [task], |out, task| to.sent(out, &task[0]))
}

impl Wait {
    /// None if the turn is still running when a keep-alive is due.
    async fn a_while(&mut self) -> Result<Option<Task>, ErrorReply> {
        let mut task = tokio::select! {
            biased;
            task = self.follower.finished(TaskRecord::task) => task?,
            refusal = self.access.ended() => return Err(refusal.into()),
            () = async { tokio::time::sleep(KEEP_ALIVE).await } => return Ok(None),
        };
        if adk::is_caller_in(&task.history) {
            adk::fit_blocking_reply(&mut task);
        }
        task.keep_history(self.history_length);
        Ok(Some(task))
    }
}
