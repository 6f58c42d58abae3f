//! An agent's skills, searched as one.

use std::sync::Arc;

use embeddings::{Model, ModelError, Vector};

use crate::{
    found::Found,
    question::{LONGEST_QUESTION, asked_in, has_english_word},
    ranking,
    skill::Skill,
    skill_index::SkillIndex,
    verdict::{self, COMPARED, Verdict},
    word_scores::WordScores,
};

pub struct Library {
    indexes: Vec<Arc<SkillIndex>>,
    passages: usize,
}

pub struct Matches {
    /// Best first.
    pub found: Vec<Found>,
    pub verdict: Verdict,
    /// One place has all of the question's words and no other comes near, so meaning is not needed.
    pub is_settled: bool,
}

/// A search that has come as far as words take it.
pub struct WordSearch {
    pub matches: Matches,
    scores: WordScores,
    limit: usize,
}

impl Library {
    pub fn new(indexes: Vec<Arc<SkillIndex>>) -> Self {
        Self { passages: indexes.iter().map(|index| index.passages()).sum(), indexes }
    }

    pub fn skills(&self) -> impl ExactSizeIterator<Item = &Skill> {
        self.indexes.iter().map(|index| &index.skill)
    }

    pub fn passages(&self) -> usize {
        self.passages
    }

    /// By words, and also by meaning if the question's vector is given.
    pub fn search(&self, question: &str, meaning: Option<&Vector>, limit: usize) -> Matches {
        self.matches(question, &WordScores::new(&self.indexes, question), meaning, limit)
    }

    /// By words, and then by meaning unless they settle it. The model takes milliseconds, so keep it off the async
    /// threads.
    pub fn search_with(&self, model: Option<&Model>, message: &str, limit: usize) -> Result<Matches, ModelError> {
        self.finish_search(model, message, self.begin_search(message, limit))
    }

    /// The part of [`Self::search_with`] that needs no model.
    pub fn begin_search(&self, message: &str, limit: usize) -> WordSearch {
        self.by_words(leading_question(message).unwrap_or(message), limit)
    }

    /// The rest of it. `begun` is of the same library and message.
    pub fn finish_search(
        &self,
        model: Option<&Model>,
        message: &str,
        begun: WordSearch,
    ) -> Result<Matches, ModelError> {
        let (leading, limit) = (leading_question(message), begun.limit);
        let first = self.by_meaning(model, leading.unwrap_or(message), begun)?;
        if first.verdict == Verdict::Answer {
            return Ok(first);
        }
        let Some(other) = leading.map(|_| message).or_else(|| asked_in(message)) else { return Ok(first) };
        let second = self.by_meaning(model, other, self.by_words(other, limit))?;
        Ok(if second.verdict == Verdict::Answer || first.verdict == Verdict::Nothing { second } else { first })
    }

    fn by_words(&self, question: &str, limit: usize) -> WordSearch {
        let scores = WordScores::new(&self.indexes, question);
        WordSearch { matches: self.matches(question, &scores, None, limit), scores, limit }
    }

    fn by_meaning(&self, model: Option<&Model>, question: &str, words: WordSearch) -> Result<Matches, ModelError> {
        let start = &question[..question.floor_char_boundary(LONGEST_QUESTION)];
        // An English model finds any two German or Spanish sentences alike.
        let understands =
            |model: &Model| model.can_read(start) && (has_english_word(start) || model.knows_words(start));
        match model.filter(|model| !words.matches.is_settled && self.passages > 0 && understands(model)) {
            Some(model) => Ok(self.matches(question, &words.scores, Some(&model.embed(start)?), words.limit)),
            None => Ok(words.matches),
        }
    }

    fn matches(&self, question: &str, words: &WordScores, meaning: Option<&Vector>, limit: usize) -> Matches {
        let mut found = ranking::best(&self.indexes, words, meaning, limit.max(COMPARED));
        let has_all_vectors =
            meaning.is_some() && self.indexes.iter().all(|index| index.without_vectors().next().is_none());
        let verdict = verdict::of(&found, words, question, self.passages, has_all_vectors);
        let is_settled = verdict::is_settled(&found);
        found.truncate(limit);
        Matches { found, verdict, is_settled }
    }
}

/// The words around a question can explain it, but in a long message they drown it.
fn leading_question(message: &str) -> Option<&str> {
    Some(message).filter(|message| message.len() > LONGEST_QUESTION).and_then(asked_in)
}
