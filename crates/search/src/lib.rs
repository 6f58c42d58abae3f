//! Documents cut into passages, and finding them by words and by meaning.

mod document;
mod found;
mod front_matter;
mod index;
mod library;
mod links;
mod markup;
mod passages;
mod postings;
mod question;
mod ranking;
mod sentences;
mod site;
mod skill;
mod skill_index;
mod tag;
mod verdict;
mod word_scores;
mod words;

pub use document::{clean, title};
pub use embeddings::{Model, ModelError, Vector};
pub use found::Found;
pub use index::{Hit, Index};
pub use library::{Library, Matches, WordSearch};
pub use passages::Passage;
pub use question::{LONGEST_QUESTION, asked_in};
pub use skill::{Reference, Skill};
pub use skill_index::SkillIndex;
pub use verdict::Verdict;
pub use words::{filing_terms, find_term, matching_words, terms};
