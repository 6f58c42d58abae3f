//! A task's record, and the order in which it grew.

use std::ops::Range;

use a2a::{
    Artifact, ArtifactUpdate, Content, Json, Message, Part,
    artifacts::{self, Applied},
    merge_metadata,
};
use types::tasks::{Remark, TaskState};

use crate::{
    Error,
    engines::Usage,
    tasks::{files::inline_bytes, record::TaskRecord},
};

/// All artifacts and metadata together, without files. A stream's event can hold all of it, and some clients cap an
/// event at 4 MiB.
pub(crate) const MAX_ANSWER_BYTES: usize = 2 << 20;
pub(crate) const MAX_ARTIFACTS: usize = 4_096;
/// In one turn. Replacements do not add to the answer's size, but each takes an entry.
pub(crate) const MAX_UPDATES: usize = 1 << 20;
/// Remarks beyond this are dropped, and the turn goes on.
const MAX_REMARK_BYTES: usize = 256 << 10;

pub(crate) struct Progress {
    /// Its state is always one that has been stored.
    pub record: TaskRecord,
    /// Followers keep a place in these, so a slow one costs no memory.
    pub entries: Vec<Entry>,
    /// What this turn has used, which `record` does not include yet.
    pub spent: Usage,
    /// Set while the ending cannot be stored or read.
    pub error: Option<Error>,
    /// Whether it began with artifacts, which no entry stands for.
    pub has_earlier_artifacts: bool,
    /// One for each of the record's artifacts.
    artifact_states: Vec<ArtifactState>,
    answer_bytes: usize,
    remark_bytes: usize,
}

pub(crate) enum Entry {
    Artifact {
        applied: Applied,
        is_new: bool,
        last_chunk: bool,
    },
    /// A remark by its index, and where the new text of a reasoning lies within it.
    Remark(usize, Range<usize>),
}

#[derive(Default)]
struct ArtifactState {
    bytes: usize,
    /// The entry that last replaced the artifact. Those before it describe content that is gone.
    replaced_at: usize,
    is_closed: bool,
}

/// An update was refused, because the answer would pass a limit.
pub(super) struct TooLarge;

impl Progress {
    pub(super) fn new(record: TaskRecord) -> Self {
        let artifact_states = Vec::from_iter(
            record
                .artifacts
                .iter()
                .map(|artifact| ArtifactState { bytes: size(artifact, false), ..ArtifactState::default() }),
        );
        let answer_bytes =
            artifact_states.iter().map(|state| state.bytes).sum::<usize>() + json_size(record.metadata.as_ref());
        let remark_bytes =
            record.remarks.iter().map(|(Remark::Reasoning { text } | Remark::Tool { name: text })| text.len()).sum();
        let entries = Vec::with_capacity(32);
        Self {
            has_earlier_artifacts: !artifact_states.is_empty(),
            record,
            entries,
            spent: Usage::default(),
            error: None,
            artifact_states,
            answer_bytes,
            remark_bytes,
        }
    }

    /// Whether this turn has nothing more to announce.
    pub fn is_over(&self) -> bool {
        self.record.state != TaskState::Working || self.error.is_some()
    }

    /// About how much a follower can be handed at once, without files.
    pub fn answer_text_bytes(&self) -> usize {
        self.answer_bytes + self.record.status_message.as_ref().map_or(0, message_size)
    }

    /// About the memory that the task takes, without its history.
    pub fn held_bytes(&self) -> usize {
        let parts: usize = self.record.artifacts.iter().map(|artifact| artifact.parts.len()).sum();
        let lists = parts * size_of::<Part>() + self.entries.len() * size_of::<Entry>();
        let state = self.record.engine_state.as_ref().map_or(0, String::len);
        self.answer_text_bytes()
            + self.remark_bytes.min(MAX_REMARK_BYTES)
            + lists
            + state
            + self.record.files.bytes_in_memory()
    }

    /// The bytes of the task's inline files that `update` does not replace.
    pub(super) fn inline_bytes_beside(&self, ArtifactUpdate { artifact, append, .. }: &ArtifactUpdate) -> usize {
        let replaced = self.record.artifacts.iter().filter(|held| !append && held.artifact_id == artifact.artifact_id);
        inline_bytes(self.record.parts()) - inline_bytes(replaced.flat_map(|held| &held.parts))
    }

    pub(super) fn write_artifact_copy(&mut self, mut update: ArtifactUpdate) -> Result<(), TooLarge> {
        if let Some(held) = self.record.artifacts.iter().find(|held| held.artifact_id == update.artifact.artifact_id) {
            update.artifact = update.artifact.joined_like(held);
        }
        self.write_artifact(update)
    }

    pub(super) fn write_artifact(&mut self, update: ArtifactUpdate) -> Result<(), TooLarge> {
        let index = self.record.artifacts.iter().position(|held| held.artifact_id == update.artifact.artifact_id);
        let freed = index.filter(|_| !update.append).map_or(0, |index| self.artifact_states[index].bytes);
        let bytes = size(&update.artifact, update.append && index.is_some());
        if self.answer_bytes - freed + bytes > MAX_ANSWER_BYTES
            || index.unwrap_or(self.artifact_states.len()) >= MAX_ARTIFACTS
            || self.entries.len() >= MAX_UPDATES
        {
            return Err(TooLarge);
        }
        self.answer_bytes = self.answer_bytes - freed + bytes;
        let index = self.apply(update);
        self.artifact_states[index].bytes = self.artifact_states[index].bytes - freed + bytes;
        Ok(())
    }

