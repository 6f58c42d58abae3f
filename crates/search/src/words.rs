//! From text to the terms that are searched.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashSet},
    sync::LazyLock,
};

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Anything longer is a code or a hash, which has no stem.
const LONGEST_STEMMED_BYTES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Indexing,
    Asking,
}

/// The distinct terms that a search for this text would look up.
pub fn terms(text: &str) -> BTreeSet<String> {
    let mut terms = BTreeSet::new();
    each_word(text, Purpose::Asking, |word| {
        terms.insert(term_of(word).into_owned());
    });
    terms
}

/// The first `most` distinct terms under which [`terms`] finds these texts.
pub fn filing_terms(texts: impl Iterator<Item = impl AsRef<str>>, most: usize) -> HashSet<String> {
    let (mut words, mut terms) = (HashSet::new(), HashSet::new());
    for text in texts {
        each_word(text.as_ref(), Purpose::Indexing, |word| {
            if terms.len() < most && !words.contains(word) {
                words.insert(word.to_owned());
                terms.insert(term_of(word).into_owned());
            }
        });
    }
    terms
}

/// Where the first run of letters and digits begins that has one of `terms`.
pub fn find_term(text: &str, terms: &BTreeSet<String>) -> Option<usize> {
    let mut at = 0;
    text.split_inclusive(|c: char| c.is_whitespace() || c.is_ascii_punctuation() || "。、，".contains(c)).find_map(
        |run| {
            let mut is_found = false;
            each_word(run, Purpose::Indexing, |word| is_found |= terms.contains(&*term_of(word)));
            at += run.len();
            is_found.then_some(at - run.len())
        },
    )
}

/// The words of `query` that `text` matches, each once, in the query's order.
pub fn matching_words(query: &str, text: &str) -> Vec<String> {
    let mut unmatched = HashSet::new();
    each_word(text, Purpose::Indexing, |word| {
        unmatched.insert(term_of(word).into_owned());
    });
    let mut words = Vec::new();
    each_word(query, Purpose::Asking, |word| {
        if unmatched.remove(&*term_of(word)) {
            words.push(word.to_owned());
        }
    });
    words
}

/// Visits each word that carries meaning, folded to lower case and without accents.
pub(crate) fn each_word(text: &str, purpose: Purpose, mut visit: impl FnMut(&str)) {
    let folded = fold(text);
    for run in folded.split(|c: char| !c.is_alphanumeric() && (c.is_ascii() || !is_combining_mark(c))) {
        let mut rest = run;
        while let Some(first) = rest.chars().next() {
            let unspaced = is_unspaced(first);
            let (word, after) = rest.split_at(rest.find(|c| is_unspaced(c) != unspaced).unwrap_or(rest.len()));
            if unspaced {
                each_pair(word, purpose, &mut visit);
            } else if !is_stop_word(word) {
                visit(word);
            }
            rest = after;
        }
    }
}

/// The term under which a word is filed.
pub(crate) fn term_of(word: &str) -> Cow<'_, str> {
    match word.chars().next() {
        _ if word.len() > LONGEST_STEMMED_BYTES => word.into(),
        Some('a'..='z') => Stemmer::create(Algorithm::English).stem(word),
        Some('а'..='я') => Stemmer::create(Algorithm::Russian).stem(word),
        _ => word.into(),
    }
}

/// Whether a term says what a question is about. An order number, a pair of characters or a greeting does not.
pub(crate) fn is_telling(term: &str) -> bool {
    const FILLERS: &str = "afternoon ask dear evening get good got hello help hey know let like long many morning much need \
        possible question take tell thanks want wonder";
    static FILLER_TERMS: LazyLock<BTreeSet<String>> = LazyLock::new(|| terms(FILLERS));
    term.chars().nth(2).is_some() && term.chars().all(char::is_alphabetic) && !FILLER_TERMS.contains(term)
}

fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    // Going through upper case makes ß equal ss, and ς equal σ.
    let plain = text.nfkd().filter(|c| !is_accent(c)).flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    plain.nfc().collect()
}

/// Scripts that put no spaces between words, or, like Korean, glue particles on.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e00}'..='\u{eff}'
        | '\u{3040}'..='\u{30ff}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}'
        | '\u{20000}'..='\u{323af}')
}

/// Overlapping pairs stand in for words. Single characters are indexed too, for a query that is only one.
fn each_pair(run: &str, purpose: Purpose, visit: &mut impl FnMut(&str)) {
    let mut previous = None;
    for (start, character) in run.char_indices() {
        let end = start + character.len_utf8();
        if purpose == Purpose::Indexing || end - start == run.len() {
            visit(&run[start..end]);
        }
        let pair = previous.replace(start).map(|previous| &run[previous..end]);
        pair.into_iter().filter(|pair| !is_stop_word(pair)).for_each(&mut *visit);
    }
}

#[rustfmt::skip]
fn is_stop_word(word: &str) -> bool {
    matches!(word,
        "a" | "about" | "also" | "am" | "an" | "and" | "any" | "are" | "as" | "at" | "be" | "been" | "being" | "but"
        | "by" | "can" | "could" | "d" | "did" | "do" | "does" | "doesn" | "don" | "for" | "from" | "had" | "has"
        | "have" | "he" | "her" | "here" | "him" | "his" | "how" | "i" | "if" | "in" | "into" | "is" | "isn" | "it"
        | "its" | "just" | "ll" | "m" | "me" | "might" | "my" | "no" | "not" | "of" | "on" | "or" | "our" | "please"
        | "re" | "s" | "shall" | "she" | "should" | "so" | "some" | "t" | "than" | "that" | "the" | "their" | "them"
        | "then" | "there" | "these" | "they" | "this" | "those" | "to" | "us" | "ve" | "very" | "was" | "we"
        | "were" | "what" | "when" | "where" | "which" | "who" | "whom" | "why" | "will" | "with" | "would" | "you"
        | "your"
        | "а" | "в" | "вы" | "где" | "если" | "есть" | "и" | "как" | "когда" | "ли" | "меня" | "мне" | "можно" | "мои"
        | "моя" | "на" | "не" | "по" | "почему" | "с" | "у" | "что" | "это" | "я"
        | "可以" | "我们" | "你们" | "什么" | "怎么" | "如何" | "请问")
}
