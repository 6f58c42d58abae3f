use std::time::Duration;

use domain::people::{sessions, teams};
use types::{ErrorKind, Result, Timestamp, accounts::PasswordChange};

use super::{browser::Browser, listed};
use crate::harness::{PASSWORD, TestApp, eventually};

#[tokio::test]
async fn a_sign_in_takes_any_letter_case_and_holds_on_every_replica_until_signing_out() {
    let (app, owner) = TestApp::with_owner().await;
    let mut browser = Browser::signed_in(&app, " Owner@EXAMPLE.com ").await;
    let replica = app.replica().await;
    let mut elsewhere = Browser::new(&replica);
    elsewhere.cookie = browser.cookie;
    assert_eq!(elsewhere.member().await.unwrap().user(), owner.id);

    browser.request(async |_, session| sessions::sign_out(session).await).await.unwrap();
    assert!(elsewhere.member().await.is_none());
}

#[tokio::test]
async fn a_wrong_password_and_an_unknown_email_are_refused_alike() {
    let (app, owner) = TestApp::with_owner().await;
    let mut browser = Browser::new(&app);
    let wrong = browser.sign_in(&owner.email, "not the password").await.unwrap_err();
    assert_eq!(wrong.kind, ErrorKind::Unauthenticated);
    for unknown in ["nobody@example.com", "", "nul\0@example.com"] {
        assert_eq!(browser.sign_in(unknown, PASSWORD).await.unwrap_err(), wrong);
    }
    assert!(browser.cookie.is_none());
}

#[tokio::test]
async fn signing_in_replaces_the_cookie_and_the_database_holds_only_its_hash() {
    let (app, owner) = TestApp::with_owner().await;
    let planted = Browser::signed_in(&app, &app.other_team().await.email).await;
    let mut victim = planted.clone();
    victim.sign_in(&owner.email, PASSWORD).await.unwrap();
    assert!(planted.member().await.is_none());

    let (id_hash, data): (Vec<u8>, String) = app.sql.one("SELECT id_hash, data FROM sessions").await;
    let cookie = victim.cookie.unwrap().to_string();
    assert!(domain::store::secrets::SecretHash::of(&cookie).matches(&id_hash) && !data.contains(&cookie));
}

#[tokio::test]
async fn a_sign_in_ends_when_it_expires() {
    let (app, owner) = TestApp::with_owner().await;
    let browser = Browser::signed_in(&app, &owner.email).await;
    app.sql.run("UPDATE sessions SET expires_at = 1").await;
    assert!(browser.member().await.is_none());
}

/// Sends the guesses together, and counts those that were judged and not throttled.
async fn judged(browser: &Browser, email: &str, guesses: usize) -> usize {
    let guesses = (0..guesses).map(async |_| browser.clone().sign_in(email, "a guess").await.unwrap_err().kind);
    futures::future::join_all(guesses).await.iter().filter(|kind| **kind == ErrorKind::Unauthenticated).count()
}

#[tokio::test]
async fn one_network_gets_ten_guesses_and_cannot_lock_the_owner_out() {
    let (app, owner) = TestApp::with_owner().await;
    assert_eq!(judged(&Browser::at(&app, "2001:db8::1"), &owner.email, 80).await, 10);
    let right_guess = Browser::at(&app, "2001:db8::2").sign_in(&owner.email, PASSWORD).await;
    assert_eq!(right_guess.unwrap_err().kind, ErrorKind::Throttled);
    assert_eq!(Browser::at(&app, "198.51.100.7").sign_in(&owner.email, PASSWORD).await, Ok(()));
}

#[tokio::test]
async fn many_networks_share_the_accounts_guesses_and_its_owner_still_gets_in_from_a_familiar_one() {
    let (app, owner) = TestApp::with_owner().await;
    let mut office = Browser::signed_in(&app, &owner.email).await;
    let mut network = 0;
    while judged(&Browser::at(&app, &format!("203.0.113.{network}")), &owner.email, 10).await > 0 {
        network += 1;
        assert!(network < 10, "the account's allowance never ran out");
    }
    assert_eq!(office.sign_in(&owner.email, PASSWORD).await, Ok(()));
}

#[tokio::test]
async fn guesses_are_counted_across_replicas_and_restarts() {
    let (mut app, owner) = TestApp::with_owner().await;
    let replica = app.replica().await;
    let (here, there) = (Browser::new(&app), Browser::new(&replica));
    let (first, second) = tokio::join!(judged(&here, &owner.email, 20), judged(&there, &owner.email, 20));
    assert_eq!(first + second, 10);

    app.restart().await;
    assert_eq!(Browser::new(&app).sign_in(&owner.email, PASSWORD).await.unwrap_err().kind, ErrorKind::Throttled);
    let slots: Vec<i64> = app.sql.all("SELECT slot FROM sign_in_allowances ORDER BY slot").await;
    assert_eq!(Vec::from_iter(slots.iter().map(|slot| slot / 100_000)), [0, 1, 2]);

    app.sql.run("UPDATE sign_in_allowances SET full_at = 1; DELETE FROM jobs").await;
    eventually("full allowances are swept", async || app.sql.count("sign_in_allowances").await == 0).await;
}

