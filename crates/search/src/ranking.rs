//! Mixes words and meaning into one score for each passage.
//!
//! Meaning leads, because askers use words of their own. Words take over when a passage has most of a long question's
//! very words, as with a manual's terms, which the model cannot tell apart. The weights come from the benchmark.

use std::sync::Arc;

use embeddings::Vector;

use crate::{
    found::Found,
    skill_index::SkillIndex,
    word_scores::{SkillScores, WordScores},
};

/// Of a passage's word score, beside its similarity: always, and added when words take over.
const WORDS_WEIGHT: f32 = 0.04;
const PRECISE_WORDS_WEIGHT: f32 = 1.5;
/// Of the mean similarity of a document's passages. One that is all about the question beats one that touches on it.
const DOCUMENT_WEIGHT: f32 = 0.3;
/// Of the closest of a passage, its headings and its title. A mean alone hides the one that says just what is asked.
const CLOSEST_WEIGHT: f32 = 0.2;
/// A passage that has none of the question's words and is less alike than this is no match at all.
pub(crate) const LEAST_SIMILARITY: f32 = 0.22;

/// How alike the question is to each text of a skill, and on average to each page's passages.
struct Similarities {
    texts: Vec<Option<f32>>,
    pages: Vec<f32>,
}

struct Candidate {
    rank: f32,
    score: f32,
    similarity: Option<f32>,
    skill: usize,
    entry: usize,
}

/// Best first. The earlier passage wins a tie.
pub(crate) fn best(
    indexes: &[Arc<SkillIndex>],
    words: &WordScores,
    meaning: Option<&Vector>,
    limit: usize,
) -> Vec<Found> {
    let further_weight = if meaning.is_some() { PRECISE_WORDS_WEIGHT * precision(indexes, words) } else { 0.0 };
    let mut best: Vec<Candidate> = Vec::new();
    for (skill, (index, scores)) in indexes.iter().zip(&words.skills).enumerate() {
        let similarities = meaning.map(|meaning| Similarities::new(index, meaning));
        for entry in 0..index.entries.len() {
            let by_words = by_words(index, scores, entry);
            let similarity = similarities.as_ref().and_then(|similarities| by_meaning(index, similarities, entry));
            if by_words == 0.0 && similarity.is_none_or(|similarity| similarity < LEAST_SIMILARITY) {
                continue;
            }
            // A passage that has no vector yet competes with the similarity that such words usually come with.
            let score = WORDS_WEIGHT * by_words + similarity.unwrap_or_else(|| (0.2 + 0.15 * by_words).min(0.7));
            let rank = score + further_weight * by_words;
            if best.len() < limit || best.last().is_some_and(|last| last.rank < rank) {
                best.insert(
                    best.partition_point(|other| other.rank >= rank),
                    Candidate { rank, score, similarity, skill, entry },
                );
                best.truncate(limit);
            }
        }
    }
    let found = best.into_iter().map(|Candidate { score, similarity, skill, entry, .. }| Found {
        index: indexes[skill].clone(),
        coverage: words.coverage(&indexes[skill], entry),
        is_stray: words.is_stray(&indexes[skill], entry),
        entry,
        score,
        similarity,
    });
    found.collect()
}

/// How far words take over, from 0 to 1. Two or three of them meet in some passage by chance.
fn precision(indexes: &[Arc<SkillIndex>], words: &WordScores) -> f32 {
    let scores = indexes.iter().zip(&words.skills);
    let scores =
        scores.flat_map(|(index, scores)| (0..index.entries.len()).map(|entry| by_words(index, scores, entry)));
    (scores.fold(0.0, f32::max) - 2.0).clamp(0.0, 1.0) * ((words.terms as f32 - 3.0) / 2.0).clamp(0.0, 1.0)
}

/// For its own words, its headings', its title's and its whole page's.
fn by_words(index: &SkillIndex, scores: &SkillScores, entry: usize) -> f32 {
    let (page, section) = (index.entries[entry].page, index.entries[entry].section);
    // A document's title is among its passages' words already, and a skill's name is not.
    let title_weight = if page == 0 { 1.0 } else { 0.3 };
    let own = scores.texts[index.first_passage() + entry]
        + 0.4 * section.map_or(0.0, |section| scores.texts[section])
        + title_weight * scores.texts[page];
    if own > 0.0 { own + scores.pages[page] } else { 0.0 }
}

impl Similarities {
    fn new(index: &SkillIndex, meaning: &Vector) -> Self {
        let texts = Vec::from_iter((0..index.texts()).map(|text| index.vector(text)?.similarity(meaning)));
        let pages = index.pages.iter().map(|page| {
            let known = texts[index.first_passage()..][page.entries.clone()].iter().flatten();
            known.clone().sum::<f32>() / known.count().max(1) as f32
        });
        Self { pages: pages.collect(), texts }
    }
}

/// A document is about what its title says. A skill's body may hold many subjects, so there the headings count.
fn by_meaning(index: &SkillIndex, Similarities { texts, pages }: &Similarities, entry: usize) -> Option<f32> {
    let own = texts[index.first_passage() + entry]?;
    let (page, section) = (index.entries[entry].page, index.entries[entry].section);
    let title = texts[page].unwrap_or(own);
    let headings = section.and_then(|section| texts[section]).unwrap_or(title);
    if page == 0 {
        return Some(own.max(0.7 * own + 0.3 * headings));
    }
    let mean = (1.0 - DOCUMENT_WEIGHT) * (0.7 * own + 0.1 * headings + 0.2 * title) + DOCUMENT_WEIGHT * pages[page];
    Some((1.0 - CLOSEST_WEIGHT) * mean + CLOSEST_WEIGHT * own.max(headings).max(title))
}
