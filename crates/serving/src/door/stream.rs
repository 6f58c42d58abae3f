//! A task as Server-Sent Events. Whatever is ready together leaves in one write.

use std::time::Duration;

use a2a::wire::{EventWriter, ReplyTo, Spliced};
use axum::response::Response;
use domain::{
    Claim, Portion, SMALL_BYTES,
    tasks::{Follower, Update},
};
use futures::{FutureExt, stream};
use tokio::time::{Instant, timeout_at};
use types::agents::EngineKind;

use super::{
    access::WatchedAccess,
    frames::Frames,
    reply::{self, EVENTS, ErrorReply, KEEP_ALIVE},
    written::Written,
};

/// Pieces that follow each other more closely than this share a write. The first piece and the ending never wait.
const SHORTEST_PAUSE: Duration = Duration::from_millis(2);

pub fn reply(access: WatchedAccess, mut follower: Follower, to: &ReplyTo, history_length: Option<u32>) -> Response {
    // A lookup's whole answer is there already.
    let mut first = Written::with_capacity(if access.partner.engine() == EngineKind::Lookup { 8192 } else { 1024 });
    let frames = Frames::open(&mut first, to, follower.opening(), history_length, access.partner.engine());
    let mut relay = Relay { access, follower, frames, to: to.clone(), due: None, is_over: false };
    relay.write_ready(&mut first);
    let first = first.into_pieces(&relay.access.claim);
    let pieces = stream::unfold((relay, first), async |(mut relay, mut chunk)| {
        loop {
            match chunk.next() {
                Some(piece) => return Some((piece, (relay, chunk))),
                None if relay.is_over => return None,
                None => chunk = relay.next_chunk().await,
            }
        }
    });
    reply::unbuffered(EVENTS, pieces)
}

struct Relay {
    access: WatchedAccess,
    follower: Follower,
    frames: Frames,
    to: ReplyTo,
    /// The earliest time for further pieces. None if the last write had none, or left some.
    due: Option<Instant>,
    is_over: bool,
}

impl Relay {
    async fn next_chunk(&mut self) -> Spliced {
        let (mut out, claim) = (Written::with_capacity(0), self.access.claim.clone());
        let mut keep_alive = std::pin::pin!(tokio::time::sleep(KEEP_ALIVE).fuse());
        while out.json.is_empty() {
            tokio::select! {
                biased;
                refusal = self.access.ended() => self.fail(&mut out, refusal.into()),
                () = &mut keep_alive => out.json.extend_from_slice(EventWriter::KEEP_ALIVE),
                (bytes, room) = room_for_updates(&self.follower, self.due, &claim) => {
                    claim.work_on(bytes, || self.write_ready(&mut out)).await;
                    if out.json.len() > SMALL_BYTES {
                        return out.files.put_into(room.kept_by(out.json));
                    }
                }
            }
        }
        out.into_pieces(&claim)
    }

    fn write_ready(&mut self, out: &mut Written) {
        let mut has_piece = false;
        let read = self.follower.read(self.access.partner.sees_remarks(), |update| {
            has_piece |= matches!(update, Update::Artifact(_));
            self.frames.write(out, update);
        });
        // A reader that has fallen behind goes on at once.
        self.due = (has_piece && !self.follower.has_unread()).then(|| Instant::now() + SHORTEST_PAUSE);
        match read {
            Ok(has_ended) => self.is_over = has_ended,
            Err(error) => self.fail(out, error.into()),
        }
    }

    fn fail(&mut self, out: &mut Written, error: ErrorReply) {
        self.to.error_event(&mut out.json, &error.error);
        self.is_over = true;
    }
}

/// Each reader makes a copy of its own, and a slow one holds it for long.
async fn room_for_updates(follower: &Follower, due: Option<Instant>, claim: &Claim) -> (usize, Portion) {
    follower.changed().await;
    if let Some(due) = due.filter(|due| *due > Instant::now()) {
        drop(timeout_at(due, follower.finished(|_| ())).await);
    }
    let (bytes, room) = (follower.due_bytes(), claim.portion());
    room.resize(bytes).await;
    (bytes, room)
}
