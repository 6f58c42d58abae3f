//! What is believed of the provider's answer.

use clap::Parser;
use doorplate::cli::ServeArgs;
use serde_json::{Value, json};
use types::cabinet::TeamPage;

use super::{
    Browser, Scene, assert_refused,
    issuer::{CLIENT, SECRET, new_key},
};
use crate::harness::TestApp;

async fn connected() -> (Scene, Value) {
    let scene = Scene::new().await;
    scene.connect(&scene.owner).await;
    let claims = json!({"sub": scene.owner.email});
    (scene, claims)
}

#[tokio::test]
async fn an_id_token_that_is_not_for_this_very_sign_on_is_refused() {
    let (scene, claims) = connected().await;
    for (name, value, cause) in [
        ("iss", json!("https://other.example"), "Invalid issuer"),
        ("aud", json!("another-client"), "Invalid audience"),
        ("aud", json!([CLIENT, "another-client"]), "Invalid audience"),
        ("azp", json!("another-client"), "Invalid audience"),
        ("nonce", json!("an-earlier-one"), "Invalid nonce"),
        ("nonce", Value::Null, "Invalid nonce"),
        ("exp", json!(1), "Expired"),
        ("sub", json!("nul\0"), "Invalid subject"),
    ] {
        let mut wrong = claims.clone();
        wrong[name] = value;
        assert_refused(&scene.sign_on(&mut scene.stranger(), &wrong).await, cause);
    }
    assert!(scene.lets_in(&claims).await);
}

#[tokio::test]
async fn a_new_key_is_fetched_at_once_and_a_forged_or_missing_signature_is_refused() {
    let (scene, claims) = connected().await;
    scene.issuer.behaviour().key = new_key();
    assert!(scene.lets_in(&claims).await);

    scene.issuer.behaviour().forged_key = Some(new_key());
    assert_refused(&scene.sign_on(&mut scene.stranger(), &claims).await, "Signature verification failed");
    scene.issuer.behaviour().is_unsigned = true;
    assert_refused(&scene.sign_on(&mut scene.stranger(), &claims).await, "Signature verification failed");
}

#[tokio::test]
async fn only_the_browser_that_began_can_finish_once_and_on_any_replica() {
    let (scene, claims) = connected().await;
    let (mut own, mut other) = (scene.stranger(), scene.stranger());
    let back = scene.leave(&mut own, &[], &claims).await;
    assert_refused(&other.get(&back).await, "not begun in this browser");
    let others_back = scene.leave(&mut other, &[], &claims).await;
    assert_refused(&other.get(&back).await, "not begun in this browser");
    assert_refused(&own.get(&format!("{back}&iss=https://other.example")).await, "another issuer");
    assert_refused(&own.get(&format!("{back}&error=access_denied")).await, "access_denied");
    assert_refused(&own.get(&format!("{back}&error=Call+this+number")).await, "an unknown error");
    // PKCE: a code is of no use with another browser's state.
    let stolen = format!("{}&{}", others_back.split_once('&').unwrap().0, back.split_once('&').unwrap().1);
    assert_refused(&own.get(&stolen).await, "invalid_grant");

    let replica = scene.app.replica().await;
    let mut finishing = own.at(&replica);
    finishing.keep_cookies(&finishing.get(&back).await);

    assert!(finishing.is_let_in().await && !finishing.cookie.contains("pending"));
    assert_refused(&own.get(&back).await, "invalid_grant");
}

#[tokio::test]
async fn it_leads_on_only_to_a_page_of_a_team() {
    let (scene, claims) = connected().await;
    let agents = scene.stranger().address(TeamPage::Agents) + "?state=off";
    for (next, expected) in
        [(&*agents, &*agents), ("https://other.example", "/cabinet"), ("//other.example", "/cabinet")]
    {
        let reply = scene.sign_on_with(&mut scene.stranger(), &[("next", next)], &claims).await;
        assert_eq!(reply.header("location"), expected);
    }
}

