//! How well a question's words match each text and each whole page of a library.

use std::sync::Arc;

use crate::{
    postings::{Posting, rarity, score},
    question::{LONGEST_QUESTION, asked_in, has_english_word},
    skill_index::SkillIndex,
    words::{is_telling, terms},
};

/// With this many telling words that the library has nowhere, a question is about something else.
const UNKNOWN_WORDS: usize = 2;
/// Further words of a question say no more about whether it is answered.
const ENOUGH_WORDS: usize = 4;

/// Scores are BM25 as a share of the question's weight, so 1 is about every word once, whatever the question.
pub(crate) struct WordScores {
    /// The terms that the library has, after their share of the question's weight.
    known: Vec<(f32, String)>,
    /// How many telling ones it lacks. Those of a long message do not count, since most are of a pasted document.
    unknown: usize,
    /// How many different ones the question has.
    pub terms: usize,
    pub skills: Vec<SkillScores>,
}

pub(crate) struct SkillScores {
    pub texts: Vec<f32>,
    pub pages: Vec<f32>,
}

impl WordScores {
    pub fn new(indexes: &[Arc<SkillIndex>], question: &str) -> Self {
        let texts: usize = indexes.iter().map(|index| index.texts()).sum();
        let pages: usize = indexes.iter().map(|index| index.pages.len()).sum();
        let words: f32 = indexes.iter().map(|index| index.postings.words).sum();
        let (text_length, page_length) = (words / texts as f32, words / pages as f32);
        let zeros = |index: &Arc<SkillIndex>| SkillScores {
            texts: vec![0.0; index.texts()],
            pages: vec![0.0; index.pages.len()],
        };
        let mut skills: Vec<_> = indexes.iter().map(zeros).collect();

        let (mut known, mut weight, mut page_weight, mut on_pages) = (Vec::new(), 0.0, 0.0, Vec::new());
        let terms = terms(question);
        let (count, mut unknown) = (terms.len(), 0);
        let counts_unknown = counts_unknown_words(question);
        for term in terms {
            let lists: Vec<_> = indexes.iter().map(|index| index.postings.of(&term)).collect();
            let having = lists.iter().map(|list| list.len()).sum();
            let text_rarity = rarity(having, texts);
            on_pages.clear();
            for (skill, (index, list)) in indexes.iter().zip(&lists).enumerate() {
                for &Posting { text, count } in *list {
                    let text = text as usize;
                    skills[skill].texts[text] += score(text_rarity, count, index.postings.lengths[text], text_length);
                    let Some(entry) = text.checked_sub(index.first_passage()) else { continue };
                    let page = (skill, index.entries[entry].page);
                    match on_pages.last_mut() {
                        Some((last, sum)) if *last == page => *sum += count,
                        _ => on_pages.push((page, count)),
                    }
                }
            }
            let page_rarity = rarity(on_pages.len(), pages);
            for &((skill, page), count) in &on_pages {
                skills[skill].pages[page] += score(page_rarity, count, indexes[skill].pages[page].length, page_length);
            }
            (weight, page_weight) = (weight + text_rarity, page_weight + page_rarity);
            unknown += usize::from(having == 0 && counts_unknown && is_telling(&term));
            known.extend((having > 0).then_some((text_rarity, term)));
        }

        if !known.is_empty() {
            known.iter_mut().for_each(|(share, _)| *share /= weight);
            for SkillScores { texts, pages } in &mut skills {
                texts.iter_mut().for_each(|score| *score /= weight);
                pages.iter_mut().for_each(|score| *score /= page_weight);
            }
        }
        Self { known, unknown, terms: count, skills }
    }

    /// The share of the question's weight that is in a passage or in its page's title.
    pub fn coverage(&self, index: &SkillIndex, entry: usize) -> f32 {
        self.shares(index, entry).fold(0.0, |sum, share| sum + share)
    }

    /// Whether a passage has only one word of a question that is about something else.
    pub fn is_stray(&self, index: &SkillIndex, entry: usize) -> bool {
        self.unknown >= UNKNOWN_WORDS && self.shares(index, entry).count() <= 1
    }

    /// How many more of `question`'s telling words the library has than lacks. None where unknown words do not count,
    /// and for a message that says more than its question, since the rest may be about anything.
    pub fn balance(&self, question: &str) -> Option<f32> {
        let telling = self.known.iter().filter(|(_, term)| is_telling(term)).count();
        (counts_unknown_words(question) && asked_in(question).is_none())
            .then(|| telling.min(ENOUGH_WORDS) as f32 - self.unknown.min(ENOUGH_WORDS) as f32)
    }

    fn shares(&self, index: &SkillIndex, entry: usize) -> impl Iterator<Item = f32> {
        let texts = [index.first_passage() + entry, index.entries[entry].page];
        let has = move |list: &[Posting]| {
            texts.iter().any(|text| list.binary_search_by_key(text, |posting| posting.text as usize).is_ok())
        };
        self.known.iter().filter(move |(_, term)| has(index.postings.of(term))).map(|(share, _)| *share)
    }
}

/// The fillers are English ones, and other languages have too many forms of a word for "unknown" to mean much.
fn counts_unknown_words(question: &str) -> bool {
    question.len() <= LONGEST_QUESTION && has_english_word(question)
}
