//! What the card of a fronting agent takes from its counterparty's, and the options of that engine.

use serde_json::{Value, json};

use super::{
    add, check, front, path_of,
    remote::{KEY, Remote},
};
use crate::harness::TestApp;

const AUDITED: &str = "https://standards.example/audited/v1";

/// It takes text and PDFs, has an internal tool among its skills, and requires an extension.
async fn reader_of_invoices() -> Remote {
    let remote = Remote::start().await;
    let origin = &remote.origin;
    remote.edit_card(|card| {
        card["defaultInputModes"] = json!(["text/plain", "application/pdf"]);
        card["defaultOutputModes"] = json!(["text/csv"]);
        card["skills"] = json!([
            {"id": "read", "name": "Read", "description": "Reads invoices.", "tags": ["invoices"],
                "examples": [format!("Read {origin}/1.pdf now")], "inputModes": ["image/png"]},
            {"id": "sql", "name": "run_sql", "description": "A tool.", "tags": [], "outputModes": ["application/sql"]},
        ]);
        card["capabilities"]["extensions"] = json!([{"uri": AUDITED, "description": format!("See {origin}/audit"),
            "required": true, "params": {"level": 2, "logs": [{"at": format!("{origin}/logs")}]}}]);
    });
    remote
}

fn engine(counterparty: &Value, options: Value) -> Value {
    let mut engine = options;
    (engine["kind"], engine["counterparty"]) = (json!("upstream"), counterparty["id"].clone());
    json!({"engine": engine})
}

#[tokio::test]
async fn the_card_has_the_counterpartys_modes_examples_and_extensions_without_its_addresses() {
    let ((app, owner), remote) = (TestApp::with_owner().await, reader_of_invoices().await);
    let (agent, _) = front(&app, &owner, &add(&owner, &remote.link(), KEY).await).await;
    let card = owner.card(&agent).await;

    assert_eq!(card["defaultInputModes"], json!(["text/plain", "application/pdf", "application/json"]));
    assert_eq!(card["defaultOutputModes"], json!(["text/csv"]));
    assert_eq!(
        card["skills"][0],
        json!({"id": "read", "name": "Read", "description": "Reads invoices.", "tags": ["invoices"],
            "examples": ["Read [address] now"], "inputModes": ["image/png"]})
    );
    assert_eq!(
        card["capabilities"]["extensions"],
        json!([{"uri": AUDITED, "description": "See [address]", "required": true,
            "params": {"level": 2, "logs": [{"at": "[address]"}]}}])
    );
    assert!(card["url"].is_string() && !card.to_string().contains(&remote.origin), "{card}");
}

#[tokio::test]
async fn text_and_json_are_listed_together_only_where_one_is_turned_into_the_other() {
    let ((app, owner), remote) = (TestApp::with_owner().await, Remote::start().await);
    let added = add(&owner, &remote.link(), KEY).await;
    let (agent, _) = front(&app, &owner, &added).await;

    for (theirs, ours) in [
        (json!(["application/json"]), json!(["application/json", "text/plain"])),
        (json!(["text"]), json!(["text/plain", "application/json"])),
        (json!(["image/*"]), json!(["image/*"])),
        (json!([]), json!(["text/plain", "application/json"])),
    ] {
        remote.edit_card(|card| card["defaultInputModes"] = theirs);
        check(&owner, &added).await;
        assert_eq!(owner.card(&agent).await["defaultInputModes"], ours);
    }
}