#[tokio::test]
async fn an_email_counts_as_verified_only_in_the_ways_that_providers_say_so() {
    let scene = Scene::new().await;
    let none = json!({});
    for (place, (in_token, in_user_info, is_verified)) in [
        (json!({"email_verified": true}), &none, true),
        (json!({"email_verified": "true"}), &none, true),
        // Entra ID.
        (json!({"xms_edov": true}), &none, true),
        (json!({"xms_edov": "1"}), &none, true),
        (json!({"xms_edov": false}), &none, false),
        (json!({"email_verified": false, "xms_edov": true}), &none, false),
        (json!({}), &none, false),
        // Okta.
        (json!({}), &json!({"email_verified": true}), true),
        (json!({"email": null}), &json!({"email_verified": true}), true),
        (json!({}), &json!({"email_verified": true, "sub": "somebody else"}), false),
        (json!({"email_verified": false, "email": null}), &json!({"email_verified": true}), false),
    ]
    .into_iter()
    .enumerate()
    {
        let with = |more: &Value| {
            let mut claims = json!({"sub": place.to_string(), "email": format!("{place}@example.com")});
            claims.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            claims
        };
        let (token, mut browser) = (crate::cabinet::invitation(&scene.owner, json!({})).await, scene.stranger());
        let back = scene.leave(&mut browser, &[("invitation", &token)], &with(&in_token)).await;
        scene.issuer.behaviour().user_info = with(in_user_info);
        browser.keep_cookies(&browser.get(&back).await);
        assert_eq!(browser.is_let_in().await, is_verified, "{in_token} and {in_user_info}");
    }
    assert_eq!(scene.app.sql.count("users").await, 1 + 6);
}

#[tokio::test]
async fn the_secret_is_sent_as_the_provider_wants_it_unless_the_operator_says_otherwise() {
    let scene = Scene::new().await;
    scene.issuer.behaviour().client_auth = "client_secret_post";
    scene.connect(&scene.owner).await;

    let scene = Scene::with_flags(&["--oidc-client-auth=post"]).await;
    let reply = scene.sign_on(&mut scene.stranger(), &json!({"sub": "anyone"})).await;
    assert_refused(&reply, "invalid_client");
    assert!(!reply.text().contains(SECRET));
}

#[tokio::test]
async fn a_provider_that_is_down_stops_neither_a_start_nor_a_password() {
    let mut scene = Scene::new().await;
    scene.issuer.behaviour().is_down = true;
    scene.app.restart().await;

    assert_refused(&scene.stranger().call("auth/sign-on", &[]).await, "502");
    assert!(Browser::signed_in(&scene.app, &scene.owner).await.is_let_in().await);
    scene.issuer.behaviour().is_down = false;
    scene.connect(&scene.owner).await;
}

#[tokio::test]
async fn it_is_off_until_it_is_set_up_and_half_a_set_up_is_refused() {
    let (app, owner) = TestApp::with_owner().await;
    let stranger = Browser::stranger(&app, owner.team);
    assert!(!stranger.get("/cabinet/sign-in").await.text().contains("auth/sign-on"));
    assert_refused(&stranger.call("auth/sign-on", &[]).await, "no single sign-on");
    owner.patch("/team", json!({"requires_sign_on": true})).await.refused(409);

    for (flag, cause) in [
        ("--oidc-client-id=doorplate", "needs --oidc-issuer"),
        ("--oidc-issuer=https://id.example", "needs --oidc-client-id"),
        ("--oidc-issuer=http://id.example", "must begin with https://"),
        ("--oidc-issuer=https://id.example/.well-known/openid-configuration", "the issuer alone"),
    ] {
        let refusal = ServeArgs::parse_from(["serve", flag]).sign_on.settings().unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[tokio::test]
async fn a_network_whose_sign_ons_keep_failing_is_refused_and_good_ones_do_not_count() {
    let (scene, claims) = connected().await;
    for _ in 0..35 {
        assert_eq!(scene.sign_on(&mut scene.stranger(), &claims).await.status, 303);
    }
    let (wrong, mut failures) = (json!({"sub": scene.owner.email, "nonce": "another"}), 0);
    while scene.sign_on(&mut scene.stranger(), &wrong).await.status != 429 {
        failures += 1;
        assert!(failures < 100, "no failure was refused");
    }
    assert!(failures >= 30, "refused after {failures}");
}
