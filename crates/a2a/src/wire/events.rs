//! Whole Server-Sent Events frames.

use raw_json::Json;

use super::{
    error::RpcError,
    model::{ArtifactUpdate, Revision, Status, Task},
    reply::{ReplyTo, write_task_event},
    spelled::{Spelled, write_json},
};

/// Writes one task's stream. Each method appends one frame to `out`.
#[derive(Debug, Clone)]
pub struct EventWriter {
    revision: Revision,
    /// `data: {"jsonrpc":"2.0","id":…,"result":`
    envelope: Vec<u8>,
    /// `"taskId":…,"contextId":…`
    ids: Vec<u8>,
}

impl EventWriter {
    /// A comment, which keeps a silent stream open. A ping with data would break stock clients.
    pub const KEEP_ALIVE: &'static [u8] = b":\n\n";

    pub fn new(reply: &ReplyTo, task_id: &str, context_id: &str) -> Self {
        let mut envelope = Vec::with_capacity(48 + reply.id.as_json().len());
        envelope.extend_from_slice(b"data: ");
        reply.open(&mut envelope, "result");

        let mut ids = Vec::with_capacity(32 + task_id.len() + context_id.len());
        ids.extend_from_slice(br#""taskId":"#);
        write_json(&mut ids, task_id);
        ids.extend_from_slice(br#","contextId":"#);
        write_json(&mut ids, context_id);
        Self { revision: reply.revision, envelope, ids }
    }

    pub fn task(&self, out: &mut Vec<u8>, task: &Task) {
        frame(out, |out| {
            out.extend_from_slice(&self.envelope);
            write_task_event(out, self.revision, task);
            out.push(b'}');
        });
    }

    pub fn status(&self, out: &mut Vec<u8>, status: &Status, is_final: bool, metadata: Option<&Json>) {
        self.update(out, r#"{"kind":"status-update","#, r#"{"statusUpdate":{"#, |out| {
            out.extend_from_slice(br#","status":"#);
            write_json(out, &Spelled(self.revision, status));
            if self.revision == Revision::V03 {
                out.extend_from_slice(br#","final":"#);
                write_json(out, &is_final);
            }
            if let Some(metadata) = metadata {
                out.extend_from_slice(br#","metadata":"#);
                write_json(out, metadata);
            }
        });
    }

    pub fn artifact(&self, out: &mut Vec<u8>, update: &ArtifactUpdate) {
        self.update(out, r#"{"kind":"artifact-update","#, r#"{"artifactUpdate":{"#, |out| {
            out.extend_from_slice(br#","artifact":"#);
            write_json(out, &Spelled(self.revision, &update.artifact));
            out.extend_from_slice(br#","append":"#);
            write_json(out, &update.append);
            out.extend_from_slice(br#","lastChunk":"#);
            write_json(out, &update.last_chunk);
        });
    }

    fn update(&self, out: &mut Vec<u8>, opening_03: &str, opening_10: &str, members: impl FnOnce(&mut Vec<u8>)) {
        let (opening, closing) = match self.revision {
            Revision::V03 => (opening_03, "}}"),
            Revision::V10 => (opening_10, "}}}"),
        };
        frame(out, |out| {
            out.extend_from_slice(&self.envelope);
            out.extend_from_slice(opening.as_bytes());
            out.extend_from_slice(&self.ids);
            members(out);
            out.extend_from_slice(closing.as_bytes());
        });
    }
}

impl ReplyTo {
    /// An error as one frame.
    pub fn error_event(&self, out: &mut Vec<u8>, error: &RpcError) {
        frame(out, |out| {
            out.extend_from_slice(b"data: ");
            self.error(out, error);
        });
    }
}

fn frame(out: &mut Vec<u8>, line: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    line(out);
    if !out[start..].is_ascii() {
        escape_line_separators(out, start);
    }
    out.extend_from_slice(b"\n\n");
}

/// JSON allows U+0085, U+2028 and U+2029 raw, but some Python clients split a stream's lines at them.
fn escape_line_separators(out: &mut Vec<u8>, start: usize) {
    let line = out.split_off(start);
    let mut rest = &line[..];
    while let Some(at) = rest.iter().position(|byte| matches!(byte, 0xC2 | 0xE2)) {
        out.extend_from_slice(&rest[..at]);
        let (written, read): (&[u8], usize) = match rest[at..] {
            [0xC2, 0x85, ..] => (br"\u0085", 2),
            [0xE2, 0x80, 0xA8, ..] => (br"\u2028", 3),
            [0xE2, 0x80, 0xA9, ..] => (br"\u2029", 3),
            _ => (&rest[at..=at], 1),
        };
        out.extend_from_slice(written);
        rest = &rest[at + read..];
    }
    out.extend_from_slice(rest);
}
