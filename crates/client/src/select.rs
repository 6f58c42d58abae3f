//! From an intent to a request: filter the cards, rank their skills, bind the input.

use std::time::{Duration, Instant};

use a2a::{
    Content, Json, Part, Revision,
    modes::{self, JSON, TEXT},
    wire::{abridged, limits::check_shape},
};
use search::{Index, matching_words};
use semver::VersionReq;

use crate::{
    call::{KeyPlacement, Route},
    card::{Card, Skill},
    marks::is_tool_result,
};

/// What a caller cannot do without.
#[derive(Debug, Clone, Default)]
pub struct Needs {
    pub revision: Option<Revision>,
    /// Applies to semantic versions only: a fingerprint has no order.
    pub version: Option<VersionReq>,
    pub streaming: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unmet {
    #[error("It offers no address for JSON-RPC or HTTP+JSON.")]
    Transport,
    #[error("It does not speak A2A {}.", .0.as_str())]
    Revision(Revision),
    #[error("Its version, {0}, is outside {1}.")]
    Version(semver::Version, VersionReq),
    #[error("It does not stream.")]
    Streaming,
    #[error("It needs a credential, and none is stored.")]
    NoKey,
    #[error("It needs credentials that one key cannot supply, such as a client certificate.")]
    Authentication,
    #[error("It requires the extension {0}.")]
    Extension(String),
}

/// Every hard constraint that the card fails.
pub fn filter(card: &Card, needs: &Needs, has_key: bool) -> Vec<Unmet> {
    let routes = card.interfaces.iter().filter_map(|at| Route::to(at, card.streaming, &KeyPlacement::bearer()));
    let spoken: Vec<_> = routes.map(|route| route.revision).collect();
    let versions = card.semantic_version().zip(needs.version.clone());
    let required_extension = card.extensions.iter().find(|extension| extension.required);
    let unmet = [
        spoken.is_empty().then_some(Unmet::Transport),
        needs.revision.filter(|needed| !spoken.is_empty() && !spoken.contains(needed)).map(Unmet::Revision),
        versions
            .filter(|(version, range)| !range.matches(version))
            .map(|(version, range)| Unmet::Version(version, range)),
        (needs.streaming && !card.streaming).then_some(Unmet::Streaming),
        match card.key_placement() {
            _ if !card.needs_credentials() => None,
            None => Some(Unmet::Authentication),
            Some(_) => (!has_key).then_some(Unmet::NoKey),
        },
        required_extension.map(|extension| Unmet::Extension(extension.uri.clone())),
    ];
    unmet.into_iter().flatten().collect()
}

/// The skills of many cards, ready to be searched.
pub struct Ranking {
    index: Index,
    /// For each document of the index, its card and its skill. A card's own description has no skill.
    places: Vec<(usize, Option<usize>)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    /// Positions among the cards, and among that card's skills.
    pub card: usize,
    pub skill: Option<usize>,
    pub score: f32,
}

impl Ranking {
    pub fn new<'a>(cards: impl IntoIterator<Item = &'a Card>) -> Self {
        let mut places = Vec::new();
        let documents = cards.into_iter().enumerate().flat_map(|(position, card)| {
            (0..card.skills.len()).map(Some).chain([None]).map(move |skill| (position, card, skill))
        });
        let index = Index::build(documents.map(|(position, card, skill)| {
            places.push((position, skill));
            prose(card, skill)
        }));
        Self { index, places }
    }

    /// The cards that match at all, best first, each with its best skill.
    pub fn rank(&self, intent: &str) -> Vec<Match> {
        let mut matches: Vec<Match> = Vec::new();
        let mut place_of_card = std::collections::HashMap::new();
        for hit in self.index.search(intent, usize::MAX) {
            let (card, skill) = self.places[hit.document];
            let place = *place_of_card.entry(card).or_insert(matches.len());
            match matches.get_mut(place) {
                Some(found) => found.skill = found.skill.or(skill),
                None => matches.push(Match { card, skill, score: hit.score }),
            }
        }
        matches
    }
}

