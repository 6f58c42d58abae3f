//! Writing a card: one document that readers of both revisions accept.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::{Revision, signature::canonical};

/// Everything that a card tells.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CardContent {
    pub name: String,
    pub description: String,
    pub skills: Vec<SkillEntry>,
    /// Whether answers can hold JSON as well as text.
    pub answers_json: bool,
    /// None while nothing answers.
    pub endpoint: Option<Endpoint>,
}

/// A JSON-RPC address that speaks both revisions, streams, and takes a key in a header.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Endpoint {
    pub url: String,
    /// The name of the security scheme, under which clients file their credentials.
    pub key_scheme: &'static str,
    pub key_header: &'static str,
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct SkillEntry {
    pub id: String,
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
}

impl CardContent {
    /// The unsigned card. Its `version` is a hash of all the rest, so it moves back when the rest does.
    pub fn document(&self) -> Value {
        let mut card =
            json!({"name": self.name, "description": self.description, "version": "", "supportedInterfaces": []});
        if let Some(endpoint) = &self.endpoint {
            describe_endpoint(&mut card, endpoint);
        }
        card["capabilities"] =
            json!({"streaming": self.endpoint.is_some(), "pushNotifications": false, "extendedAgentCard": false});
        card["defaultInputModes"] = json!(["text/plain", "application/json"]);
        card["defaultOutputModes"] =
            if self.answers_json { card["defaultInputModes"].clone() } else { json!(["text/plain"]) };
        card["skills"] = json!(self.skills);
        card["version"] = fingerprint(&card).into();
        card
    }
}

fn describe_endpoint(card: &mut Value, Endpoint { url, key_scheme, key_header }: &Endpoint) {
    card["supportedInterfaces"] = [Revision::V10, Revision::V03]
        .iter()
        .map(|revision| json!({"url": url, "protocolBinding": "JSONRPC", "protocolVersion": revision.as_str()}))
        .collect();
    card["url"] = url.as_str().into();
    card["protocolVersion"] = "0.3.0".into();
    card["preferredTransport"] = "JSONRPC".into();
    // Both revisions' shapes in one object: with either alone, some stock client fails or sends no key.
    card["securitySchemes"] = json!({*key_scheme: {
        "type": "apiKey", "in": "header", "name": key_header,
        "apiKeySecurityScheme": {"location": "header", "name": key_header},
    }});
    // 1.0's `securityRequirements` is left out, because the Go SDK rejects a card that has it in its correct form.
    card["security"] = json!([{*key_scheme: []}]);
}

/// Sixteen hex digits of the SHA-256 of the canonical card without `version` and `signatures`.
pub fn fingerprint(card: &Value) -> String {
    let mut content = card.clone();
    if let Some(members) = content.as_object_mut() {
        members.retain(|name, _| name != "version" && name != "signatures");
    }
    hex::encode(&Sha256::digest(canonical(&content))[..8])
}
