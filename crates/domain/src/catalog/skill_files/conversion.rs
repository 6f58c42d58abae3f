//! Turns an upload's files into text within the limits of one import, and notes each that is left out.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use bytes::Bytes;
use documents::{Deadline, Unreadable};
use serde::{Deserialize, Serialize};
use types::skill_files::SkippedFile;

use super::{
    archive::{Archive, Entry, too_large, unreadable},
    paths::{self, Among},
};
use crate::Result;

const MOST_DOCUMENTS: usize = 20_000;
/// Inside the skill's folder.
const LONGEST_PATH: usize = 512;
const MOST_TEXT: usize = 128 << 20;
/// A web page is many times its text.
const MOST_UNPACKED: usize = 2 << 30;
pub(super) const TIME_FOR_A_FILE: Duration = Duration::from_secs(120);
const TIME_FOR_ALL: Duration = Duration::from_secs(240);

pub(super) struct Conversion {
    archive: Archive,
    deadline: Deadline,
    documents: usize,
    text: usize,
    unpacked: usize,
    pub skipped: Vec<SkippedFile>,
    /// About documents that lack a part.
    pub warnings: Vec<String>,
}

/// Its title is found here, and not while the import holds up other writes.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Document {
    pub title: String,
    pub text: String,
}

/// The files of one skill.
#[derive(Default)]
pub(super) struct Texts {
    /// By their paths inside the skill's folder.
    pub references: BTreeMap<String, Document>,
    /// Those of a kind that is not kept.
    pub unwanted: Vec<SkippedFile>,
    /// Those that would have been kept.
    pub failed: Vec<SkippedFile>,
    /// The paths of those that could not be read.
    pub unread: BTreeSet<String>,
    pub drafts: BTreeSet<String>,
}

enum Outcome {
    Text(String),
    Draft,
    /// With its cause.
    Unread(String),
}

impl Conversion {
    pub fn of(archive: Archive) -> Self {
        let deadline = Deadline::after(TIME_FOR_ALL);
        Self { archive, deadline, documents: 0, text: 0, unpacked: 0, skipped: Vec::new(), warnings: Vec::new() }
    }

    /// A file that is not converted.
    pub fn whole(&mut self, entry: &Entry) -> Result<Bytes> {
        let bytes = self.archive.read(entry.position).map_err(unreadable)?;
        self.count(bytes.len(), bytes.len())?;
        Ok(bytes)
    }

    /// `folder` begins the path of each entry, and is empty or ends in a slash.
    pub fn texts(&mut self, folder: &str, entries: &[Entry], among: Among) -> Result<Texts> {
        let mut texts = Texts::default();
        for entry in entries {
            let inside = &entry.path[folder.len()..];
            let skipped = |cause: String| SkippedFile { path: inside.into(), cause };
            if let Some(hidden) = paths::hidden_part(inside) {
                self.skip(format!("{folder}{hidden}"), "It is hidden, or belongs to a program.");
                continue;
            }
            match paths::imported(inside, among) {
                Err(Unreadable::NoDocument) if among == Among::SkillFiles => {
                    texts.unwanted.push(skipped("It is a script, a template or no document.".into()));
                }
                Err(cause) => texts.unwanted.push(skipped(cause.to_string())),
                Ok((path, _)) if path.len() > LONGEST_PATH => {
                    texts.failed.push(skipped(format!("Its path is over {LONGEST_PATH} bytes.")));
                }
                Ok((path, _)) if texts.references.contains_key(path) => {
                    texts.failed.push(skipped("An earlier file has the same path.".into()));
                }
                Ok((path, format)) => match self.text_of(entry, format)? {
                    Outcome::Text(text) => {
                        texts.references.insert(path.into(), Document { title: search::title(path, &text), text });
                    }
                    Outcome::Draft => {
                        texts.drafts.insert(path.into());
                        texts.failed.push(skipped(Unreadable::Draft.to_string()));
                    }
                    Outcome::Unread(cause) => {
                        texts.unread.insert(path.into());
                        texts.failed.push(skipped(cause));
                    }
                },
            }
        }
        for SkippedFile { path, cause } in texts.failed.iter().chain(&texts.unwanted) {
            self.skip(format!("{folder}{path}"), cause);
        }
        Ok(texts)
    }

    pub fn skip(&mut self, path: String, cause: &str) {
        self.skipped.push(SkippedFile { path, cause: cause.into() });
    }

    fn text_of(&mut self, entry: &Entry, format: documents::Format) -> Result<Outcome> {
        let bytes = match self.archive.read(entry.position) {
            Ok(bytes) => bytes,
            Err(cause) => {
                return self.count(0, 0).map(|()| Outcome::Unread(format!("It cannot be unpacked: {cause}.")));
            }
        };
        let deadline = Deadline::after(TIME_FOR_A_FILE).min(self.deadline);
        let converted = documents::convert(format, &entry.path, &bytes, deadline);
        self.documents += usize::from(converted.is_ok());
        self.count(bytes.len(), converted.as_ref().map_or(0, |converted| converted.text.len()))?;
        Ok(match converted {
            Ok(converted) => {
                self.warnings.extend(converted.warning.map(|warning| format!("{}: {warning}", entry.path)));
                Outcome::Text(converted.text)
            }
            Err(Unreadable::Draft) => Outcome::Draft,
            Err(cause) => Outcome::Unread(cause.to_string()),
        })
    }

    fn count(&mut self, unpacked: usize, text: usize) -> Result<()> {
        (self.unpacked, self.text) = (self.unpacked + unpacked, self.text + text);
        let excess = match () {
            () if self.documents > MOST_DOCUMENTS => format!("There are more than {MOST_DOCUMENTS} documents"),
            () if self.text > MOST_TEXT => format!("The files hold more than {} MiB of text", MOST_TEXT >> 20),
            () if self.unpacked > MOST_UNPACKED => format!("The zip unpacks to more than {} GiB", MOST_UNPACKED >> 30),
            () if self.deadline.has_passed() => format!("Converting takes over {} s", TIME_FOR_ALL.as_secs()),
            () => return Ok(()),
        };
        Err(too_large(format!("{excess}. Import them as several skills.")))
    }
}
