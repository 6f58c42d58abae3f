//! One JSON text, written as pieces of another and whatever that lacks.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Ends most strings in a card, so that an edit spoils only the piece that it is in.
const BOUNDARY: &str = "\",";

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Piece {
    /// The start and the end of some bytes of the base.
    Copied(usize, usize),
    Text(String),
}

/// What [`apply`] needs besides `base` to give `wanted`.
pub(super) fn make(base: &str, wanted: &str) -> Result<String> {
    let (mut starts, mut start) = (HashMap::new(), 0);
    for text in base.split_inclusive(BOUNDARY) {
        starts.entry(text).or_insert(start);
        start += text.len();
    }
    let mut pieces = Vec::new();
    for text in wanted.split_inclusive(BOUNDARY) {
        match pieces.last_mut() {
            Some(Piece::Copied(_, end)) if base[*end..].starts_with(text) => *end += text.len(),
            last => match (starts.get(text), last) {
                (Some(&start), _) => pieces.push(Piece::Copied(start, start + text.len())),
                (None, Some(Piece::Text(earlier))) => earlier.push_str(text),
                (None, _) => pieces.push(Piece::Text(text.into())),
            },
        }
    }
    serde_json::to_string(&pieces).map_err(Error::internal)
}

pub(super) fn apply(base: &str, patch: &str) -> Result<String> {
    let pieces: Vec<Piece> = serde_json::from_str(patch).map_err(Error::internal)?;
    let texts = pieces.iter().map(|piece| match piece {
        Piece::Copied(start, end) => base.get(*start..*end),
        Piece::Text(text) => Some(text.as_str()),
    });
    texts.collect::<Option<String>>().ok_or_else(|| Error::internal("a card's patch does not fit the next version"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn any_text_comes_back_from_any_base(base in r#"(a|é|,|"|",|\\){0,40}"#, wanted in r#"(a|é|,|"|",|\\){0,40}"#) {
            prop_assert_eq!(apply(&base, &make(&base, &wanted).unwrap()).unwrap(), wanted);
        }
    }

    #[test]
    fn edits_far_apart_cost_only_themselves() {
        let names = Vec::from_iter((0..1_000).map(|number| format!("skill {number}")));
        let base = serde_json::to_string(&names).unwrap();
        let patch = make(&base, &base.replace("skill 7\"", "seven\"").replace("\"skill 900\",", "")).unwrap();
        assert!(patch.len() < 80, "{patch}");
    }
}
