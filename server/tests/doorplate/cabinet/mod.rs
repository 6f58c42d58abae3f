//! The cabinet over plain HTTP. What needs a browser is in `end2end/`.

mod access;
mod authenticator;
mod guards;
mod networks;
mod oauth;
mod partner_invitations;
mod partner_page;
mod sign_on;
mod stale_forms;
mod teams;
mod uploads;

use reqwest::{Method, RequestBuilder};
use types::{
    TeamId,
    cabinet::{Address, TeamPage},
};

use crate::harness::{Client, Owner, PASSWORD, Reply, TestApp};

/// Sends what a browser would that has this cookie, and a page of this team on screen.
#[derive(Clone)]
struct Browser {
    client: Client,
    cookie: String,
    team: TeamId,
}

impl Browser {
    fn stranger(app: &TestApp, team: TeamId) -> Self {
        Self { client: Client::clone(app), cookie: String::new(), team }
    }

    async fn signed_in(app: &TestApp, owner: &Owner) -> Self {
        let stranger = Self::stranger(app, owner.team);
        let reply = stranger.call("auth/sign-in", &[("email", &owner.email), ("password", PASSWORD)]).await;
        stranger.with_cookie_of(&reply)
    }

    /// Signed in to the partner's page.
    async fn of_partner(app: &TestApp, key: &str) -> Self {
        let stranger = Self::stranger(app, TeamId::NIL);
        stranger.with_cookie_of(&stranger.call("partner/sign-in", &[("key", key)]).await)
    }

    fn with_cookie_of(&self, reply: &Reply) -> Self {
        reply.ok();
        Self { cookie: reply.header("set-cookie").split(';').next().unwrap().into(), ..self.clone() }
    }

    /// Keeps the cookies that the reply sets, beside those that it has.
    fn keep_cookies(&mut self, reply: &Reply) {
        for set in reply.header("set-cookie").split(", ").filter_map(|line| line.split(';').next()) {
            let Some((name, value)) = set.split_once('=') else { continue };
            let others = self.cookie.split("; ").filter(|kept| !kept.is_empty() && !kept.starts_with(name));
            self.cookie = Vec::from_iter(others.chain((!value.is_empty()).then_some(set))).join("; ");
        }
    }

    /// [`Self::call`], keeping the cookies.
    async fn submit(&mut self, endpoint: &str, fields: &[(&str, &str)]) -> Reply {
        let reply = self.call(endpoint, fields).await;
        self.keep_cookies(&reply);
        reply
    }

    /// The same cookies, sent to another replica.
    fn at(&self, app: &TestApp) -> Self {
        Self { client: Client::clone(app), ..self.clone() }
    }

    async fn is_let_in(&self) -> bool {
        self.page(TeamPage::Overview).await.status == 200
    }

    /// Another tab.
    fn on(&self, team: TeamId) -> Self {
        Self { team, ..self.clone() }
    }

    fn address(&self, page: TeamPage) -> String {
        Address::Team(self.team, page).to_string()
    }

    fn request(&self, method: Method, address: &str) -> RequestBuilder {
        self.client.request(method, address).header("cookie", &self.cookie)
    }

    async fn get(&self, address: &str) -> Reply {
        Reply::to(self.request(Method::GET, address)).await
    }

    async fn page(&self, page: TeamPage) -> Reply {
        self.get(&self.address(page)).await
    }

    fn post(&self, address: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.request(Method::POST, address).body(body)
    }

    fn action(&self, endpoint: &str) -> String {
        Address::action(Some(self.team), &format!("/{endpoint}")).unwrap().to_string()
    }

    fn form(&self, endpoint: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        self.post(&self.action(endpoint), fields)
    }

    async fn call(&self, endpoint: &str, fields: &[(&str, &str)]) -> Reply {
        Reply::to(self.form(endpoint, fields)).await
    }
}

/// The secret that a server function's reply shows once.
fn shown_once(reply: &Reply) -> String {
    between(reply.ok()["insert"]["html"].as_str().unwrap(), "<code>", '<')[0].into()
}

/// The token of a new invitation.
async fn invitation(admin: &Owner, new: serde_json::Value) -> String {
    admin.post("/invitations", new).await.ok()["url"].as_str().unwrap().split_once("?token=").unwrap().1.into()
}

/// The actions of the audit's entries on accounts, oldest first and without the one that made the team.
async fn account_audit(owner: &Owner) -> Vec<String> {
    let entries = owner.items("/audit?action=account").await;
    entries.iter().rev().skip(1).map(|entry| entry["action"].as_str().unwrap().replace("account.", "")).collect()
}

fn between<'a>(text: &'a str, before: &str, after: char) -> Vec<&'a str> {
    text.split(before).skip(1).filter_map(|rest| rest.split(after).next()).collect()
}
