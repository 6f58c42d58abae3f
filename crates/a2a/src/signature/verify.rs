//! Checking a card's signatures, and what they cover.

use std::cell::OnceCell;
use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64URL;
use serde::Serialize;
use serde_json::Value;

use super::form::Form;
use super::keys::{PublicKey, decode};
use crate::card::{Card, Interface, read_json};

/// The most signatures checked on one card.
pub const MAX_SIGNATURES: usize = 32;
/// Each try hashes the whole card, so a key set full of one id must not multiply the work.
const KEYS_TRIED_PER_SIGNATURE: usize = 4;

/// One of a card's `signatures`, as yet unchecked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Entry {
    pub algorithm: Option<String>,
    pub key_id: Option<String>,
    /// Where the signer says that its keys are.
    pub key_set_url: Option<String>,
    #[serde(skip)]
    header: Value,
    #[serde(skip)]
    protected: String,
    #[serde(skip)]
    signature: Vec<u8>,
}

impl Entry {
    pub(crate) fn read(entry: &Value) -> Self {
        let protected = entry["protected"].as_str().unwrap_or_default();
        let header = decode(protected).and_then(|json| read_json(&json).ok()).unwrap_or_default();
        let text = |name: &str| header[name].as_str().map(|text| text.replace('\0', "\u{fffd}"));
        Self {
            algorithm: text("alg"),
            key_id: text("kid"),
            key_set_url: text("jku"),
            protected: protected.to_owned(),
            signature: entry["signature"].as_str().and_then(decode).unwrap_or_default(),
            header,
        }
    }

    /// Why no key could ever verify this entry.
    pub(crate) fn flaw(&self) -> Option<&'static str> {
        if !self.header.is_object() {
            Some("protected is not a JSON object in base64url")
        } else if self.algorithm.as_deref().is_none_or(|algorithm| algorithm == "none") {
            Some("its header names no algorithm")
        } else if self.signature.is_empty() {
            Some("signature is empty or not base64url")
        } else if self.header.get("crit").is_some() {
            Some("its header demands extensions (crit)")
        } else {
            None
        }
    }

    /// The key that the signer put in the header itself.
    pub(crate) fn embedded_key(&self) -> Option<PublicKey> {
        PublicKey::from_jwk(&self.header["jwk"])
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Outcome {
    Valid {
        key: PublicKey,
        form: Form,
    },
    /// A key of that id is known, and the signature does not hold under it.
    Invalid,
    UnknownKey,
    Unusable {
        reason: &'static str,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Verification {
    /// One for each of the card's signatures.
    pub outcomes: Vec<Outcome>,
    /// The card's interfaces that a valid signature covers. Anyone could have put the others there.
    pub covered: Vec<Interface>,
}

impl Verification {
    /// The keys with a valid signature, each once.
    pub fn signers(&self) -> Vec<PublicKey> {
        let mut signers: Vec<PublicKey> = Vec::new();
        for outcome in &self.outcomes {
            if let Outcome::Valid { key, .. } = outcome
                && !signers.iter().any(|signer| signer.is_same_key(key))
            {
                signers.push(key.clone());
            }
        }
        signers
    }

    /// Whether each key that the card names has a valid signature, in one form or another.
    pub(crate) fn knows_every_signer(&self, card: &Card) -> bool {
        let checked = || card.signatures.iter().zip(&self.outcomes);
        let valid = checked().filter(|(_, outcome)| matches!(outcome, Outcome::Valid { .. }));
        let valid: HashSet<_> = valid.map(|(entry, _)| &entry.key_id).collect();
        checked().all(|(entry, outcome)| valid.contains(&entry.key_id) || matches!(outcome, Outcome::Unusable { .. }))
    }

    pub fn is_valid(&self) -> bool {
        self.outcomes.iter().any(|outcome| matches!(outcome, Outcome::Valid { .. }))
    }
}

/// Checks each signature against `keys`, in every form that a signer might have used.
pub fn verify(card: &Card, keys: &[PublicKey]) -> Verification {
    let payloads = Form::ALL.map(|form| Payload { form, card, encoded: OnceCell::new() });
    let outcomes: Vec<_> = card.signatures.iter().map(|entry| check(entry, keys, &payloads)).collect();

    // What was signed is itself a card, and reading it is the surest way to learn which addresses it holds.
    let is_signed =
        |form| outcomes.iter().any(|outcome| matches!(outcome, Outcome::Valid { form: f, .. } if *f == form));
    let signed_cards = Form::ALL
        .into_iter()
        .filter(|form| is_signed(*form))
        .filter_map(|form| Card::from_json(serde_json::from_str(&form.payload(card.document())).ok()?).ok());
    let signed: HashSet<Interface> = signed_cards.flat_map(|signed| signed.interfaces).collect();
    let covered = card.interfaces.iter().filter(|interface| signed.contains(interface)).cloned().collect();
    Verification { outcomes, covered }
}

/// Built only if a signature gets as far as this form.
struct Payload<'a> {
    form: Form,
    card: &'a Card,
    encoded: OnceCell<String>,
}

fn check(entry: &Entry, keys: &[PublicKey], payloads: &[Payload]) -> Outcome {
    if let Some(reason) = entry.flaw() {
        return Outcome::Unusable { reason };
    }
    let algorithm = entry.algorithm.as_deref().unwrap_or_default();
    if !matches!(algorithm, "ES256" | "RS256" | "EdDSA" | "Ed25519") {
        return Outcome::Unusable { reason: "its algorithm is not ES256, RS256 or EdDSA" };
    }
    let is_named = |key: &&PublicKey| key.id().zip(entry.key_id.as_deref()).is_none_or(|(id, named)| id == named);
    let candidates = keys.iter().filter(is_named).filter(|key| key.suits(algorithm)).take(KEYS_TRIED_PER_SIGNATURE);
    let candidates: Vec<_> = candidates.collect();
    if candidates.is_empty() {
        return Outcome::UnknownKey;
    }
    for Payload { form, card, encoded } in payloads {
        let payload = encoded.get_or_init(|| BASE64URL.encode(form.payload(card.document())));
        let input = format!("{}.{payload}", entry.protected);
        if let Some(key) = candidates.iter().find(|key| key.verifies(input.as_bytes(), &entry.signature)) {
            return Outcome::Valid { key: (*key).clone(), form: *form };
        }
    }
    Outcome::Invalid
}
