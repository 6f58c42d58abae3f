//! Which account a person gets.

use serde_json::json;
use types::team::Role;

use super::{Browser, Scene, assert_refused, person};
use crate::{
    cabinet::{account_audit, authenticator::Phone, invitation},
    harness::PASSWORD,
};

const NEW: &str = "new@example.com";

#[tokio::test]
async fn only_an_invitation_makes_an_account_which_then_goes_by_its_subject() {
    let scene = Scene::new().await;
    assert_refused(&scene.sign_on(&mut scene.stranger(), &person("n", NEW)).await, "has no account here");
    assert_refused(&scene.join(json!({"email": "other@example.com"}), &person("n", NEW)).await, "is for other@");
    assert_refused(
        &scene.join(json!({"email": "k@example.com"}), &person("n", "\u{212a}@example.com")).await,
        "verified",
    );

    assert_eq!(scene.join(json!({"email": NEW, "role": "viewer"}), &person("n", "New@Example.com")).await.status, 303);

    let joined = scene.owner.items("/members?search=new").await.remove(0);
    assert_eq!(
        (&joined["email"], &joined["role"], &joined["has_sign_on"]),
        (&json!(NEW), &json!("viewer"), &json!(true))
    );
    assert!(scene.lets_in(&person("n", "renamed@example.com")).await);
    assert_refused(&scene.sign_on(&mut scene.stranger(), &person("heir", NEW)).await, "tied to another identity");
    assert_eq!(scene.stranger().call("auth/sign-in", &[("email", NEW), ("password", "")]).await.status, 401);
}

#[tokio::test]
async fn a_connected_account_joins_a_further_team_and_uses_the_invitation_up() {
    let scene = Scene::new().await;
    let outsider = scene.app.other_team().await;
    scene.connect(&outsider).await;
    let (token, mut browser) = (invitation(&scene.owner, json!({})).await, scene.stranger());

    scene.sign_on_with(&mut browser, &[("invitation", &token)], &json!({"sub": outsider.email})).await;

    assert!(browser.is_let_in().await && browser.on(outsider.team).is_let_in().await);
    assert_eq!(scene.stranger().call("auth/sign-on", &[("invitation", &token)]).await.status, 404);
}

#[tokio::test]
async fn a_matching_email_neither_takes_a_password_account_nor_skips_its_code() {
    let scene = Scene::new().await;
    let (email, mut browser) = (&scene.owner.email, Browser::signed_in(&scene.app, &scene.owner).await);
    Phone::set_up(&scene.app, &mut browser).await;
    let mut without_code = scene.stranger();
    without_code.submit("auth/sign-in", &[("email", email), ("password", PASSWORD)]).await.ok();

    assert_refused(&scene.sign_on(&mut without_code, &person("o", email)).await, "has a password");
    assert_refused(&scene.join(json!({}), &person("o", email)).await, "has a password");
    assert_refused(&scene.sign_on(&mut browser, &person("o", NEW)).await, "must be the same");
    assert_refused(&scene.sign_on(&mut browser, &json!({"sub": "o", "email": email})).await, "verified");
    assert_eq!(scene.app.sql.count("identities").await, 0);

    scene.sign_on(&mut browser, &person("o", email)).await;
    assert!(scene.lets_in(&json!({"sub": "o"})).await);
    assert_eq!(account_audit(&scene.owner).await.last().unwrap(), "sign_on_connected");
}

#[tokio::test]
async fn disconnecting_takes_the_password_and_ends_other_sign_ins() {
    let scene = Scene::new().await;
    let (mut browser, elsewhere) = (scene.connect(&scene.owner).await, scene.connect(&scene.owner).await);
    assert_eq!(browser.call("account/disconnect-sign-on", &[("password", "a guess")]).await.status, 422);

    browser.submit("account/disconnect-sign-on", &[("password", PASSWORD)]).await.ok();

    assert!(browser.is_let_in().await && !elsewhere.is_let_in().await);
    assert!(!scene.lets_in(&person(&scene.owner.email, &scene.owner.email)).await);
}

#[tokio::test]
async fn the_command_line_lets_an_account_take_a_new_subject_or_a_password() {
    let scene = Scene::new().await;
    scene.join(json!({}), &person("old", NEW)).await;
    let mut browser = scene.stranger();
    scene.sign_on(&mut browser, &person("old", NEW)).await;

    assert!(scene.app.admin(&["reset-sign-on", "--email", NEW], "").await.status.success());

    assert!(!browser.is_let_in().await);
    assert!(!scene.lets_in(&json!({"sub": "new", "email": NEW, "email_verified": false})).await);
    assert!(scene.lets_in(&person("new", NEW)).await && !scene.lets_in(&person("old", NEW)).await);
    assert!(scene.app.admin(&["reset-password", "--email", NEW], PASSWORD).await.status.success());
    browser.submit("auth/sign-in", &[("email", NEW), ("password", PASSWORD)]).await.ok();
    assert!(browser.is_let_in().await);
    assert_eq!(account_audit(&scene.owner).await, ["sign_on_reset", "sign_on_connected", "password_reset"]);
}

#[tokio::test]
async fn a_removed_member_is_not_let_back_in_by_the_provider() {
    let scene = Scene::new().await;
    let colleague = scene.app.add_member(&scene.owner, NEW, Role::Member).await;
    scene.connect(&colleague).await;
    scene.owner.delete(&format!("/members/{}", colleague.id)).await.ok();

    assert_refused(&scene.sign_on(&mut scene.stranger(), &person(NEW, NEW)).await, "in no team");
    assert!(scene.app.admin(&["reset-sign-on", "--email", NEW], "").await.status.success());
    assert_eq!(scene.app.sql.count("identities").await, 0);
}
