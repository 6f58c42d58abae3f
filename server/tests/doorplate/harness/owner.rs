//! A member with a management token. Each short method fails the test unless its call succeeds.

use std::ops::Deref;

use serde::Deserialize;
use serde_json::{Value, json};
use types::{AgentId, PartnerId, SkillId, TeamId, UserId};

use super::{Client, SITE, TestApp};

/// Derefs to its [`Client`], for `get`, `post`, `put`, `patch` and `delete`.
#[derive(Clone)]
pub struct Owner {
    pub(super) client: Client,
    pub id: UserId,
    pub team: TeamId,
    pub email: String,
    pub token: String,
}

#[derive(Clone, Deserialize)]
pub struct Agent {
    pub id: AgentId,
}

#[derive(Clone, Deserialize)]
pub struct Skill {
    pub id: SkillId,
    pub slug: String,
}

#[derive(Clone, Deserialize)]
pub struct Partner {
    pub id: PartnerId,
    pub key: String,
}

impl Agent {
    pub fn path(&self) -> String {
        format!("/agents/{}", self.id)
    }

    /// `agent.at("card-link")` is `/agents/<id>/card-link`.
    pub fn at(&self, rest: &str) -> String {
        format!("{}/{rest}", self.path())
    }

    pub fn website(&self) -> String {
        format!("/website/agents/{}", self.id)
    }

    pub fn door(&self) -> String {
        format!("/a2a/v1/agents/{}", self.id)
    }
}

impl Skill {
    pub fn path(&self) -> String {
        format!("/skills/{}", self.id)
    }
}

impl Partner {
    pub fn path(&self) -> String {
        format!("/partners/{}", self.id)
    }
}

impl Owner {
    /// The same member, calling another replica.
    pub fn on(&self, app: &TestApp) -> Self {
        Self { client: app.with_token(&self.token), ..self.clone() }
    }

    /// The same member, with a token that can change nothing.
    pub async fn read_only(&self) -> Self {
        let issued = self.post("/tokens", json!({"name": "Reader", "read_only": true})).await.ok();
        let token = issued["token"].as_str().unwrap().to_owned();
        Self { client: self.client.with_token(&token), token, ..self.clone() }
    }

    pub async fn create_agent(&self, name: &str) -> Agent {
        self.create("/agents", json!({"name": name, "description": format!("Answers for {name}.")})).await
    }

    pub async fn update_agent(&self, agent: &Agent, patch: Value) -> Value {
        self.patch(&agent.path(), patch).await.ok()
    }

    pub async fn delete_agent(&self, agent: &Agent) {
        self.delete(&agent.path()).await.ok();
    }

    pub async fn create_skill(&self, name: &str, body: &str) -> Skill {
        self.create("/skills", json!({"name": name, "description": format!("Knows about {name}."), "body": body})).await
    }

    pub async fn attach(&self, agent: &Agent, skill: &Skill) {
        self.put(&agent.at(&format!("skills/{}", skill.id)), json!({})).await.ok();
    }

    pub async fn detach(&self, agent: &Agent, skill: &Skill) {
        self.delete(&agent.at(&format!("skills/{}", skill.id))).await.ok();
    }

    pub async fn publish(&self, agent: &Agent) {
        self.post(&agent.at("channels/a2a"), json!({})).await.ok();
    }

    pub async fn unpublish(&self, agent: &Agent) {
        self.delete(&agent.at("channels/a2a")).await.ok();
    }

    /// Publishes on [`SITE`], or changes the settings there.
    pub async fn publish_on_website(&self, agent: &Agent, mut settings: Value) -> Value {
        settings["origins"] = json!([SITE]);
        self.post(&agent.at("channels/website"), settings).await.ok()
    }

    pub async fn set_visibility(&self, agent: &Agent, open: bool) {
        self.put(&agent.at("channels/a2a/access"), json!({"visibility": open})).await.ok();
    }

    pub async fn card(&self, agent: &Agent) -> Value {
        self.get(&agent.at("card")).await.ok()
    }

    pub async fn issue_link(&self, agent: &Agent) -> String {
        self.post(&agent.at("card-link"), json!({})).await.ok()["url"].as_str().unwrap().into()
    }

    pub async fn revoke_link(&self, agent: &Agent) {
        self.delete(&agent.at("card-link")).await.ok();
    }

    pub async fn create_partner(&self, name: &str, agents: &[&Agent]) -> Partner {
        let agents: Vec<_> = agents.iter().map(|agent| agent.id).collect();
        self.create("/partners", json!({"name": name, "agents": agents})).await
    }

    pub async fn update_partner(&self, partner: &Partner, patch: Value) -> Value {
        self.patch(&partner.path(), patch).await.ok()
    }

    pub async fn revoke_partner(&self, partner: &Partner) {
        self.delete(&partner.path()).await.ok();
    }

    /// Posts `body` and reads the reply as a `T`.
    pub async fn create<T: serde::de::DeserializeOwned>(&self, path: &str, body: Value) -> T {
        serde_json::from_value(self.post(path, body).await.ok()).unwrap()
    }
}

impl Deref for Owner {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
