//! Writing a card: one document that readers of both revisions accept.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::{
    Revision,
    modes::{JSON, TEXT},
    signature::canonical,
};

/// Everything that a card tells.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CardContent {
    pub name: String,
    pub description: String,
    pub abilities: Abilities,
    /// None while nothing answers.
    pub endpoint: Option<Endpoint>,
}

/// The part of a card that depends on what answers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Abilities {
    pub skills: Vec<SkillEntry>,
    /// The media types of a skill that names none.
    pub input_modes: Vec<String>,
    pub output_modes: Vec<String>,
    pub extensions: Vec<ExtensionEntry>,
}

impl Abilities {
    /// Takes text and JSON, and answers in text.
    pub fn in_text(skills: Vec<SkillEntry>) -> Self {
        Self {
            skills,
            input_modes: vec![TEXT.into(), JSON.into()],
            output_modes: vec![TEXT.into()],
            extensions: Vec::new(),
        }
    }

    /// Every input type that is named, by default or on a skill.
    pub fn all_input_modes(&self) -> Vec<String> {
        distinct(self.input_modes.iter().chain(self.skills.iter().flat_map(|skill| &skill.input_modes)))
    }

    pub fn all_output_modes(&self) -> Vec<String> {
        distinct(self.output_modes.iter().chain(self.skills.iter().flat_map(|skill| &skill.output_modes)))
    }
}

fn distinct<'a>(modes: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = HashSet::new();
    modes.filter(|mode| seen.insert(*mode)).cloned().collect()
}

/// A JSON-RPC address that speaks both revisions, streams, and takes a key in a header.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Endpoint {
    pub url: String,
    /// The name of the security scheme, under which clients file their credentials.
    pub key_scheme: &'static str,
    pub key_header: &'static str,
    /// Set if it also takes this server's tokens.
    pub oauth: Option<OauthServer>,
    pub push_notifications: bool,
}

/// It gives tokens for client credentials and for an authorization code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OauthServer {
    pub metadata_url: String,
    pub authorization_url: String,
    pub token_url: String,
    pub scope: &'static str,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillEntry {
    pub id: String,
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
    /// Empty where the card's defaults apply.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub input_modes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub output_modes: Vec<String>,
}

/// A member that has its default is left out, because the SDKs differ on whether a signature covers one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct ExtensionEntry {
    pub uri: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub required: bool,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub params: Map<String, Value>,
}

impl CardContent {
    /// The unsigned card. Its `version` is a hash of all the rest, so it moves back when the rest does.
    pub fn document(&self) -> Value {
        let mut card =
            json!({"name": self.name, "description": self.description, "version": "", "supportedInterfaces": []});
        if let Some(endpoint) = &self.endpoint {
            describe_endpoint(&mut card, endpoint);
        }
        let pushes = self.endpoint.as_ref().is_some_and(|endpoint| endpoint.push_notifications);
        card["capabilities"] =
            json!({"streaming": self.endpoint.is_some(), "pushNotifications": pushes, "extendedAgentCard": false});
        let Abilities { skills, input_modes, output_modes, extensions } = &self.abilities;
        if !extensions.is_empty() {
            card["capabilities"]["extensions"] = json!(extensions);
        }
        card["defaultInputModes"] = json!(input_modes);
        card["defaultOutputModes"] = json!(output_modes);
        card["skills"] = json!(skills);
        card["version"] = fingerprint(&card).into();
        card
    }
}

fn describe_endpoint(card: &mut Value, Endpoint { url, key_scheme, key_header, oauth, .. }: &Endpoint) {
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
    let mut security = vec![json!({*key_scheme: []})];
    for (name, scheme) in oauth.iter().flat_map(oauth_schemes) {
        card["securitySchemes"][name] = scheme;
        // With a scope here, the 1.0 SDKs would disagree on what a signature covers.
        security.push(json!({name: []}));
    }
    card["security"] = security.into();
}

/// Two schemes, because in 1.0 each has one flow. Clients file their credentials under the names.
fn oauth_schemes(server: &OauthServer) -> [(&'static str, Value); 2] {
    let OauthServer { metadata_url, authorization_url, token_url, scope } = server;
    let scopes = json!({*scope: "Call the agent."});
    let scheme = |flows: Value| {
        let members = json!({"flows": flows, "oauth2MetadataUrl": metadata_url});
        json!({"type": "oauth2", "flows": flows, "oauth2MetadataUrl": metadata_url, "oauth2SecurityScheme": members})
    };
    let code = json!({
        "authorizationUrl": authorization_url, "tokenUrl": token_url, "refreshUrl": token_url, "scopes": scopes,
    });
    [
        ("oauthClient", scheme(json!({"clientCredentials": {"tokenUrl": token_url, "scopes": scopes}}))),
        ("oauthConsent", scheme(json!({"authorizationCode": code}))),
    ]
}

/// Sixteen hex digits of the SHA-256 of the canonical card without `version` and `signatures`.
pub fn fingerprint(card: &Value) -> String {
    let mut content = card.clone();
    if let Some(members) = content.as_object_mut() {
        members.retain(|name, _| name != "version" && name != "signatures");
    }
    hex::encode(&Sha256::digest(canonical(&content))[..8])
}
