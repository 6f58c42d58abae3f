//! One sign-in and two teams: the address alone says which team a request is for.

use domain::people::teams;
use serde_json::json;
use types::cabinet::TeamPage;

use super::Browser;
use crate::harness::{Owner, PASSWORD, TestApp};

/// The path and the token of an invitation to `host`'s team.
async fn invitation(app: &TestApp, host: &Owner) -> (String, String) {
    let issued = host.post("/invitations", json!({"role": "admin"})).await.ok();
    let path = issued["url"].as_str().unwrap().strip_prefix(&app.origin).unwrap();
    (path.into(), path.strip_prefix("/cabinet/join?token=").unwrap().into())
}

/// A browser of `guest`, who has now joined `host`'s team as an admin.
async fn in_both(app: &TestApp, guest: &Owner, host: &Owner) -> Browser {
    let browser = Browser::signed_in(app, guest).await;
    browser.call("auth/join-signed-in", &[("token", &invitation(app, host).await.1)]).await.ok();
    browser
}

#[tokio::test]
async fn a_form_acts_on_the_team_in_its_address_wherever_the_start_leads() {
    let (app, owner) = TestApp::with_owner().await;
    let other = app.other_team().await;
    let browser = in_both(&app, &owner, &other).await;
    assert_eq!(browser.get("/cabinet").await.header("location"), format!("/cabinet/teams/{}", other.team));

    browser.call("team/retention", &[("retention_days", "30")]).await.ok();
    assert_eq!(owner.get("/team").await.ok()["retention_days"], 30);
    assert_eq!(other.get("/team").await.ok()["retention_days"], json!(null));

    let audits = (owner.items("/audit").await, other.items("/audit").await);
    let without_team = browser.post("/cabinet/do/team/retention", &[("retention_days", "1")]).send().await.unwrap();
    assert_eq!(without_team.status(), 404);
    assert_eq!((owner.items("/audit").await, other.items("/audit").await), audits);
}

#[tokio::test]
async fn a_row_of_one_s_other_team_is_found_only_beneath_that_team() {
    let (app, owner) = TestApp::with_owner().await;
    let other = app.other_team().await;
    let page = TeamPage::Agent(other.create_agent("Depot").await.id);
    let browser = in_both(&app, &owner, &other).await;

    assert_eq!(browser.page(page).await.status, 404);
    assert_eq!(browser.on(other.team).page(page).await.status, 200);
}

#[tokio::test]
async fn a_role_holds_only_in_its_own_team() {
    let (app, owner) = TestApp::with_owner().await;
    let other = app.other_team().await;
    let browser = in_both(&app, &owner, &other).await;
    other.patch(&format!("/members/{}", owner.id), json!({"role": "member"})).await.ok();

    assert_eq!(browser.on(other.team).call("team/rename", &[("name", "Mine")]).await.status, 403);
    assert_eq!(browser.call("team/rename", &[("name", "Mine")]).await.status, 200);
}

#[tokio::test]
async fn a_link_into_a_further_team_opens_after_signing_in() {
    let (app, owner) = TestApp::with_owner().await;
    let second = teams::create(&app.app, &app.member(&owner).await, "Research").await.unwrap().id;
    let link = format!("/cabinet/teams/{second}/audit?via=api");
    let stranger = Browser::stranger(&app, second);

    let sign_in = url::Url::parse(&(app.origin.clone() + stranger.get(&link).await.header("location"))).unwrap();
    let (_, next) = sign_in.query_pairs().next().unwrap();
    let fields = [("email", owner.email.as_str()), ("password", PASSWORD), ("next", &next)];
    assert_eq!(stranger.call("auth/sign-in", &fields).await.ok()["destination"], link);
    assert!(Browser::signed_in(&app, &owner).await.get(&link).await.text().contains("Research"));
}

#[tokio::test]
async fn an_invitation_opens_at_its_old_address_and_leads_into_its_team() {
    let (app, owner) = TestApp::with_owner().await;
    let (path, token) = invitation(&app, &owner).await;
    let stranger = Browser::stranger(&app, owner.team);
    assert!(stranger.get(&path).await.text().contains("Join Logistics"));
    assert_eq!(stranger.call("auth/join-signed-in", &[("token", &token)]).await.status, 401);

    let fields = [("token", token.as_str()), ("email", "new@example.com"), ("password", PASSWORD)];
    let joined = stranger.with_cookie_of(&stranger.call("auth/join", &fields).await);
    assert_eq!(joined.get("/cabinet").await.header("location"), format!("/cabinet/teams/{}", owner.team));
    assert_eq!(joined.page(TeamPage::Overview).await.status, 200);
}

#[tokio::test]
async fn leaving_the_team_that_the_start_leads_to_keeps_the_sign_in_for_the_other() {
    let (app, owner) = TestApp::with_owner().await;
    let other = app.other_team().await;
    let browser = in_both(&app, &owner, &other).await;
    let left = browser.on(other.team).call("team/remove", &[("id", &owner.id.to_string())]).await.ok();

    assert_eq!(left["destination"], "/cabinet");
    assert_eq!(browser.get("/cabinet").await.header("location"), browser.address(TeamPage::Overview));
    assert_eq!(browser.page(TeamPage::Overview).await.status, 200);
    assert_eq!(browser.on(other.team).page(TeamPage::Overview).await.status, 404);
}
