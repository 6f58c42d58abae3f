//! What the card of a fronting agent shows of its counterparty's.

use std::collections::{BTreeSet, HashSet};

use a2a::{
    card::{Abilities, ExtensionEntry, SkillEntry},
    modes::{self, JSON, TEXT},
};
use a2a_client::card::{Card, Extension, Skill};
use serde_json::{Map, Value};
use url::{Position, Url};

/// `addresses` are those at which the counterparty is known, besides the ones that its card lists.
pub(super) fn of(card: &Card, hidden_skills: &[String], addresses: &[String]) -> Abilities {
    let hosts = Hosts::of(card.interfaces.iter().map(|interface| &interface.url).chain(addresses));
    let adapted = adapted_mode(card);
    // An id that is in this set already is left out: a hidden one, or a repeat.
    let mut ids: HashSet<_> = hidden_skills.iter().collect();
    let shown = card.skills.iter().filter(|skill| ids.insert(&skill.id));
    let mut uris = HashSet::new();
    let extensions = card.extensions.iter().filter(|extension| uris.insert(&extension.uri));
    let or_text_and_json = |modes: Vec<String>| if modes.is_empty() { vec![TEXT.into(), JSON.into()] } else { modes };
    Abilities {
        skills: shown.map(|skill| skill_entry(skill, adapted, &hosts)).collect(),
        input_modes: or_text_and_json(input_modes(&card.input_modes, adapted)),
        output_modes: or_text_and_json(card.output_modes.clone()),
        extensions: extensions.map(|extension| extension_entry(extension, &hosts)).collect(),
    }
}

fn skill_entry(skill: &Skill, adapted: Option<&str>, hosts: &Hosts) -> SkillEntry {
    let all = |texts: &[String]| Vec::from_iter(texts.iter().map(|text| hosts.scrub(text)));
    let name = hosts.scrub(&skill.name);
    SkillEntry {
        id: hosts.scrub(&skill.id),
        description: hosts.scrub(&skill.description),
        tags: if skill.tags.is_empty() { vec![name.to_lowercase()] } else { all(&skill.tags) },
        examples: all(&skill.examples),
        input_modes: input_modes(&skill.input_modes, adapted),
        output_modes: skill.output_modes.clone(),
        name,
    }
}

/// The URI stays whatever host it names, because callers ask for the extension by it.
fn extension_entry(extension: &Extension, hosts: &Hosts) -> ExtensionEntry {
    ExtensionEntry {
        uri: extension.uri.clone(),
        description: hosts.scrub(&extension.description),
        required: extension.required,
        params: hosts.scrub_members(&extension.params),
    }
}

/// Text or JSON, if the card takes just one of them. `select::adapt` then turns the other into it.
fn adapted_mode(card: &Card) -> Option<&'static str> {
    match (card.takes(TEXT), card.takes(JSON)) {
        (true, false) => Some(TEXT),
        (false, true) => Some(JSON),
        _ => None,
    }
}

fn input_modes(listed: &[String], adapted: Option<&str>) -> Vec<String> {
    let takes_both = !listed.is_empty() && adapted.is_some_and(|mode| modes::admit(listed, mode));
    let added = [TEXT, JSON].map(String::from).into_iter().filter(|mode| takes_both && !listed.contains(mode));
    listed.iter().cloned().chain(added).collect()
}

/// The counterparty's hosts, which partners are not to learn. Each is kept as `://host:port`.
struct Hosts(BTreeSet<String>);

impl Hosts {
    /// A card can list thousands, and each is looked for in every word that has an address.
    const MOST: usize = 100;

    fn of<'a>(addresses: impl DoubleEndedIterator<Item = &'a String>) -> Self {
        let urls = addresses.rev().filter_map(|address| Url::parse(address).ok()).filter(Url::has_host);
        Self(
            urls.take(Self::MOST)
                .map(|url| format!("://{}", &url[Position::BeforeHost..Position::AfterPort]))
                .collect(),
        )
    }

    /// Replaces each word that links to one of the hosts.
    fn scrub(&self, text: &str) -> String {
        let links = |word: &str| word.contains("://") && self.0.iter().any(|host| word.to_lowercase().contains(host));
        let words = text.split_inclusive(char::is_whitespace).map(|word| match links(word) {
            true => format!("[address]{}", &word[word.trim_end().len()..]),
            false => word.to_owned(),
        });
        words.collect()
    }

    fn scrub_members(&self, members: &Map<String, Value>) -> Map<String, Value> {
        members.iter().map(|(name, value)| (self.scrub(name), self.scrub_value(value))).collect()
    }

    fn scrub_value(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.scrub(text).into(),
            Value::Array(items) => items.iter().map(|item| self.scrub_value(item)).collect(),
            Value::Object(members) => self.scrub_members(members).into(),
            other => other.clone(),
        }
    }
}