    pub(super) fn write_metadata(&mut self, more: Json) -> Result<(), TooLarge> {
        if json_size(Some(&more)) > MAX_ANSWER_BYTES {
            return Err(TooLarge);
        }
        let mut metadata = self.record.metadata.clone();
        if merge_metadata(&mut metadata, Some(more)) {
            let bytes = self.answer_bytes - json_size(self.record.metadata.as_ref()) + json_size(metadata.as_ref());
            if bytes > MAX_ANSWER_BYTES {
                return Err(TooLarge);
            }
            (self.record.metadata, self.answer_bytes) = (metadata, bytes);
        }
        Ok(())
    }

    /// `write` returns where the new text of the last remark lies.
    pub(super) fn write_remark(&mut self, bytes: usize, write: impl FnOnce(&mut Vec<Remark>) -> Range<usize>) {
        self.remark_bytes += bytes;
        if self.remark_bytes <= MAX_REMARK_BYTES {
            let new_text = write(&mut self.record.remarks);
            self.entries.push(Entry::Remark(self.record.remarks.len() - 1, new_text));
        }
    }

    /// Takes over what has been stored since the record was read.
    pub(super) fn catch_up(&mut self, mut stored: TaskRecord) {
        let known = self.record.remarks.len();
        let known_reasoning = match self.record.remarks.last() {
            Some(Remark::Reasoning { text }) => text.len(),
            _ => 0,
        };
        for (index, remark) in stored.remarks.iter().enumerate().skip(known.saturating_sub(1)) {
            let from = if index < known { known_reasoning } else { 0 };
            match remark {
                Remark::Reasoning { text } if text.len() > from => {
                    self.entries.push(Entry::Remark(index, from..text.len()))
                }
                Remark::Tool { .. } if index >= known => self.entries.push(Entry::Remark(index, 0..0)),
                _ => {}
            }
        }
        let last_chunk = stored.state == TaskState::Completed;
        self.answer_bytes = stored.artifacts.iter().map(|artifact| size(artifact, false)).sum::<usize>()
            + json_size(stored.metadata.as_ref());
        for artifact in std::mem::take(&mut stored.artifacts) {
            self.apply(ArtifactUpdate { artifact, append: false, last_chunk });
        }
        // A task whose answer could not be stored has less than its checkpoints had. Entries still point into that.
        let remarks =
            std::mem::take(if stored.remarks.len() < known { &mut self.record.remarks } else { &mut stored.remarks });
        self.record = TaskRecord { artifacts: std::mem::take(&mut self.record.artifacts), remarks, ..stored };
    }

    /// Returns the artifact's index.
    fn apply(&mut self, ArtifactUpdate { artifact, append, last_chunk }: ArtifactUpdate) -> usize {
        let mut applied = artifacts::apply(&mut self.record.artifacts, artifact, append);
        let is_new = applied.index == self.artifact_states.len();
        self.artifact_states.extend(is_new.then(ArtifactState::default));
        let state = &mut self.artifact_states[applied.index];
        if applied.is_nothing() && (state.is_closed || !last_chunk) {
            return applied.index;
        }
        state.is_closed = last_chunk;
        if applied.from.is_none() {
            state.replaced_at = self.entries.len();
        }
        // An update must have a part, and an empty text would be one too many after anything but text.
        let ends_in_text = self.record.artifacts[applied.index].parts.last().and_then(Part::as_text).is_some();
        if applied.from == Some(applied.to) && !ends_in_text {
            (applied.from, applied.changed_head) = (None, true);
        }
        self.entries.push(Entry::Artifact { applied, is_new, last_chunk });
        applied.index
    }

    /// The update that the entry at `place` stands for. None if a later one has replaced it.
    pub(super) fn artifact_update(&self, place: usize) -> Option<ArtifactUpdate> {
        let Entry::Artifact { applied, is_new, last_chunk } = &self.entries[place] else { return None };
        let replaced_at = self.artifact_states[applied.index].replaced_at;
        if place < replaced_at {
            // A new artifact is announced in its turn all the same, so that a reader has them in order.
            let replacement = is_new.then(|| self.artifact_update(replaced_at)).flatten()?;
            return Some(ArtifactUpdate { last_chunk: false, ..replacement });
        }
        let mut artifact = self.record.artifacts[applied.index].chunk(applied);
        self.record.files.put_into(&mut artifact.parts);
        Some(ArtifactUpdate { artifact, append: applied.from.is_some(), last_chunk: *last_chunk })
    }
}

/// Roughly the bytes that an artifact, or an appended chunk, adds to its task.
fn size(artifact: &Artifact, is_appended: bool) -> usize {
    let texts = [&artifact.name, &artifact.description]
        .into_iter()
        .flatten()
        .chain([&artifact.artifact_id])
        .chain(&artifact.extensions);
    let head = texts.map(String::len).sum::<usize>() + json_size(artifact.metadata.as_ref());
    parts_size(&artifact.parts) + if is_appended { json_size(artifact.metadata.as_ref()) } else { head }
}

pub(crate) fn message_size(message: &Message) -> usize {
    parts_size(&message.parts)
        + json_size(message.metadata.as_ref())
        + message.extensions.iter().map(String::len).sum::<usize>()
}

fn parts_size(parts: &[Part]) -> usize {
    let size = |part: &Part| {
        let content = match &part.content {
            Content::Text(text) | Content::Url(text) => text.len(),
            Content::Data(data) => json_size(Some(data)),
            Content::Raw(_) => 0,
        };
        content
            + [&part.filename, &part.media_type].into_iter().flatten().map(String::len).sum::<usize>()
            + json_size(part.metadata.as_ref())
    };
    // The first part is free, because an appended piece of text joins the part before it.
    parts.iter().map(size).sum::<usize>() + parts.len().saturating_sub(1) * r#"{"text":""},"#.len()
}

fn json_size(json: Option<&Json>) -> usize {
    json.map_or(0, |json| json.as_str().len())
}
