//! The files of a task. Their bytes are stored apart, and in the task's row an address of our own stands for each.

use std::collections::BTreeMap;

use a2a::{Content, Part};
use bytes::Bytes;
use sha2::{Digest, Sha256};
use types::{AgentId, FileId, TaskId, tasks::FileView};

use crate::{base::PublicUrl, engines::FILE_SCHEME};

/// In both directions together, with files that were replaced since.
pub(crate) const MAX_TASK_FILE_BYTES: usize = 100 << 20;

/// How a caller is handed a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Delivery {
    /// As bytes in its part.
    Inline,
    /// As an address at the door.
    Served,
}

/// What stands for a file in a stored part, written as `doorplate:inline/{id}/{bytes}`.
struct Reference {
    delivery: Delivery,
    id: FileId,
    bytes: usize,
}

impl Reference {
    const PREFIXES: [(Delivery, &str); 2] = [(Delivery::Inline, "inline/"), (Delivery::Served, "served/")];

    fn of(part: &Part) -> Option<Self> {
        let Content::Url(address) = &part.content else { return None };
        let address = address.strip_prefix(FILE_SCHEME)?;
        let (delivery, rest) =
            Self::PREFIXES.iter().find_map(|(delivery, prefix)| Some((*delivery, address.strip_prefix(prefix)?)))?;
        let (id, bytes) = rest.split_once('/')?;
        Some(Self { delivery, id: id.parse().ok()?, bytes: bytes.parse().ok()? })
    }

    fn address(&self) -> String {
        format!("{FILE_SCHEME}{}{}/{}", Self::PREFIXES[self.delivery as usize].1, self.id, self.bytes)
    }
}

/// The files of one task that are in memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct TaskFiles {
    /// Those that are stored come first.
    held: Vec<(FileId, Bytes)>,
    stored: usize,
    /// Of all the task's files, in memory or not.
    pub total_bytes: usize,
    /// What the address of a served file begins with.
    address: String,
}

impl TaskFiles {
    pub(super) fn stored_with(total_bytes: usize) -> Self {
        Self { total_bytes, ..Self::default() }
    }

    /// The inline files among `parts` that are not in memory, each once and with its size.
    pub(super) fn missing<'a>(&self, parts: impl IntoIterator<Item = &'a Part>) -> BTreeMap<FileId, usize> {
        inline_among(parts).filter(|file| self.bytes_of(file.id).is_none()).map(|file| (file.id, file.bytes)).collect()
    }

    pub(super) fn bytes_in_memory(&self) -> usize {
        self.held.iter().map(|(_, bytes)| bytes.len()).sum()
    }

    /// Holds the `known` files and those that were `read`, all of which are stored.
    pub(super) fn fill(&mut self, known: &Self, read: Vec<(FileId, Bytes)>) {
        self.held = [known.held.clone(), read].concat();
        self.stored = self.held.len();
    }

    /// Keeps a file, and returns what stands for it.
    pub(super) fn add(&mut self, bytes: Bytes, delivery: Delivery) -> String {
        let digest = Sha256::digest(&bytes);
        let id = FileId(uuid::Builder::from_custom_bytes(std::array::from_fn(|index| digest[index])).into_uuid());
        let address = Reference { delivery, id, bytes: bytes.len() }.address();
        self.hold(id, bytes);
        address
    }

    fn hold(&mut self, id: FileId, bytes: Bytes) {
        if self.bytes_of(id).is_none() {
            self.total_bytes += bytes.len();
            self.held.push((id, bytes));
        }
    }

    /// Takes the bytes out of `parts`.
    pub(super) fn take_from(&mut self, parts: &mut [Part]) {
        for part in parts {
            if let Content::Raw(bytes) = &part.content {
                part.content = Content::Url(self.add(bytes.clone(), Delivery::Inline));
            }
        }
    }

    /// Gives `parts` their files as a caller is handed them.
    pub(super) fn put_into(&self, parts: &mut [Part]) {
        for part in parts {
            match Reference::of(part) {
                Some(Reference { delivery: Delivery::Served, id, .. }) => {
                    part.content = Content::Url(format!("{}{id}", self.address))
                }
                Some(Reference { id, .. }) if let Some(bytes) = self.bytes_of(id) => {
                    part.content = Content::Raw(bytes.clone())
                }
                _ => {}
            }
        }
    }

    /// Adds the files of `other`, which are new to the task.
    pub(super) fn extend(&mut self, other: &Self) {
        for (id, bytes) in &other.held {
            self.hold(*id, bytes.clone());
        }
    }

    pub(super) fn serve_at(&mut self, origin: &PublicUrl, agent: AgentId, task: TaskId) {
        self.address = format!("{}/tasks/{task}/files/", origin.door(agent));
    }

    pub(super) fn unstored(&self) -> Vec<(FileId, Bytes)> {
        self.held[self.stored..].to_vec()
    }

    /// For the first `count` of those that were [`TaskFiles::unstored`].
    pub(super) fn mark_stored(&mut self, count: usize) {
        self.stored += count;
    }

    /// Forgets the files that could not be stored.
    pub(super) fn drop_unstored(&mut self) {
        self.total_bytes -= self.held.drain(self.stored..).map(|(_, bytes)| bytes.len()).sum::<usize>();
    }

    pub(super) fn bytes_of(&self, id: FileId) -> Option<&Bytes> {
        self.held.iter().find(|(held, _)| *held == id).map(|(_, bytes)| bytes)
    }
}

/// The bytes that a reply with these stored `parts` carries in files. One file can stand in many parts.
pub(super) fn inline_bytes<'a>(parts: impl IntoIterator<Item = &'a Part>) -> usize {
    inline_among(parts).map(|file| file.bytes).sum()
}

fn inline_among<'a>(parts: impl IntoIterator<Item = &'a Part>) -> impl Iterator<Item = Reference> {
    parts.into_iter().filter_map(Reference::of).filter(|file| file.delivery == Delivery::Inline)
}

/// The files among stored `parts`, as a team sees them.
pub(super) fn views<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Vec<FileView> {
    let view = |part: &Part| {
        let Content::Url(address) = &part.content else { return None };
        let held = Reference::of(part);
        Some(FileView {
            name: part.filename.clone(),
            media_type: part.media_type.clone(),
            id: held.as_ref().map(|file| file.id),
            bytes: held.as_ref().map(|file| file.bytes),
            url: held.is_none().then(|| address.clone()),
        })
    };
    parts.into_iter().filter_map(view).collect()
}
