//! BM25 search over a fixed set of texts.

use std::collections::{HashMap, HashSet};

use crate::words::{Purpose, each_word, term_of};

/// How soon repeats of a term stop adding to a score.
const K1: f32 = 1.2;
/// How much a long document is discounted.
const B: f32 = 0.75;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// The text's position among those the index was built from.
    pub document: usize,
    pub score: f32,
}

/// An inverted index whose postings hold finished scores, so that a query only adds them up.
#[derive(Debug, Clone, Default)]
pub struct Index {
    postings: HashMap<Box<str>, Box<[Posting]>>,
    documents: usize,
}

#[derive(Debug, Clone, Copy)]
struct Posting {
    document: u32,
    /// The term's count while the index is built, then its score.
    weight: f32,
}

impl Index {
    pub fn build(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut slot_of_term: HashMap<Box<str>, usize> = HashMap::new();
        // Stemming is the slow step, so each spelling is stemmed once.
        let mut slot_of_word: HashMap<Box<str>, usize> = HashMap::new();
        let mut lists: Vec<Vec<Posting>> = Vec::new();
        let mut lengths: Vec<f32> = Vec::new();

        for (document, text) in (0u32..).zip(texts) {
            let mut length = 0.0;
            each_word(text.as_ref(), Purpose::Indexing, |word| {
                let slot = slot_of_word.get(word).copied().unwrap_or_else(|| {
                    let slot = *slot_of_term.entry(term_of(word).into()).or_insert(lists.len());
                    lists.resize_with(slot_of_term.len(), Vec::new);
                    slot_of_word.insert(word.into(), slot);
                    slot
                });
                match lists[slot].last_mut() {
                    Some(posting) if posting.document == document => posting.weight += 1.0,
                    _ => lists[slot].push(Posting { document, weight: 1.0 }),
                }
                length += 1.0;
            });
            lengths.push(length);
        }

        let average_length = lengths.iter().sum::<f32>() / lengths.len() as f32;
        let postings = slot_of_term.into_iter().map(|(term, slot)| {
            let mut list = std::mem::take(&mut lists[slot]);
            let rarity = (((lengths.len() - list.len()) as f32 + 0.5) / (list.len() as f32 + 0.5)).ln_1p();
            for Posting { document, weight } in &mut list {
                let saturation = K1 * (1.0 - B + B * lengths[*document as usize] / average_length);
                *weight = rarity * *weight * (K1 + 1.0) / (*weight + saturation);
            }
            (term, list.into())
        });
        Self { postings: postings.collect(), documents: lengths.len() }
    }

    /// The best documents that share a term with the query, best first; the earlier one wins a tie.
    pub fn search(&self, query: &str, limit: usize) -> Vec<Hit> {
        let mut scores = vec![0f32; self.documents];
        let mut counted = HashSet::new();
        each_word(query, Purpose::Asking, |word| {
            if let Some((term, postings)) = self.postings.get_key_value(&*term_of(word))
                && counted.insert(term)
            {
                for posting in postings {
                    scores[posting.document as usize] += posting.weight;
                }
            }
        });

        let scored = scores.into_iter().enumerate().map(|(document, score)| Hit { document, score });
        let mut hits: Vec<Hit> = scored.filter(|hit| hit.score > 0.0).collect();
        let best_first = |a: &Hit, b: &Hit| b.score.total_cmp(&a.score).then(a.document.cmp(&b.document));
        if hits.len() > limit {
            hits.select_nth_unstable_by(limit, best_first);
            hits.truncate(limit);
        }
        hits.sort_unstable_by(best_first);
        hits
    }
}
