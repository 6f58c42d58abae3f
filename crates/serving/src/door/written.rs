//! JSON on its way to a partner. What is large keeps the request's claim until it has been sent.

use std::convert::Infallible;

use a2a::{
    Task,
    wire::{LargeFiles, Spliced},
};
use axum::{body::Body, http::header, response::Response};
use domain::{Claim, SMALL_BYTES};
use futures::{StreamExt, stream};

use super::reply::{self, JSON};

pub struct Written {
    pub json: Vec<u8>,
    pub files: LargeFiles,
}

impl Written {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { json: Vec::with_capacity(bytes), files: LargeFiles::default() }
    }

    /// The `tasks` as `write` puts them.
    pub fn of(tasks: &mut [Task], write: impl FnOnce(&mut Vec<u8>, &[Task])) -> Self {
        let mut written = Self::with_capacity(1024);
        written.files.take_from(tasks.iter_mut().flat_map(Task::parts_mut));
        write(&mut written.json, tasks);
        written
    }

    pub fn is_small(&self) -> bool {
        self.json.len() <= SMALL_BYTES && self.files.is_empty()
    }

    pub fn into_pieces(self, claim: &Claim) -> Spliced {
        let json = if self.is_small() { self.json.into() } else { claim.kept_by(self.json) };
        self.files.put_into(json)
    }

    pub fn into_reply(self, claim: &Claim) -> Response {
        if self.is_small() {
            return reply::with_type(self.json.into(), JSON);
        }
        let pieces = self.into_pieces(claim);
        let length = pieces.bytes();
        let mut response = reply::with_type(Body::from_stream(stream::iter(pieces).map(Ok::<_, Infallible>)), JSON);
        response.headers_mut().insert(header::CONTENT_LENGTH, length.into());
        response
    }
}
