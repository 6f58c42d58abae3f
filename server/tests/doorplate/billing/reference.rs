use serde_json::json;

use crate::harness::{Partner, TestApp};

#[tokio::test]
async fn a_reference_is_trimmed_kept_found_and_cleared() {
    let (_app, owner) = TestApp::with_owner().await;
    let birch = owner.create_partner("Birch", &[]).await;
    let alder: Partner =
        owner.create("/partners", json!({"name": "Alder", "agents": [], "reference": " C-1042 "})).await;

    assert!(owner.get(&birch.path()).await.ok()["reference"].is_null());
    assert_eq!(owner.update_partner(&alder, json!({"paused": true})).await["reference"], "C-1042");
    let found = owner.items("/partners?search=c-1042").await;
    assert_eq!((found.len(), &found[0]["name"]), (1, &json!("Alder")));

    for nothing in [json!(null), json!(""), json!("  ")] {
        let longest = "~".repeat(200);
        assert_eq!(owner.update_partner(&alder, json!({"reference": longest})).await["reference"], longest);
        assert!(owner.update_partner(&alder, json!({"reference": nothing})).await["reference"].is_null());
    }
}

#[tokio::test]
async fn a_reference_that_a_header_cannot_carry_is_refused() {
    let (_app, owner) = TestApp::with_owner().await;
    let partner = owner.create_partner("Alder", &[]).await;

    for reference in ["Müller", "one\r\ntwo", "a\tb", "a\0", "a\u{7f}", &"x".repeat(201)] {
        let created = owner.post("/partners", json!({"name": "Birch", "agents": [], "reference": reference})).await;
        let patched = owner.patch(&partner.path(), json!({"reference": reference})).await;
        assert_eq!([&created.refused(422)["field"], &patched.refused(422)["field"]], ["reference"; 2]);
    }
}
