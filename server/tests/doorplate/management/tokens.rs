use serde_json::json;
use types::team::Role;

use super::{listed, path_of};
use crate::harness::{TestApp, eventually};

#[tokio::test]
async fn a_token_works_until_it_is_revoked_and_its_last_use_is_kept() {
    let (app, owner) = TestApp::with_owner().await;
    let issued = owner.post("/tokens", json!({"name": "Report"})).await.ok();
    let (token, id) = (issued["token"].as_str().unwrap(), issued["id"].as_str().unwrap());
    let replica = app.replica().await;
    assert_eq!(listed(&owner, "/tokens?search=report", "last_used_at").await, [json!(null)]);
    assert_eq!(replica.with_token(token).get("/me").await.ok()["email"], owner.email);
    let (used, id) =
        ("SELECT 1 FROM tokens WHERE id = $1 AND last_used_at IS NOT NULL", id.parse::<types::TokenId>().unwrap());
    eventually("the use is written", async || app.sql.rows(used, vec![id.into()]).await.len() == 1).await;

    let wrong_secret = app.with_token(&format!("{token}x")).get("/me").await;
    owner.delete(&path_of("/tokens", &issued)).await.ok();
    assert_eq!(replica.with_token(token).get("/me").await, wrong_secret);
    assert_eq!((wrong_secret.status, wrong_secret.header("www-authenticate")), (401, "Bearer"));
}

#[tokio::test]
async fn a_member_sees_their_own_tokens_and_an_admin_all() {
    let (app, owner) = TestApp::with_owner().await;
    let colleague = app.add_member(&owner, "colleague@example.com", Role::Member).await;
    let all = owner.items("/tokens").await;
    assert_eq!(listed(&colleague, "/tokens", "member_email").await, [colleague.email.as_str()]);
    colleague.delete(&path_of("/tokens", &all[1])).await.refused(404);
    owner.delete(&path_of("/tokens", &all[0])).await.ok();
    colleague.get("/me").await.refused(401);
}

#[tokio::test]
async fn a_partners_key_is_no_management_token() {
    let (app, owner) = TestApp::with_owner().await;
    let key = owner.create_partner("Carrier", &[]).await.key;
    for presented in [key.clone(), key.replace("emk.", "dpt.")] {
        app.with_token(&presented).get("/agents").await.refused(401);
    }
}
