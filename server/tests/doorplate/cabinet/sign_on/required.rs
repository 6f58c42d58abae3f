//! A team that requires single sign-on.

use serde_json::json;
use types::{Timestamp, cabinet::TeamPage, team::Role};

use super::{Browser, Scene, assert_refused, person};
use crate::{cabinet::invitation, harness::PASSWORD};

async fn required() -> (Scene, Browser) {
    let scene = Scene::new().await;
    let admin = scene.connect(&scene.owner).await;
    admin.call("team/sign-on", &[("on", "true")]).await.ok();
    (scene, admin)
}

#[tokio::test]
async fn an_admin_cannot_shut_themselves_out() {
    let scene = Scene::new().await;
    let by_password = Browser::signed_in(&scene.app, &scene.owner).await;
    scene.owner.patch("/team", json!({"requires_sign_on": true})).await.refused(409);
    let signed_on = scene.connect(&scene.owner).await;
    assert_refused(&by_password.call("team/sign-on", &[("on", "true")]).await, "shut you out");

    assert_eq!(scene.owner.patch("/team", json!({"requires_sign_on": true})).await.ok()["requires_sign_on"], true);

    assert!(signed_on.is_let_in().await && !by_password.is_let_in().await);
    assert_eq!(signed_on.call("account/disconnect-sign-on", &[("password", PASSWORD)]).await.status, 409);
    assert_eq!(scene.owner.items("/audit").await[0]["detail"], "single sign-on required: false → true");
}

#[tokio::test]
async fn sign_ins_and_tokens_from_before_stop_until_their_member_signs_on() {
    let scene = Scene::new().await;
    let colleague = scene.app.add_member(&scene.owner, "colleague@example.com", Role::Member).await;
    let mut browser = Browser::signed_in(&scene.app, &colleague).await;
    let created = browser.call("account/create-team", &[("name", "Own")]).await.ok();
    let own_team = created["destination"].as_str().unwrap().rsplit('/').next().unwrap().parse().unwrap();

    scene.connect(&scene.owner).await.call("team/sign-on", &[("on", "true")]).await.ok();

    assert!(browser.page(TeamPage::Agents).await.header("location").starts_with("/cabinet/sign-on?next="));
    assert_refused(&browser.call("tokens/issue", &[("name", "Way round")]).await, "requires single sign-on");
    colleague.get("/agents").await.refused(403);
    assert!(browser.on(own_team).is_let_in().await);
    scene.sign_on(&mut browser, &person("c", &colleague.email)).await;
    assert!(browser.is_let_in().await);
    colleague.get("/agents").await.ok();
}

#[tokio::test]
async fn a_sign_on_counts_for_a_day_outlives_a_new_password_and_passes_to_no_other_sign_in() {
    let (scene, mut admin) = required().await;
    admin.submit("account/password", &[("current_password", PASSWORD), ("new_password", PASSWORD)]).await.ok();
    assert!(admin.is_let_in().await);

    let yesterday = json!({"signed_on_at": Timestamp::now() - std::time::Duration::from_hours(25)});
    scene.app.sql.run_with("UPDATE sessions SET data = $1", vec![yesterday.to_string().into()]).await;
    assert!(!admin.is_let_in().await);

    scene.sign_on(&mut admin, &json!({"sub": scene.owner.email})).await;
    assert!(admin.is_let_in().await);
    admin.submit("auth/sign-in", &[("email", &scene.owner.email), ("password", PASSWORD)]).await.ok();
    assert!(!admin.is_let_in().await);
}

#[tokio::test]
async fn its_invitation_makes_no_password_account() {
    let (scene, _) = required().await;
    let token = invitation(&scene.owner, json!({})).await;
    let typed = [("token", &*token), ("email", "new@example.com"), ("password", PASSWORD)];
    assert_refused(&scene.stranger().call("auth/join", &typed).await, "by single sign-on");

    let mut browser = scene.stranger();
    scene.sign_on_with(&mut browser, &[("invitation", &token)], &person("n", "new@example.com")).await;
    assert!(browser.is_let_in().await);
}

#[tokio::test]
async fn without_the_provider_it_stays_shut_until_the_command_line_allows_passwords() {
    let (mut scene, _) = required().await;
    scene.app.restart_without_sign_on().await;
    let browser = Browser::signed_in(&scene.app, &scene.owner).await;
    assert!(!browser.is_let_in().await);
    assert!(browser.get("/cabinet/sign-on").await.text().contains("allow-passwords"));

    assert!(scene.app.admin(&["allow-passwords", "--team", "logistics"], "").await.status.success());

    assert!(browser.is_let_in().await);
    assert_eq!(scene.owner.items("/audit").await[0]["via"], "cli");
}
