//! From bytes to a [`Card`].

use std::cell::RefCell;

use a2a::wire::limits::{MAX_NESTING, check_shape};
use serde_json::Value;

use super::{
    Card, Extension, MAX_SIGNATURES, Provider, Signature, interfaces,
    node::{Node, Notes, snake_case},
    security, skills,
};

pub const MAX_CARD_BYTES: usize = 2 << 20;
/// The most entries in any one list or map of a card.
pub const MAX_ENTRIES: usize = 5_000;

/// Sigstore's tools publish a card under this member, beside its attestations.
const ENVELOPE_MEMBER: &str = "agentCard";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NotACard {
    #[error("the document is larger than {} MiB", MAX_CARD_BYTES >> 20)]
    TooLarge,
    #[error("the document nests deeper than {MAX_NESTING} levels")]
    TooDeep,
    #[error("{0} has more than {MAX_ENTRIES} entries")]
    TooManyEntries(String),
    #[error("the document is not JSON in UTF-8: {0}")]
    NotJson(String),
    #[error("the document is not an agent card: it has no {}", .0.join(", "))]
    MissingFields(Vec<&'static str>),
}

impl Card {
    pub fn parse(bytes: &[u8]) -> Result<Self, NotACard> {
        Self::from_json(read_json(bytes)?)
    }

    pub fn from_json(mut document: Value) -> Result<Self, NotACard> {
        let notes = RefCell::new(Notes::default());
        let mut root = "$".to_owned();
        if document["name"].is_null() && document[ENVELOPE_MEMBER].is_object() {
            document = document[ENVELOPE_MEMBER].take();
            root = format!("$.{ENVELOPE_MEMBER}");
            Node::root(&document, &root, &notes).warn(
                "The card is wrapped in an envelope, which A2A clients do not open. Its attestations were not checked.",
                "Serve the card itself as the top-level object.",
            );
        }
        check_resemblance(&document)?;

        let card = read(&Node::root(&document, &root, &notes));
        match notes.into_inner() {
            Notes { overlong: Some(path), .. } => Err(NotACard::TooManyEntries(path)),
            Notes { findings, .. } => Ok(Self { findings, document, ..card }),
        }
    }
}

/// JSON from a stranger, within the limits of a card.
pub(crate) fn read_json(bytes: &[u8]) -> Result<Value, NotACard> {
    if bytes.len() > MAX_CARD_BYTES {
        return Err(NotACard::TooLarge);
    }
    if check_shape(bytes, usize::MAX).is_err() {
        return Err(NotACard::TooDeep);
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    serde_json::from_slice(bytes).map_err(|error| NotACard::NotJson(error.to_string()))
}

/// Much JSON has a name or an address. A card also has at least one member that only cards have.
fn check_resemblance(document: &Value) -> Result<(), NotACard> {
    let has = |name: &&str| !document[*name].is_null() || !document[snake_case(name)].is_null();
    let has_address = ["url", "supportedInterfaces"].iter().any(has);
    let telltales = ["skills", "capabilities", "supportedInterfaces", "protocolVersion", "defaultInputModes"];
    if (has(&"name") || has_address) && telltales.iter().any(has) {
        return Ok(());
    }
    let required =
        ["name", "description", "version", "capabilities", "defaultInputModes", "defaultOutputModes", "skills"];
    let mut missing: Vec<_> = required.into_iter().filter(|name| !has(name)).collect();
    if !has_address {
        missing.push("supportedInterfaces (or url)");
    }
    Err(NotACard::MissingFields(missing))
}

fn read(card: &Node) -> Card {
    let name = card.get("name").required_text("Give the agent's name.");
    let description = card.get("description").required("Say what the agent is for.").text();
    let version = card.get("version").required_text("Give a version that changes when the card does.");
    let (interfaces, audience) = interfaces::read(card);
    let capabilities = card.get("capabilities").required(r#"Add it, for instance as {"streaming": false}."#);
    capabilities.expect_object();
    let (schemes, scheme_shapes) = security::read_schemes(card, audience);
    let early_schemes = security::read_early_schemes(card);
    let modes = |name| skills::read_modes(&card.get(name).required(r#"List media types, such as ["text/plain"]."#));

    Card {
        name: name.unwrap_or_default(),
        description: description.unwrap_or_default(),
        version: version.unwrap_or_default(),
        provider: read_provider(&card.get("provider")),
        documentation_url: card.get("documentationUrl").filled_text(),
        icon_url: card.get("iconUrl").filled_text(),
        interfaces,
        streaming: capabilities.get("streaming").flag(),
        push_notifications: capabilities.get("pushNotifications").flag(),
        extended_card: capabilities.get("extendedAgentCard").flag()
            || card.get("supportsAuthenticatedExtendedCard").flag(),
        extensions: capabilities.get("extensions").objects().filter_map(|node| read_extension(&node)).collect(),
        requirements: security::read_requirements(card, &schemes),
        schemes: if schemes.is_empty() { early_schemes } else { schemes },
        scheme_shapes,
        input_modes: modes("defaultInputModes"),
        output_modes: modes("defaultOutputModes"),
        skills: skills::read(card),
        signatures: read_signatures(&card.get("signatures")),
        findings: Vec::new(),
        root: card.path.clone(),
        document: Value::Null,
    }
}

fn read_provider(provider: &Node) -> Option<Provider> {
    provider.expect_object().then(|| Provider {
        organization: (provider.get("organization").required_text("Name the provider under organization."))
            .or_else(|| provider.get("name").filled_text())
            .unwrap_or_default(),
        url: provider.get("url").required_text("Give the provider's website.").unwrap_or_default(),
    })
}

fn read_extension(extension: &Node) -> Option<Extension> {
    let uri = extension.get("uri").required_text("Give the URI that identifies the extension.")?;
    Some(Extension {
        uri,
        required: extension.get("required").flag(),
        description: extension.get("description").text().unwrap_or_default(),
        params: extension.value["params"].as_object().cloned().unwrap_or_default(),
    })
}

fn read_signatures(list: &Node) -> Vec<Signature> {
    if list.value.as_array().is_some_and(|entries| entries.len() > MAX_SIGNATURES) {
        list.warn(format!("Only the first {MAX_SIGNATURES} signatures are checked."), "Remove those of retired keys.");
    }
    // A broken entry is kept: a card with one must count as badly signed, not as unsigned.
    let entries = list.items().into_iter().take(MAX_SIGNATURES).map(|node| {
        let entry = Signature::read(node.value);
        if let Some(flaw) = entry.flaw() {
            node.error(format!("The signature cannot be checked: {flaw}."), "Sign the card again, as a detached JWS.");
        }
        entry
    });
    entries.collect()
}
