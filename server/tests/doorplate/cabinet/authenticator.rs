//! The second factor of a password.

use aws_lc_rs::hmac;
use serde_json::json;
use types::Timestamp;

use super::{Browser, account_audit, invitation, shown_once};
use crate::harness::{Owner, PASSWORD, Reply, TestApp};

/// An authenticator app, written from RFC 6238 and apart from the server's library.
pub struct Phone {
    key: String,
    recovery_codes: Vec<String>,
}

impl Phone {
    pub async fn set_up(app: &TestApp, browser: &mut Browser) -> Self {
        let key = shown_once(&browser.call("account/authenticator/begin", &[("password", PASSWORD)]).await);
        let phone = Self { key, recovery_codes: Vec::new() };
        let confirmed = browser.submit("account/authenticator/confirm", &[("code", &phone.code())]).await;
        // In place of waiting for the next code.
        app.sql.run("UPDATE authenticators SET last_step = 0").await;
        Self { recovery_codes: shown_once(&confirmed).lines().map(Into::into).collect(), ..phone }
    }

    /// That of the next step, which stays good for a minute at least.
    fn code(&self) -> String {
        self.code_in(1)
    }

    fn wrong_code(&self) -> String {
        let near = Vec::from_iter((-2..10).map(|steps| self.code_in(steps)));
        (0..).map(|number| format!("{number:06}")).find(|code| !near.contains(code)).unwrap()
    }

    fn code_in(&self, steps: i64) -> String {
        let digits = self.key.chars().map(|digit| "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".find(digit).unwrap());
        let bits = String::from_iter(digits.map(|digit| format!("{digit:05b}")));
        let secret = Vec::from_iter((0..20).map(|at| u8::from_str_radix(&bits[at * 8..][..8], 2).unwrap()));
        let step = Timestamp::now().0 / 30_000 + steps;
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, &secret), &step.to_be_bytes());
        let four = tag.as_ref()[usize::from(tag.as_ref()[19] & 15)..].first_chunk().unwrap();
        format!("{:06}", (u32::from_be_bytes(*four) & 0x7fff_ffff) % 1_000_000)
    }
}

async fn with_authenticator() -> (TestApp, Owner, Browser, Phone) {
    let (app, owner) = TestApp::with_owner().await;
    let mut browser = Browser::signed_in(&app, &owner).await;
    let phone = Phone::set_up(&app, &mut browser).await;
    (app, owner, browser, phone)
}

async fn after_password(app: &TestApp, owner: &Owner) -> Browser {
    let mut browser = Browser::stranger(app, owner.team);
    browser.submit("auth/sign-in", &[("email", &owner.email), ("password", PASSWORD)]).await.ok();
    browser
}

async fn give(browser: &mut Browser, code: &str) -> Reply {
    browser.submit("auth/code", &[("code", code)]).await
}

#[tokio::test]
async fn it_is_on_only_after_the_password_and_a_first_code_and_then_ends_other_sign_ins() {
    let (app, owner) = TestApp::with_owner().await;
    let mut browser = Browser::signed_in(&app, &owner).await;
    assert_eq!(browser.call("account/authenticator/begin", &[("password", "a guess")]).await.status, 422);
    let key = shown_once(&browser.call("account/authenticator/begin", &[("password", PASSWORD)]).await);
    let wrong = Phone { key, recovery_codes: Vec::new() }.wrong_code();
    assert_eq!(browser.call("account/authenticator/confirm", &[("code", &wrong)]).await.status, 422);
    let elsewhere = after_password(&app, &owner).await;
    assert!(elsewhere.is_let_in().await);

    let phone = Phone::set_up(&app, &mut browser).await;

    assert!(browser.is_let_in().await && !elsewhere.is_let_in().await);
    assert_eq!(owner.items("/members").await[0]["has_authenticator"], true);
    assert_eq!(browser.call("account/authenticator/begin", &[("password", PASSWORD)]).await.status, 409);
    assert_eq!(account_audit(&owner).await.last().unwrap(), "authenticator_turned_on");
    let mut stored = String::new();
    for table in ["authenticators", "recovery_codes", "audit"] {
        stored += &app.sql.text_of(table).await;
    }
    assert_eq!(phone.recovery_codes.len(), 10);
    assert!(phone.recovery_codes.iter().chain([&phone.key]).all(|secret| !stored.contains(secret)));
}

