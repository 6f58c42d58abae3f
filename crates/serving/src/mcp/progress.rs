//! Progress notifications, for a client that has asked for them.

use std::{collections::VecDeque, time::Duration};

use crate::door::KEEP_ALIVE;
use a2a::Part;
use domain::{
    Claim,
    tasks::{Follower, Update},
};
use futures::FutureExt;
use rmcp::{
    Peer, RoleServer,
    model::{ProgressNotificationParam, ProgressToken},
    service::RequestContext,
};
use tokio::time::{Instant, sleep_until};
use types::tasks::Remark;

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// Clients show a notification as one line.
const LONGEST_LINE: usize = 300;
/// At one look. The latest are kept.
const MOST_LINES: usize = 10;
const TOOL: &str = "Using ";

pub struct Progress {
    peer: Peer<RoleServer>,
    token: Option<ProgressToken>,
    message: String,
    sent: u32,
    next_look: Instant,
    /// Clients restart their timeout at each notification, so one is sent then even if there is no news.
    next_repeat: Instant,
}

impl Progress {
    pub fn new(context: &RequestContext<RoleServer>) -> Self {
        let (peer, token, now) = (context.peer.clone(), context.meta.get_progress_token(), Instant::now());
        Self { peer, token, message: "Working".into(), sent: 0, next_look: now, next_repeat: now }
    }

    pub async fn due(&self) {
        if self.token.is_some() { sleep_until(self.next_look).await } else { std::future::pending().await }
    }

    pub async fn report(&mut self, follower: &mut Follower, claim: &Claim, with_remarks: bool) {
        let Some(token) = self.token.clone() else { return };
        let mut news = claim.work_on(follower.due_bytes(), || news(follower, with_remarks)).await;
        let now = Instant::now();
        self.next_look = now + LOOK_EVERY;
        if news.is_empty() && now >= self.next_repeat {
            news.push_back(self.message.clone());
        }
        for message in news {
            (self.sent, self.next_repeat, self.message) = (self.sent + 1, now + KEEP_ALIVE, message);
            let notification =
                ProgressNotificationParam::new(token.clone(), self.sent.into()).with_message(&self.message);
            // A client that has gone is noticed by the call itself.
            drop(self.peer.notify_progress(notification).await);
        }
    }
}

/// A line for each thing that the agent has done since the last look. Pieces of one kind make one line.
fn news(follower: &mut Follower, with_remarks: bool) -> VecDeque<String> {
    let mut lines = VecDeque::<String>::new();
    let mut tell = |opening: &str, text: &str| {
        if opening == TOOL || !lines.back().is_some_and(|line| line.starts_with(opening)) {
            lines.drain(..lines.len().saturating_sub(MOST_LINES - 1));
            lines.push_back(opening.into());
        }
        if let Some(line) = lines.back_mut() {
            line.push_str(&text[..text.floor_char_boundary(LONGEST_LINE.saturating_sub(line.len()))]);
        }
    };
    while follower.changed().now_or_never().is_some() {
        let read = follower.read(with_remarks, |update| match update {
            Update::Artifact(update) => {
                update.artifact.parts.iter().filter_map(Part::as_text).for_each(|text| tell("Answering: ", text));
            }
            Update::Remark(Remark::Reasoning { text }) => tell("Thinking: ", &text),
            Update::Remark(Remark::Tool { name }) => tell(TOOL, &name),
            Update::Ended(_) => {}
        });
        if read != Ok(false) {
            break;
        }
    }
    lines
}
