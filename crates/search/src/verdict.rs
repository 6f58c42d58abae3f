//! Whether the best passage answers the question.

use crate::{found::Found, words::is_unspaced};

/// The more passages there are, the better the best one matches by chance. The bars rise until there are this many.
const LARGE_LIBRARY: f32 = 100.0;
/// Documents are about one product, so even a few dozen are all somewhat like any question about it.
const LARGE_FOR_DOCUMENTS: f32 = 50.0;
const ALL_WORDS: f32 = 0.99;
const MOST_WORDS: f32 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Answer,
    /// The passages may help.
    Unsure,
    Nothing,
}

pub(crate) fn of(found: &[Found], question: &str, passages: usize) -> Verdict {
    let Some(best) = found.first() else { return Verdict::Nothing };
    let size = |large: f32| (passages as f32 / large).min(1.0);
    let words_bar = size(LARGE_LIBRARY) * words_needed(question);
    let large = if best.reference().is_some() { LARGE_FOR_DOCUMENTS } else { LARGE_LIBRARY };
    let meaning_bar = 0.33 + if best.coverage >= ALL_WORDS { 0.0 } else { 0.1 * size(large) };
    let has_words = |bar| best.coverage > 0.0 && best.coverage >= bar;
    match best.similarity {
        _ if is_settled(found) => Verdict::Answer,
        Some(_) if best.score >= meaning_bar => Verdict::Answer,
        Some(_) if best.score >= 0.7 * meaning_bar || has_words(words_bar) => Verdict::Unsure,
        None if has_words(words_bar) && !best.is_stray => Verdict::Answer,
        None if has_words(words_bar / 2.0) => Verdict::Unsure,
        _ => Verdict::Nothing,
    }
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