#[tokio::test]
async fn a_hidden_skill_leaves_the_card_and_its_preview_alike() {
    let ((app, owner), remote) = (TestApp::with_owner().await, reader_of_invoices().await);
    let added = add(&owner, &remote.link(), KEY).await;
    let (agent, _) = front(&app, &owner, &added).await;
    owner.attach(&agent, &owner.create_skill("Unused", "Not on the card.").await).await;
    let ids =
        |card: &Value| Value::from_iter(card["skills"].as_array().unwrap().iter().map(|skill| skill["id"].clone()));
    let preview = async || owner.get(&agent.at("card/panel")).await.ok()["preview"].take();
    assert_eq!(ids(&preview().await), json!(["read", "sql"]));

    owner.update_agent(&agent, engine(&added, json!({"hidden_skills": ["sql"]}))).await;
    let (card, preview) = (owner.card(&agent).await, preview().await);
    assert_eq!((ids(&card), ids(&preview)), (json!(["read"]), json!(["read"])));
    assert_eq!(preview["skills"][0]["examples"], card["skills"][0]["examples"]);
    assert_eq!((&preview["input_modes"], &preview["endpoint"]), (&card["defaultInputModes"], &card["url"]));
    assert_eq!(preview["extensions"][0]["uri"], AUDITED);
    assert_eq!(owner.items(&agent.at("card/versions")).await[0]["version"], card["version"]);
}

#[tokio::test]
async fn the_options_have_defaults_and_bounds_and_are_audited() {
    let ((app, owner), remote) = (TestApp::with_owner().await, Remote::start().await);
    let added = add(&owner, &remote.link(), KEY).await;
    let (agent, _) = front(&app, &owner, &added).await;
    let defaults =
        json!({"pass_metadata": false, "pass_failures": false, "longest_turn_seconds": 3600, "hidden_skills": []});
    assert_eq!(owner.get(&agent.path()).await.ok()["engine"], engine(&added, defaults)["engine"]);

    for bad in [json!({"longest_turn_seconds": 0}), json!({"longest_turn_seconds": 604_801}), json!({"hidden": []})] {
        owner.patch(&agent.path(), engine(&added, bad)).await.refused(422);
    }
    let wanted = json!({"pass_failures": true, "longest_turn_seconds": 604_800, "hidden_skills": ["b", "a", "b"]});
    let changed = owner.update_agent(&agent, engine(&added, wanted)).await;
    assert_eq!(changed["engine"]["hidden_skills"], json!(["a", "b"]));
    assert_eq!(
        owner.items("/audit").await[0]["detail"],
        "pass failures: false → true; longest turn in seconds: 3600 → 604800; hidden skills"
    );
}

#[tokio::test]
async fn a_counterparty_stored_with_only_its_skills_is_followed_whole_after_the_migration() {
    let ((mut app, owner), remote) = (TestApp::with_owner().await, reader_of_invoices().await);
    let added = add(&owner, &remote.link(), KEY).await;
    let (agent, _) = front(&app, &owner, &added).await;
    let moved = reader_of_invoices().await;
    let blocked = add(&owner, &moved.link(), KEY).await;
    moved.edit_card(|card| (card["version"], card["skills"]) = (json!("3.0.0"), json!([])));
    assert_eq!(check(&owner, &blocked).await["standing"], "blocked");
    let version = owner.card(&agent).await["version"].take();

    app.sql
        .run(
            r#"ALTER TABLE agents DROP COLUMN upstream_options;
            ALTER TABLE counterparty_cards DROP COLUMN followed;
            ALTER TABLE counterparty_cards ADD COLUMN skills text NOT NULL DEFAULT '[{"id":"read"}]';
            UPDATE counterparty_cards SET pin = replace(pin, ',"terms":{"endpoint":null,"is_own":false}', '');
            DELETE FROM seaql_migrations WHERE version = 'm0003_upstream'"#,
        )
        .await;
    assert!(!app.sql.text_of("counterparty_cards").await.contains("is_own"));
    app.restart().await;

    assert_eq!(owner.card(&agent).await["version"], version);
    assert_eq!(check(&owner, &added).await["standing"], "trusted");
    assert_eq!(owner.items(&format!("{}/history", path_of(&added))).await.len(), 1);
    assert_eq!(owner.get(&path_of(&blocked)).await.ok()["skills"][0]["id"], "read");
}
