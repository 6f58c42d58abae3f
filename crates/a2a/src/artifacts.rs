//! Applying updates to a task's artifacts. This one function serves a running turn, a replica that follows it, and a
//! client.

use crate::{
    metadata::merge_metadata,
    wire::model::{Artifact, Content, Part},
};

/// The artifact that holds an answer which came with none of its own.
pub const ANSWER: &str = "answer";

/// A place in an artifact: after so many parts, of the last of which only so many bytes of text count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    parts: usize,
    text_bytes: usize,
}

/// What an update did to one artifact.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Applied {
    pub index: usize,
    /// Where the new content begins. None if the artifact is new or was replaced.
    pub from: Option<Position>,
    pub to: Position,
    /// Whether its name, description, metadata or extensions changed.
    pub changed_head: bool,
}

impl Applied {
    pub fn is_nothing(&self) -> bool {
        self.from == Some(self.to) && !self.changed_head
    }
}

/// Adds, replaces or, with `append`, extends the artifact with the id of `update`.
///
/// Text that is appended to text joins it in one part. A replacement that only repeats or extends the artifact counts
/// as appending the rest, so an agent that sends its whole text again and again costs its readers nothing.
pub fn apply(artifacts: &mut Vec<Artifact>, mut update: Artifact, append: bool) -> Applied {
    let index = artifacts.iter().position(|held| held.artifact_id == update.artifact_id).unwrap_or(artifacts.len());
    if let Some(held) = artifacts.get_mut(index)
        && let Some(more) = if append { Some(std::mem::take(&mut update.parts)) } else { held.rest_in(&update) }
    {
        let (from, changed_head) = (Some(held.end()), held.merge_head(update));
        held.append(more);
        return Applied { index, from, to: held.end(), changed_head };
    }
    // An artifact must have a part.
    if update.parts.is_empty() {
        update.parts.push(Part::text(""));
    }
    let to = update.end();
    match artifacts.get_mut(index) {
        Some(held) => *held = update,
        None => artifacts.push(update),
    }
    Applied { index, from: None, to, changed_head: true }
}

impl Artifact {
    /// What `applied` did to this artifact, as the artifact of an update. It must only have been appended to since.
    pub fn chunk(&self, applied: &Applied) -> Self {
        let Applied { from, to, .. } = *applied;
        let parts = self.parts[..to.parts].iter().enumerate().skip(from.map_or(0, |from| from.parts.saturating_sub(1)));
        let parts = parts.filter_map(|(index, part)| {
            let continued = from.filter(|from| from.parts == index + 1);
            let Some(text) = part.as_text() else { return continued.is_none().then(|| part.clone()) };
            let end = if index + 1 == to.parts { to.text_bytes } else { text.len() };
            let text = &text[continued.map_or(0, |from| from.text_bytes)..end];
            (continued.is_none() || !text.is_empty()).then(|| part.with_content(Content::Text(text.into())))
        });
        let mut parts: Vec<Part> = parts.collect();
        if parts.is_empty() {
            parts.push(Part::text(""));
        }
        if applied.changed_head { self.with_parts(parts) } else { Self::new(&self.artifact_id, parts) }
    }

    /// Other parts under this artifact's id, name, description, metadata and extensions.
    pub fn with_parts(&self, parts: Vec<Part>) -> Self {
        let (name, description) = (self.name.clone(), self.description.clone());
        let (metadata, extensions) = (self.metadata.clone(), self.extensions.clone());
        Self { name, description, metadata, extensions, ..Self::new(&self.artifact_id, parts) }
    }

    /// An SDK stores each appended chunk as a part of its own. If this is such a copy of `held`, joins its text too.
    pub fn joined_like(self, held: &Self) -> Self {
        if self.parts.len() < 2 || held.rest_in(&self).is_some() {
            return self;
        }
        let mut joined = self.with_parts(Vec::new());
        self.parts.iter().for_each(|part| joined.append(vec![part.clone()]));
        if held.rest_in(&joined).is_some() { joined } else { self }
    }

    fn end(&self) -> Position {
        Position { parts: self.parts.len(), text_bytes: self.parts.last().and_then(Part::as_text).map_or(0, str::len) }
    }

    /// Empty text is dropped: it only carries `lastChunk`.
    fn append(&mut self, more: Vec<Part>) {
        let mut more = more.into_iter().filter(|part| part.as_text() != Some("")).peekable();
        if let Some(last) = self.parts.last_mut()
            && let Some(next) = more.next_if(|next| continues(last, next))
            && let (Content::Text(text), Some(piece)) = (&mut last.content, next.as_text())
        {
            text.push_str(piece);
        }
        self.parts.extend(more);
    }

    /// The parts that, appended, turn this artifact into `whole`. None if no parts do.
    fn rest_in(&self, whole: &Self) -> Option<Vec<Part>> {
        let (last, earlier) = self.parts.split_last()?;
        let (in_its_place, later) = whole.parts.strip_prefix(earlier)?.split_first()?;
        if self.with_parts(Vec::new()) != whole.with_parts(Vec::new())
            || later.iter().any(|part| part.as_text() == Some(""))
        {
            return None;
        }
        if in_its_place == last {
            return later.first().is_none_or(|next| !continues(last, next)).then(|| later.into());
        }
        let piece = Content::Text(
            in_its_place.as_text()?.strip_prefix(last.as_text()?).filter(|rest| !rest.is_empty())?.into(),
        );
        let piece = Some(last.with_content(piece.clone()))
            .filter(|like_last| *like_last == in_its_place.with_content(piece))?;
        Some([piece].into_iter().chain(later.iter().cloned()).collect())
    }

    /// An appended chunk can supply what the artifact lacks, and add metadata.
    fn merge_head(&mut self, chunk: Self) -> bool {
        let mut has_changed = merge_metadata(&mut self.metadata, chunk.metadata);
        for (held, given) in [(&mut self.name, chunk.name), (&mut self.description, chunk.description)] {
            if held.is_none() && given.is_some() {
                (*held, has_changed) = (given, true);
            }
        }
        if self.extensions.is_empty() && !chunk.extensions.is_empty() {
            (self.extensions, has_changed) = (chunk.extensions, true);
        }
        has_changed
    }
}

/// Whether `next` is more of the same text: it says nothing else of itself than `last` does.
fn continues(last: &Part, next: &Part) -> bool {
    fn agrees<T: PartialEq>(last: &Option<T>, next: &Option<T>) -> bool {
        next.is_none() || next == last
    }
    last.as_text().is_some()
        && next.as_text().is_some()
        && agrees(&last.filename, &next.filename)
        && agrees(&last.media_type, &next.media_type)
        && agrees(&last.metadata, &next.metadata)
}
