//! Cards that many tests start from. Their addresses are data, and are never requested.

use a2a::{
    card::{Abilities, CardContent, Endpoint, SkillEntry},
    signature::{SigningKey, sign},
};
use a2a_client::{card::Card, verification::PublicKey};
use serde_json::{Value, json};

pub const ORIGIN: &str = "https://depot.example";
pub const ENDPOINT: &str = "https://depot.example/a2a";

/// A faultless 1.0 card, with `members` replacing its own. A null removes one.
pub fn plain(members: Value) -> Value {
    let card = json!({
        "name": "Depot",
        "description": "Answers questions on stock levels and delivery dates.",
        "version": "2.4.1",
        "supportedInterfaces": [interface(ENDPOINT, "1.0")],
        "capabilities": {"streaming": true},
        "defaultInputModes": ["text/plain"],
        "defaultOutputModes": ["text/plain"],
        "skills": [skill("stock", "Counts the crates of a part in each warehouse.")],
    });
    merged(card, members)
}

pub fn merged(mut object: Value, members: Value) -> Value {
    let own = object.as_object_mut().unwrap();
    own.extend(members.as_object().unwrap().clone());
    own.retain(|_, value| !value.is_null());
    object
}

pub fn interface(url: &str, version: &str) -> Value {
    json!({"url": url, "protocolBinding": "JSONRPC", "protocolVersion": version})
}

pub fn skill(id: &str, description: &str) -> Value {
    json!({"id": id, "name": id, "description": description, "tags": [id]})
}

pub fn own_card(endpoint: Option<&str>) -> CardContent {
    let stock = SkillEntry {
        id: "stock".into(),
        name: "Stock".into(),
        description: "Counts the crates of a part.".into(),
        tags: vec!["stock".into()],
        ..SkillEntry::default()
    };
    let description = "Answers questions on stock levels.".into();
    CardContent {
        name: "Depot".into(),
        description,
        abilities: Abilities::in_text(vec![stock]),
        endpoint: endpoint.map(|url| Endpoint {
            url: url.into(),
            key_scheme: "embedKey",
            key_header: "X-Embed-Key",
            oauth: None,
            push_notifications: false,
        }),
    }
}

pub fn read(card: Value) -> Card {
    Card::from_json(card).unwrap()
}

pub fn signed(mut card: Value, keys: &[&SigningKey]) -> Value {
    card["signatures"] = sign(&card, &Vec::from_iter(keys.iter().copied().cloned())).into();
    card
}

pub fn public(key: &SigningKey) -> PublicKey {
    PublicKey::from_jwk(&key.public_jwk()).unwrap()
}