#[tokio::test]
async fn a_password_then_needs_a_code_which_works_once_on_any_replica() {
    let (app, owner, _, phone) = with_authenticator().await;
    let replica = app.replica().await;
    let (mut first, second) = (after_password(&app, &owner).await, after_password(&app, &owner).await);
    let mut second = second.at(&replica);
    assert!(!first.is_let_in().await);
    assert_eq!(give(&mut Browser::stranger(&app, owner.team), &phone.code()).await.status, 401);
    assert_eq!(give(&mut first, &phone.wrong_code()).await.status, 422);

    let code = phone.code();
    let spaced = format!("{} {}", &code[..3], &code[3..]);
    let (one, other) = tokio::join!(give(&mut first, &code), give(&mut second, &spaced));

    let refused = if one.status == 200 { other } else { one };
    assert!(refused.text().contains("has been used"), "{refused:?}");
    assert_ne!(first.is_let_in().await, second.is_let_in().await);
}

#[tokio::test]
async fn ten_wrong_codes_stop_guessing_on_every_replica_but_not_a_recovery_code() {
    let (app, owner, _, phone) = with_authenticator().await;
    let mut browser = after_password(&app, &owner).await;
    for _ in 0..10 {
        assert_eq!(give(&mut browser, &phone.wrong_code()).await.status, 422);
    }
    let replica = app.replica().await;
    let mut browser = after_password(&replica, &owner).await;
    assert_eq!(give(&mut browser, &phone.code()).await.status, 429);

    give(&mut browser, &phone.recovery_codes[3].to_uppercase()).await.ok();

    assert!(browser.is_let_in().await);
    assert_eq!(give(&mut after_password(&app, &owner).await, &phone.recovery_codes[3]).await.status, 422);
    assert_eq!(account_audit(&owner).await.last().unwrap(), "recovery_code_used");
}

#[tokio::test]
async fn renewing_the_recovery_codes_and_turning_off_take_the_password_and_a_code() {
    let (app, owner, browser, phone) = with_authenticator().await;
    let call = async |action: &str, password: &str, code: &str| {
        browser.call(&format!("account/authenticator/{action}"), &[("password", password), ("code", code)]).await
    };
    for action in ["renew", "turn-off"] {
        assert_eq!(call(action, "a guess", &phone.code()).await.json()["field"], "password");
        assert_eq!(call(action, PASSWORD, &phone.wrong_code()).await.json()["field"], "code");
    }
    let renewed = shown_once(&call("renew", PASSWORD, &phone.code()).await);
    assert_eq!(call("turn-off", PASSWORD, &phone.recovery_codes[0]).await.status, 422);

    call("turn-off", PASSWORD, renewed.lines().next().unwrap()).await.ok();

    assert!(after_password(&app, &owner).await.is_let_in().await);
    assert_eq!(app.sql.count("recovery_codes").await, 0);
}

#[tokio::test]
async fn an_invitation_is_no_way_round_the_code() {
    let (app, owner, _, phone) = with_authenticator().await;
    let host = app.other_team().await;
    let (token, mut browser) = (invitation(&host, json!({})).await, Browser::stranger(&app, host.team));

    browser.submit("auth/join", &[("token", &token), ("email", &owner.email), ("password", PASSWORD)]).await.ok();

    assert!(!browser.is_let_in().await && !browser.on(owner.team).is_let_in().await);
    assert_eq!(host.items("/members").await.len(), 1);
    give(&mut browser, &phone.code()).await.ok();
    assert!(browser.is_let_in().await);
}

#[tokio::test]
async fn an_invitation_that_cannot_be_accepted_costs_no_recovery_code() {
    let (app, owner, _, phone) = with_authenticator().await;
    let (token, mut browser) = (invitation(&owner, json!({})).await, Browser::stranger(&app, owner.team));
    browser.submit("auth/join", &[("token", &token), ("email", &owner.email), ("password", PASSWORD)]).await.ok();

    assert_eq!(give(&mut browser, &phone.recovery_codes[0]).await.status, 409);

    assert_eq!(app.sql.count("recovery_codes").await, 10);
}

#[tokio::test]
async fn the_command_line_resets_the_password_and_the_authenticator_each_on_its_own() {
    let (app, owner, _, phone) = with_authenticator().await;
    let mut waiting = after_password(&app, &owner).await;
    assert!(app.admin(&["reset-password", "--email", &owner.email], PASSWORD).await.status.success());
    assert_eq!(give(&mut waiting, &phone.code()).await.status, 401);
    let mut browser = after_password(&app, &owner).await;
    assert!(!browser.is_let_in().await);
    give(&mut browser, &phone.code()).await.ok();

    assert!(app.admin(&["reset-authenticator", "--email", &owner.email], "").await.status.success());

    assert!(!browser.is_let_in().await && after_password(&app, &owner).await.is_let_in().await);
    assert_eq!(account_audit(&owner).await.last().unwrap(), "authenticator_reset");
    assert!(!app.admin(&["reset-authenticator", "--email", &owner.email], "").await.status.success());
}
