//! Writing JSON without holding its large files a second time, as base64.

use base64::{Engine, engine::general_purpose::STANDARD};
use bytes::Bytes;

use super::model::{Content, Part};

/// Encoded at once. It is a multiple of three, so the pieces join without padding.
const PIECE_BYTES: usize = 48 << 10;
/// Random, so that no caller's text can pass for a stand-in. The file's number follows it in three bytes.
const MARK_BYTES: usize = 15;
const STAND_IN_LETTERS: usize = (MARK_BYTES + 3) / 3 * 4;

/// Files that were taken out of parts before those were written. A short stand-in holds each one's place.
#[derive(Clone, Default)]
pub struct LargeFiles {
    mark: [u8; MARK_BYTES],
    files: Vec<Bytes>,
}

/// JSON whose files are encoded as it is read.
pub struct Spliced {
    /// Last first.
    rest: Vec<Stretch>,
}

enum Stretch {
    Json(Bytes),
    File(Bytes),
}

impl LargeFiles {
    pub fn take_from<'a>(&mut self, parts: impl IntoIterator<Item = &'a mut Part>) {
        for part in parts {
            if let Content::Raw(bytes) = &mut part.content
                && bytes.len() > PIECE_BYTES
            {
                if self.files.is_empty() {
                    aws_lc_rs::rand::fill(&mut self.mark).expect("the system gives random bytes");
                }
                let stand_in = [&self.mark, &self.files.len().to_le_bytes()[..3]].concat();
                self.files.push(std::mem::replace(bytes, stand_in.into()));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// `json` with each stand-in replaced by its file.
    pub fn put_into(self, json: Bytes) -> Spliced {
        let (mut rest, mut end) = (Vec::new(), json.len());
        if !self.is_empty() {
            for at in memchr::memmem::rfind_iter(&json, &STANDARD.encode(self.mark)) {
                let stand_in = STANDARD.decode(&json[at..at + STAND_IN_LETTERS]).expect("our own base64");
                let number = stand_in[MARK_BYTES..].iter().rfold(0, |number, byte| number << 8 | usize::from(*byte));
                rest.push(Stretch::Json(json.slice(at + STAND_IN_LETTERS..end)));
                rest.push(Stretch::File(self.files[number].clone()));
                end = at;
            }
        }
        rest.push(Stretch::Json(json.slice(..end)));
        Spliced { rest }
    }
}

impl Spliced {
    /// Of all the pieces that are still to come.
    pub fn bytes(&self) -> usize {
        let length = |stretch: &Stretch| match stretch {
            Stretch::Json(json) => json.len(),
            Stretch::File(file) => file.len().div_ceil(3) * 4,
        };
        self.rest.iter().map(length).sum()
    }
}

impl Iterator for Spliced {
    type Item = Bytes;

    fn next(&mut self) -> Option<Bytes> {
        Some(match self.rest.pop()? {
            Stretch::Json(json) => json,
            Stretch::File(mut file) => {
                let piece = file.split_to(file.len().min(PIECE_BYTES));
                self.rest.extend((!file.is_empty()).then_some(Stretch::File(file)));
                STANDARD.encode(piece).into()
            }
        })
    }
}