impl Match {
    /// The words of the intent that earned the match.
    pub fn words(&self, card: &Card, intent: &str) -> Vec<String> {
        matching_words(intent, &format!("{}\n{}", prose(card, self.skill), prose(card, None)))
    }
}

fn prose(card: &Card, skill: Option<usize>) -> String {
    match skill.and_then(|position| card.skills.get(position)) {
        Some(skill) => [&skill.name, &skill.description, &skill.tags.join(" "), &skill.examples.join("\n")]
            .map(String::as_str)
            .join("\n"),
        None => format!("{}\n{}", card.name, card.description),
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unfit {
    #[error("The card has no skill with the id {0:?}.")]
    NoSuchSkill(String),
    #[error("The agent does not take {given}; it takes {}.", .accepted.join(", "))]
    Mode { given: String, accepted: Vec<String> },
    #[error("The data does not fit the schema of the skill “{skill}”: {mismatch}.")]
    Schema { skill: String, mismatch: String },
}

/// Checks input before it is sent: against the skill with this id, or else against whichever skill would take it.
///
/// With data parts and schemas it can block for a second. What is unchecked by then passes.
pub fn bind(card: &Card, skill: Option<&str>, parts: &[Part]) -> Result<(), Unfit> {
    let deadline = Instant::now() + Duration::from_secs(1);
    if let Some(id) = skill {
        let skill = card.skills.iter().find(|skill| skill.id == id);
        return fit(card, skill.ok_or_else(|| Unfit::NoSuchSkill(abridged(id).into_owned()))?, parts, deadline);
    }
    let mut complaint = None;
    for skill in &card.skills {
        match fit(card, skill, parts, deadline) {
            Ok(()) => return Ok(()),
            Err(unfit) => complaint.get_or_insert(unfit),
        };
    }
    match complaint {
        Some(unfit @ Unfit::Schema { .. }) => Err(unfit),
        _ => fit_modes(&card.input_modes, parts),
    }
}

/// Whether [`bind`] has a schema to check, and so can take long.
pub fn needs_schema_check(card: &Card, parts: &[Part]) -> bool {
    parts.iter().any(|part| part.as_data().is_some()) && card.skills.iter().any(|skill| skill.input_schema.is_some())
}

/// For input whose sender never saw the card. If the card takes only text, JSON is written out as text; if it takes
/// only JSON, text that is JSON is read as such.
pub fn adapt(card: &Card, parts: &mut [Part]) {
    let (takes_text, takes_json) = (card.takes(TEXT), card.takes(JSON));
    for part in parts {
        match &part.content {
            _ if is_tool_result(part) => {}
            Content::Data(data) if takes_text && !takes_json => part.content = Content::Text(data.to_string()),
            Content::Text(text) if takes_json && !takes_text => {
                if let Some(data) = object_in(text) {
                    part.content = Content::Data(data);
                }
            }
            _ => {}
        }
    }
}

fn object_in(text: &str) -> Option<Json> {
    check_shape(text.as_bytes(), usize::MAX).ok()?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok().filter(|data: &Json| data.view().is_object())
}

fn fit(card: &Card, skill: &Skill, parts: &[Part], deadline: Instant) -> Result<(), Unfit> {
    fit_modes(card.input_modes_of(skill), parts)?;
    let mut inputs = parts.iter().filter(|part| !is_tool_result(part));
    let mismatch = inputs.find_map(|part| schema::mismatch(skill.input_schema.as_ref()?, part.as_data()?, deadline));
    mismatch.map_or(Ok(()), |why| Err(Unfit::Schema { skill: skill.name.clone(), mismatch: abridged(&why).into() }))
}

/// A tool's result answers the agent's own question, so it passes whatever the card lists.
fn fit_modes(accepted: &[String], parts: &[Part]) -> Result<(), Unfit> {
    let mut given = parts.iter().filter(|part| !is_tool_result(part)).map(modes::of_part);
    let refused = given.find(|given| !modes::admit(accepted, given));
    refused.map_or(Ok(()), |given| Err(Unfit::Mode { given: given.to_owned(), accepted: accepted.to_vec() }))
}
