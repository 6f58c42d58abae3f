//! A new setting must come into the files, or be listed here with the reason why not.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Folder, round_trip};
use crate::harness::TestApp;

/// The calls below an agent or a partner that set nothing which belongs in git.
const OTHER_CALLS: [&str; 6] = [
    // Its address and key are a counterparty's secrets.
    "/agents/{id}/upstream",
    // What an agent is told and keeps in mind.
    "/agents/{id}/chat",
    "/agents/{id}/notes",
    "/agents/{id}/notes/{note_id}",
    // They issue secrets.
    "/partners/{id}/rotate",
    "/partners/{id}/invitation",
];
const OTHER_FIELDS: [&str; 8] = [
    // The file's name, the engine's key, and `card_public`.
    "slug", "kind", "public", // Accounts differ from server to server.
    "owner",  // It issues a secret.
    "invite", // They can only be false.
    "hands", "memory", "schedule",
];

fn fields_of(document: &Value, schema: &Value, fields: &mut BTreeSet<String>) {
    match schema {
        Value::Array(schemas) => schemas.iter().for_each(|schema| fields_of(document, schema, fields)),
        Value::Object(members) => {
            fields.extend(schema["properties"].as_object().into_iter().flat_map(|named| named.keys().cloned()));
            let target = schema["$ref"].as_str().map(|target| document.pointer(&target[1..]).unwrap());
            members.values().chain(target).for_each(|inner| fields_of(document, inner, fields));
        }
        _ => {}
    }
}

/// The round trip's team is exported, so a field that is listed here is also shown to come back.
#[tokio::test]
async fn every_setting_of_an_agent_a_binding_or_a_partner_is_exported() {
    let (app, owner) = TestApp::with_owner().await;
    round_trip::fill(&owner).await;
    let (files, document) = (Folder::exported_by(&owner).await.files(), app.get("/openapi.json").await.ok());

    let (mut faults, mut checked) = (Vec::new(), 0);
    for (path, calls) in document["paths"].as_object().unwrap() {
        let list = path.split('/').nth(1).unwrap();
        if !["agents", "partners"].contains(&list) || OTHER_CALLS.contains(&path.as_str()) {
            continue;
        }
        let mut fields = BTreeSet::new();
        calls.as_object().unwrap().values().for_each(|call| fields_of(&document, &call["requestBody"], &mut fields));
        let lines = files.iter().filter(|(file, _)| file.starts_with(list)).flat_map(|(_, text)| text.lines());
        let settings = lines.filter_map(|line| line.trim().split_once(':'));
        let set = BTreeSet::from_iter(settings.filter(|(_, value)| *value != " false").map(|(key, _)| key));
        fields.retain(|field| !OTHER_FIELDS.contains(&field.as_str()));
        checked += fields.len();
        faults.extend(
            fields.iter().filter(|field| !set.contains(field.as_str())).map(|field| format!("`{field}` of {path}")),
        );
    }
    assert!(faults.is_empty(), "add to settings_files/format.rs, and to `fill` in round_trip.rs: {faults:#?}");
    assert!(checked > 50, "only {checked} fields were found in /openapi.json");
}
