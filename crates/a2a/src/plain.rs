//! Parts and artifacts as plain text, for whoever shows them or prompts with them.

use std::borrow::Cow;

use raw_json::Json;

use crate::{
    artifacts,
    wire::model::{Artifact, ArtifactUpdate, Content, Part},
};

const PARAGRAPH: &str = "\n\n";

/// The text and the JSON of a message's parts, with a line break between two.
pub fn parts_to_text(parts: &[Part]) -> Cow<'_, str> {
    joined(parts, |data| data.as_str().into())
}

/// As [`parts_to_text`], with only the names and values of the JSON.
pub fn parts_to_words(parts: &[Part]) -> Cow<'_, str> {
    joined(parts, |data| lines(data.view().words()))
}

fn joined<'a>(parts: &'a [Part], write_data: impl Fn(&'a Json) -> Cow<'a, str>) -> Cow<'a, str> {
    lines(parts.iter().filter_map(|part| match &part.content {
        Content::Text(text) => Some(text.into()),
        Content::Data(data) => Some(write_data(data)),
        Content::Url(_) | Content::Raw(_) => None,
    }))
}

fn lines<'a>(texts: impl Iterator<Item = Cow<'a, str>>) -> Cow<'a, str> {
    texts.reduce(|text, more| (text.into_owned() + "\n" + &more).into()).unwrap_or_default()
}

/// An answer's text, each part a paragraph, and its JSON.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PlainAnswer {
    pub text: String,
    pub data: Vec<Json>,
}

impl PlainAnswer {
    pub fn of(artifacts: &[Artifact]) -> Self {
        let parts = || artifacts.iter().flat_map(|artifact| &artifact.parts);
        let texts = parts().filter_map(Part::as_text).filter(|text| !text.is_empty());
        Self { text: Vec::from_iter(texts).join(PARAGRAPH), data: parts().filter_map(Part::as_data).cloned().collect() }
    }
}

/// What an update means for someone who shows the [`PlainAnswer`] as it grows.
#[derive(Debug, Clone, PartialEq)]
pub enum Growth {
    /// To be shown after what was.
    More(PlainAnswer),
    /// To be shown in place of what was.
    Rewritten(PlainAnswer),
}

/// Applies `update` to `artifacts`.
pub fn grow(artifacts: &mut Vec<Artifact>, update: ArtifactUpdate) -> Growth {
    let is_written = |part: &Part| part.as_text().is_some_and(|text| !text.is_empty());
    let (count, had_text) = (artifacts.len(), artifacts.iter().flat_map(|artifact| &artifact.parts).any(is_written));
    let open_text = artifacts.last().and_then(|last| Some((last.parts.len() - 1, last.parts.last()?.as_text()?.len())));
    let applied = artifacts::apply(artifacts, update.artifact, update.append);
    let is_at_the_end = applied.index == count || (applied.index + 1 == count && applied.from.is_some());
    if !is_at_the_end && !applied.is_nothing() {
        return Growth::Rewritten(PlainAnswer::of(artifacts));
    }
    let artifact = &artifacts[applied.index];
    let mut more = PlainAnswer::of(&[artifact.chunk(&applied)]);
    let is_same_paragraph = open_text.is_some_and(|(part, bytes)| {
        applied.index < count
            && bytes > 0
            && artifact.parts.get(part).and_then(Part::as_text).is_some_and(|text| text.len() > bytes)
    });
    if had_text && !is_same_paragraph && !more.text.is_empty() {
        more.text.insert_str(0, PARAGRAPH);
    }
    Growth::More(more)
}
