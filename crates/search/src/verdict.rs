//! Whether the best passage answers the question.

use crate::{found::Found, ranking::LEAST_SIMILARITY, word_scores::WordScores, words::is_unspaced};

/// However few passages are asked for, a verdict looks at this many.
pub(crate) const COMPARED: usize = 6;
/// The more passages there are, the better the best one matches by chance. The bars rise until there are this many.
const LARGE_LIBRARY: f32 = 100.0;
/// Documents are about one product, so even a few dozen are all somewhat like any question about it.
const LARGE_FOR_DOCUMENTS: f32 = 50.0;
const ALL_WORDS: f32 = 0.99;
const MOST_WORDS: f32 = 0.6;
/// With this lead and this balance of words, a document's score counts as it is. The figures come from the benchmark.
const USUAL_LEAD: f32 = 0.11;
const USUAL_BALANCE: f32 = 1.5;
const WORTH_OF_A_WORD: f32 = 0.04;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Answer,
    /// The passages may help.
    Unsure,
    Nothing,
}

pub(crate) fn of(
    found: &[Found],
    words: &WordScores,
    question: &str,
    passages: usize,
    has_all_vectors: bool,
) -> Verdict {
    let Some(best) = found.first() else { return Verdict::Nothing };
    let size = |large: f32| (passages as f32 / large).min(1.0);
    let words_bar = size(LARGE_LIBRARY) * words_needed(question);
    let large = if best.reference().is_some() { LARGE_FOR_DOCUMENTS } else { LARGE_LIBRARY };
    let meaning_bar = 0.33 + if best.coverage >= ALL_WORDS { 0.0 } else { 0.1 * size(large) };
    // Until every passage has its vector, one may lead only because its rivals cannot be seen.
    let has_support = has_all_vectors && best.reference().is_some();
    let score =
        best.score + if has_support { size(large) * support(best, found, words.balance(question)) } else { 0.0 };
    let has_words = |bar| best.coverage > 0.0 && best.coverage >= bar;
    match best.similarity {
        _ if is_settled(found) => Verdict::Answer,
        Some(_) if score >= meaning_bar => Verdict::Answer,
        Some(_) if best.score >= 0.7 * meaning_bar || has_words(words_bar) => Verdict::Unsure,
        None if has_words(words_bar) && !best.is_stray => Verdict::Answer,
        None if has_words(words_bar / 2.0) => Verdict::Unsure,
        _ => Verdict::Nothing,
    }
}

/// What speaks for a document's passage besides its score, or against it. An answer stands out from other documents.
/// Each word that the library has is a reason to expect one, and each that it lacks a reason to doubt.
fn support(best: &Found, found: &[Found], balance: Option<f32>) -> f32 {
    let for_lead = weakest_rival(best, found).map_or(0.0, |rival| (best.score - rival).max(0.0) - USUAL_LEAD);
    for_lead + balance.map_or(0.0, |balance| WORTH_OF_A_WORD * (balance - USUAL_BALANCE))
}

/// None if one document has all the compared places. That says nothing, since it may be the only one.
fn weakest_rival(best: &Found, found: &[Found]) -> Option<f32> {
    let Some(compared) = found.get(..COMPARED) else { return Some(LEAST_SIMILARITY) };
    compared.iter().filter(|other| !other.is_same_document(best)).map(|rival| rival.score).reduce(f32::min)
}

pub(crate) fn is_settled(found: &[Found]) -> bool {
    let Some((best, others)) = found.split_first() else { return false };
    best.coverage >= ALL_WORDS && others.iter().all(|other| other.coverage < MOST_WORDS || other.is_same_document(best))
}

/// Pairs of characters that straddle two words, and a richer grammar, leave more of a question unmatched.
fn words_needed(question: &str) -> f32 {
    match question.chars().find(|&c| c >= '\u{250}' && c.is_alphabetic()) {
        Some(letter) if is_unspaced(letter) => 0.15,
        Some(_) => 0.35,
        None => MOST_WORDS,
    }
}
