use domain::people::invitations;
use serde_json::{Value, json};
use types::{ErrorKind, team::Role};

use super::{
    browser::{Browser, token_in},
    listed, path_of,
};
use crate::harness::{Owner, PASSWORD, TestApp, eventually};

async fn invite(admin: &Owner, new: Value) -> String {
    admin.post("/invitations", new).await.ok()["url"].as_str().unwrap().into()
}

#[tokio::test]
async fn an_invitation_lets_one_newcomer_in_even_when_two_race() {
    let (app, owner) = TestApp::with_owner().await;
    let url = invite(&owner, json!({})).await;
    let preview = invitations::preview(&app.app, token_in(&url)).await.unwrap();
    assert_eq!((&*preview.team_name, &preview.invitation.invited_by), ("Logistics", &owner.email));
    assert!(!owner.get("/invitations").await.text().contains(token_in(&url)));

    let (mut one, mut other) = (Browser::new(&app), Browser::new(&app));
    let (first, second) =
        tokio::join!(one.accept(&url, "one@example.com", PASSWORD), other.accept(&url, "other@example.com", PASSWORD));
    assert_ne!(first.is_ok(), second.is_ok());
    let joined = one.member().await.or(other.member().await).unwrap();
    assert_eq!((joined.team(), joined.role(), joined.is_operator()), (owner.team, Role::Member, false));
    assert_eq!(owner.items("/members").await.len(), 2);
    assert!(owner.items("/invitations").await.is_empty());
    assert_eq!(listed(&owner, "/audit?action=member.joined", "actor").await, [joined.email()]);
}

#[tokio::test]
async fn an_existing_account_joins_with_its_own_password_and_keeps_its_first_team() {
    let (app, owner) = TestApp::with_owner().await;
    let outsider = app.other_team().await;
    let url = invite(&owner, json!({"role": "admin", "email": "Outsider@example.com"})).await;
    let mut browser = Browser::new(&app);
    let someone_else = browser.accept(&url, "else@example.com", PASSWORD).await.unwrap_err();
    let takeover = browser.accept(&url, &outsider.email, "another password").await.unwrap_err();
    assert_eq!((someone_else.field.unwrap(), takeover.field.unwrap()), ("email".into(), "password".into()));

    browser.accept(&url, &outsider.email, PASSWORD).await.unwrap();
    let joined = browser.member().await.unwrap();
    assert_eq!((joined.user(), joined.team(), joined.role()), (outsider.id, owner.team, Role::Admin));
    assert_eq!(outsider.get("/team").await.ok()["id"], json!(outsider.team));
}

#[tokio::test]
async fn someone_signed_in_joins_at_once_and_a_member_does_not_use_the_invitation_up() {
    let (app, owner) = TestApp::with_owner().await;
    let url = invite(&owner, json!({})).await;
    for (email, expected) in [(owner.email.clone(), Err(ErrorKind::Conflict)), (app.other_team().await.email, Ok(()))] {
        let mut browser = Browser::signed_in(&app, &email).await;
        let member = browser.member().await.unwrap();
        let joining =
            browser.request(async |app, session| invitations::accept_as(app, session, &member, token_in(&url)).await);
        assert_eq!(joining.await.map_err(|error| error.kind), expected);
        assert_eq!(browser.member().await.unwrap().team(), owner.team);
    }
}

#[tokio::test]
async fn an_invitation_ends_by_expiry_by_revocation_and_with_its_admins_rights() {
    let (app, owner) = TestApp::with_owner().await;
    let demoted = app.add_member(&owner, "demoted@example.com", Role::Admin).await;
    let removed = app.add_member(&owner, "removed@example.com", Role::Admin).await;
    let revoked = owner.post("/invitations", json!({})).await.ok();
    let urls = [
        invite(&owner, json!({"expires_in_seconds": 1})).await,
        revoked["url"].as_str().unwrap().into(),
        invite(&demoted, json!({"role": "admin"})).await,
        invite(&removed, json!({"role": "admin"})).await,
    ];
    owner.delete(&path_of("/invitations", &revoked)).await.ok();
    owner.patch(&format!("/members/{}", demoted.id), json!({"role": "member"})).await.ok();
    owner.delete(&format!("/members/{}", removed.id)).await.ok();
    eventually("no invitation is left", async || owner.items("/invitations").await.is_empty()).await;

    for url in urls {
        let refusal = Browser::new(&app).accept(&url, "late@example.com", PASSWORD).await.unwrap_err();
        assert_eq!(refusal.kind, ErrorKind::NotFound);
    }
}
