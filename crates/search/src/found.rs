use std::sync::Arc;

use crate::{
    links,
    passages::Passage,
    skill::{Reference, Skill},
    skill_index::{Page, SkillIndex},
    words::matching_words,
};

/// A passage that matches a question.
#[derive(Clone)]
pub struct Found {
    pub(crate) index: Arc<SkillIndex>,
    pub(crate) entry: usize,
    /// Its similarity, and a little for its words.
    pub(crate) score: f32,
    /// The share of the question's words that it has, from 0 to 1. Rare words count for more.
    pub coverage: f32,
    /// It has one word of a question that is about something else.
    pub(crate) is_stray: bool,
    /// How close it is in meaning, up to 1. None if either it or the question has no vector.
    pub similarity: Option<f32>,
}

impl Found {
    pub fn skill(&self) -> &Skill {
        &self.index.skill
    }

    /// None for a passage of the body.
    pub fn reference(&self) -> Option<&Reference> {
        self.page().reference.map(|file| &self.skill().references[file])
    }

    pub fn passage(&self) -> &Passage {
        &self.index.entries[self.entry].passage
    }

    /// Of its document, or else its skill's name.
    pub fn title(&self) -> &str {
        &self.page().title
    }

    /// Where its document is published.
    pub fn address(&self) -> Option<&str> {
        self.page().address.as_deref()
    }

    /// Its title and nearest heading as Markdown, which links to its address if it has one.
    pub fn citation(&self) -> String {
        let place = match self.passage().headings.last() {
            Some(heading) => format!("{} › {heading}", self.title()),
            None => self.title().into(),
        };
        let place = place.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('<', "\\<");
        match self.address() {
            Some(address) => format!("[{place}]({})", links::escaped(address)),
            None => place,
        }
    }

    /// The words of `question` that it has, in its text or above it.
    pub fn matching_words(&self, question: &str) -> Vec<String> {
        let texts = [self.index.entries[self.entry].page, self.index.first_passage() + self.entry];
        matching_words(question, &texts.map(|text| self.index.wording(text)).join("\n"))
    }

    pub fn is_same_passage(&self, other: &Self) -> bool {
        std::ptr::eq(self.passage(), other.passage())
    }

    /// A skill's body is no document: each of its passages stands alone.
    pub(crate) fn is_same_document(&self, other: &Self) -> bool {
        self.reference().is_some() && std::ptr::eq(self.page(), other.page())
    }

    fn page(&self) -> &Page {
        &self.index.pages[self.index.entries[self.entry].page]
    }
}
