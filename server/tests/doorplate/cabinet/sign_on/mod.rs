//! Single sign-on, against a provider that can be told to misbehave.

mod accounts;
mod answers;
mod issuer;
mod required;

use issuer::{CLIENT, Issuer, SECRET};
use serde_json::{Value, json};

use super::Browser;
use crate::harness::{Owner, Reply, TestApp};

struct Scene {
    app: TestApp,
    owner: Owner,
    issuer: Issuer,
}

/// The claims of somebody whose email is verified.
fn person(subject: &str, email: &str) -> Value {
    json!({"sub": subject, "email": email, "email_verified": true})
}

#[track_caller]
fn assert_refused(reply: &Reply, cause: &str) {
    assert!(reply.status >= 400 && reply.text().contains(cause), "{cause}: {} {}", reply.status, reply.text());
    assert_eq!(reply.header("set-cookie"), "");
}

impl Scene {
    async fn new() -> Self {
        Self::with_flags(&[]).await
    }

    async fn with_flags(more: &[&str]) -> Self {
        let issuer = Issuer::start().await;
        let origin = issuer.behaviour().origin.clone();
        let flags = ["--oidc-issuer", &origin, "--oidc-client-id", CLIENT, "--oidc-client-secret", SECRET];
        let (app, owner) = TestApp::with_owner_and_flags(&[&flags, more].concat()).await;
        Self { app, owner, issuer }
    }

    fn stranger(&self) -> Browser {
        Browser::stranger(&self.app, self.owner.team)
    }

    /// Goes as far as the provider, and returns the address of the way back.
    async fn leave(&self, browser: &mut Browser, fields: &[(&str, &str)], claims: &Value) -> String {
        let begun = browser.submit("auth/sign-on", fields).await.ok();
        self.issuer.authorize(begun["destination"].as_str().unwrap(), claims)
    }

    async fn sign_on_with(&self, browser: &mut Browser, fields: &[(&str, &str)], claims: &Value) -> Reply {
        let back = self.leave(browser, fields, claims).await;
        let reply = browser.get(&back).await;
        browser.keep_cookies(&reply);
        reply
    }

    async fn sign_on(&self, browser: &mut Browser, claims: &Value) -> Reply {
        self.sign_on_with(browser, &[], claims).await
    }

    /// Whether a new browser gets into the team with these claims.
    async fn lets_in(&self, claims: &Value) -> bool {
        let mut browser = self.stranger();
        self.sign_on(&mut browser, claims).await;
        browser.is_let_in().await
    }

    /// Connects the account, under its email as its subject, and returns a browser that has signed on.
    async fn connect(&self, account: &Owner) -> Browser {
        let mut browser = Browser::signed_in(&self.app, account).await;
        let reply = self.sign_on(&mut browser, &person(&account.email, &account.email)).await;
        assert_eq!(reply.status, 303, "{}", reply.text());
        browser
    }

    /// Follows a new invitation in a new browser.
    async fn join(&self, invitation: Value, claims: &Value) -> Reply {
        let token = super::invitation(&self.owner, invitation).await;
        self.sign_on_with(&mut self.stranger(), &[("invitation", &token)], claims).await
    }
}
