//! The card that we publish: one document that readers of both revisions accept.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::Revision;
use crate::signature::canonical;

/// The header that carries a partner's key.
pub const KEY_HEADER: &str = "X-Embed-Key";
/// Clients file their credentials under this name, so it must never change.
pub const KEY_SCHEME: &str = "embedKey";

/// Everything that a card tells.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Advert {
    pub name: String,
    pub description: String,
    pub skills: Vec<AdvertSkill>,
    /// Whether answers can hold JSON as well as text.
    pub answers_json: bool,
    /// The door's absolute address, while something answers there.
    pub endpoint: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct AdvertSkill {
    pub id: String,
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
}

impl Advert {
    /// The unsigned card. Its `version` is a hash of all the rest, so it moves back when the rest does.
    pub fn card(&self) -> Value {
        let mut card =
            json!({"name": self.name, "description": self.description, "version": "", "supportedInterfaces": []});
        if let Some(url) = &self.endpoint {
            describe_door(&mut card, url);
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

fn describe_door(card: &mut Value, url: &str) {
    card["supportedInterfaces"] = [Revision::V10, Revision::V03]
        .iter()
        .map(|revision| json!({"url": url, "protocolBinding": "JSONRPC", "protocolVersion": revision.as_str()}))
        .collect();
    card["url"] = url.into();
    card["protocolVersion"] = "0.3.0".into();
    card["preferredTransport"] = "JSONRPC".into();
    // Both revisions' shapes in one object: with either alone, some stock client fails or sends no key.
    card["securitySchemes"] = json!({KEY_SCHEME: {
        "type": "apiKey", "in": "header", "name": KEY_HEADER,
        "apiKeySecurityScheme": {"location": "header", "name": KEY_HEADER},
    }});
    // 1.0's `securityRequirements` is left out, because the Go SDK rejects a card that has it in its correct form.
    card["security"] = json!([{KEY_SCHEME: []}]);
}

/// Sixteen hex digits of the SHA-256 of the canonical card without `version` and `signatures`.
pub fn fingerprint(card: &Value) -> String {
    let mut content = card.clone();
    if let Some(members) = content.as_object_mut() {
        members.retain(|name, _| name != "version" && name != "signatures");
    }
    hex::encode(&Sha256::digest(canonical(&content))[..8])
}