async fn change_password(browser: &mut Browser, current: &str, new: &str) -> Result<()> {
    let (member, from) = (browser.member().await.unwrap(), browser.address);
    let typed = PasswordChange { current_password: current.into(), new_password: new.into() };
    browser.request(async |app, session| sessions::change_password(app, session, &member, from, typed).await).await
}

#[tokio::test]
async fn changing_the_password_ends_the_other_sign_ins() {
    let (app, owner) = TestApp::with_owner().await;
    let (mut here, there) =
        (Browser::signed_in(&app, &owner.email).await, Browser::signed_in(&app, &owner.email).await);
    let wrong = change_password(&mut here, "not the password", "a new password").await.unwrap_err();
    let short = change_password(&mut here, PASSWORD, "short").await.unwrap_err();
    assert_eq!((wrong.field.unwrap(), short.field.unwrap()), ("current_password".into(), "new_password".into()));
    assert!(there.member().await.is_some());

    change_password(&mut here, PASSWORD, "caf\u{e9} au lait").await.unwrap();
    assert!(here.member().await.is_some() && there.member().await.is_none());
    assert!(Browser::new(&app).sign_in(&owner.email, PASSWORD).await.is_err());
    assert_eq!(Browser::new(&app).sign_in(&owner.email, "cafe\u{301} au lait").await, Ok(()));
    assert_eq!(listed(&owner, "/audit", "action").await[0], "account.password_changed");
}

#[tokio::test]
async fn signing_out_everywhere_is_not_undone_by_a_request_in_flight() {
    let (app, owner) = TestApp::with_owner().await;
    let (mut here, there) =
        (Browser::signed_in(&app, &owner.email).await, Browser::signed_in(&app, &owner.email).await);
    let in_flight = async |app: &domain::App, session: &tower_sessions::Session| {
        let member = sessions::start_member(app, session).await.unwrap().unwrap();
        here.request(async |app, session| sessions::sign_out_everywhere(app, session, &member).await).await.unwrap();
        session.save().await.unwrap();
    };
    there.clone().request(in_flight).await;
    assert!(here.member().await.is_none() && there.member().await.is_none());
}

#[tokio::test]
async fn one_sign_in_acts_in_each_of_the_account_s_own_teams_only() {
    let (app, owner) = TestApp::with_owner().await;
    let foreign = app.other_team().await.team;
    let browser = Browser::signed_in(&app, &owner.email).await;
    let member = browser.member().await.unwrap();
    let second = teams::create(&app.app, &member, "Research").await.unwrap().id;
    let joined: Vec<_> = teams::joined(&app.app, &member).await.unwrap().iter().map(|team| team.id).collect();
    assert_eq!(joined, [owner.team, second]);

    for team in [second, owner.team] {
        assert_eq!(browser.member_in(team).await.unwrap().unwrap().team(), team);
    }
    assert_eq!(browser.member_in(foreign).await.unwrap_err().kind, ErrorKind::NotFound);
    assert_eq!(browser.member().await.unwrap().team(), owner.team);
    assert_eq!(owner.get("/team").await.ok()["name"], "Logistics");
}

#[tokio::test]
async fn a_session_as_the_first_release_stored_it_is_valid_in_every_team_of_its_account() {
    let (app, owner) = TestApp::with_owner().await;
    let second = teams::create(&app.app, &app.member(&owner).await, "Research").await.unwrap().id;
    let cookie = tower_sessions::session::Id::default();
    let id_hash = domain::store::secrets::SecretHash::of(&cookie.to_string()).to_vec();
    let data = format!(r#"{{"signed_in":{{"user":"{}","team":"{second}"}}}}"#, owner.id);
    let expires_at = Timestamp::now() + Duration::from_secs(3_600);
    let insert = "INSERT INTO sessions (id_hash, team_id, user_id, data, expires_at) VALUES ($1, $2, $3, $4, $5)";
    app.sql
        .run_with(insert, vec![id_hash.into(), second.into(), owner.id.into(), data.into(), expires_at.into()])
        .await;

    let mut browser = Browser::new(&app);
    browser.cookie = Some(cookie);
    assert_eq!(browser.member().await.unwrap().team(), second);
    assert_eq!(browser.member_in(owner.team).await.unwrap().unwrap().user(), owner.id);
}
