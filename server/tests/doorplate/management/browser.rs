//! A browser as the cabinet's server functions see it: an address, and a cookie that opens a session.

use std::sync::Arc;

use domain::{
    App,
    base::ClientAddress,
    people::{Member, invitations, sessions},
};
use tower_sessions::{Session, session::Id};
use types::{Result, TeamId, accounts::Credentials};

use crate::harness::{PASSWORD, TestApp};

#[derive(Clone)]
pub struct Browser {
    app: App,
    pub address: ClientAddress,
    pub cookie: Option<Id>,
}

impl Browser {
    pub fn new(app: &TestApp) -> Self {
        Self::at(app, "192.0.2.1")
    }

    pub fn at(app: &TestApp, address: &str) -> Self {
        Self { app: app.app.clone(), address: ClientAddress(address.parse().unwrap()), cookie: None }
    }

    pub async fn signed_in(app: &TestApp, email: &str) -> Self {
        let mut browser = Self::new(app);
        browser.sign_in(email, PASSWORD).await.unwrap();
        browser
    }

    /// One request. The browser keeps the cookie that it ends with.
    pub async fn request<T>(&mut self, handle: impl AsyncFnOnce(&App, &Session) -> T) -> T {
        let session = Session::new(self.cookie, Arc::new(sessions::store(&self.app)), None);
        let outcome = handle(&self.app, &session).await;
        self.cookie = session.id();
        outcome
    }

    pub async fn member(&self) -> Option<Member> {
        self.clone().request(async |app, session| sessions::start_member(app, session).await).await.unwrap()
    }

    pub async fn member_in(&self, team: TeamId) -> Result<Option<Member>> {
        self.clone().request(async |app, session| sessions::member_in(app, session, team).await).await
    }

    pub async fn sign_in(&mut self, email: &str, password: &str) -> Result<()> {
        let (from, typed) = (self.address, Credentials { email: email.into(), password: password.into() });
        self.request(async |app, session| sessions::sign_in(app, session, from, &typed).await).await.map(drop)
    }

    pub async fn accept(&mut self, url: &str, email: &str, password: &str) -> Result<()> {
        let (from, typed) = (self.address, Credentials { email: email.into(), password: password.into() });
        self.request(async |app, session| invitations::accept(app, session, from, token_in(url), &typed).await)
            .await
            .map(drop)
    }
}

pub fn token_in(url: &str) -> &str {
    url.split_once("?token=").unwrap().1
}
