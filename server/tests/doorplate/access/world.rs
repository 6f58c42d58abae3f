//! The things that the matrix's rows name, made when a row first asks for them.

use std::collections::HashMap;

use reqwest::Method;
use serde_json::{Value, json};
use types::{connections::ConnectionKind, team::Role};

use crate::{
    directory::remote::{KEY, Remote},
    harness::{Agent, Caller, MODEL, Owner, Provider, Script, TestApp, empty_hub_flag, eventually, message},
};

pub struct World {
    pub app: TestApp,
    pub owner: Owner,
    /// The id of everything made so far.
    pub ids: Vec<String>,
    provider: Provider,
    remote: Remote,
    of_this_row: HashMap<String, String>,
}

impl World {
    pub async fn new() -> Self {
        // Other teams' requests name the mocks too, and must be judged on their rights alone.
        let flags = ["--allow-outbound=127.0.0.1", &empty_hub_flag().await];
        let (app, owner) = TestApp::with_owner_and_flags(&flags).await;
        let (provider, remote) = (Provider::start(ConnectionKind::Anthropic).await, Remote::start().await);
        let ids = vec![owner.id.to_string(), owner.team.to_string()];
        Self { app, owner, ids, provider, remote, of_this_row: HashMap::new() }
    }

    /// The address and the body of a row, with new things in place of their `$name`s.
    pub async fn fill(&mut self, address: &str, body: &str) -> (String, String) {
        self.of_this_row.clear();
        // One row passes the role on.
        self.app.sql.run_with("UPDATE users SET is_operator = (id = $1)", vec![self.owner.id.into()]).await;
        (self.expand(address).await, self.expand(body).await)
    }

    async fn expand(&mut self, text: &str) -> String {
        let mut pieces = text.split('$');
        let mut filled = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_at(piece.find(['/', '"']).unwrap_or(piece.len()));
            if !self.of_this_row.contains_key(name) {
                let made = Box::pin(self.make(name)).await.as_str().expect(name).to_owned();
                self.ids.extend(made.parse::<uuid::Uuid>().is_ok().then(|| made.clone()));
                self.of_this_row.insert(name.into(), made);
            }
            filled += &(self.of_this_row[name].clone() + rest);
        }
        filled
    }

    async fn make(&mut self, name: &str) -> Value {
        match name {
            "agent" => json!(self.owner.create_agent("Depot").await.id),
            "published_agent" => self.after(Method::POST, "/agents/$agent/channels/a2a", "", "$agent").await,
            "mcp_agent" => self.after(Method::POST, "/agents/$agent/channels/mcp", "", "$agent").await,
            "website_agent" => {
                let origins = r#"{"origins": ["https://shop.example"]}"#;
                self.after(Method::POST, "/agents/$agent/channels/website", origins, "$agent").await
            }
            "linked_agent" => self.after(Method::POST, "/agents/$agent/card-link", "", "$agent").await,
            "public_agent" => {
                self.after(Method::PUT, "/agents/$agent/card/public", r#"{"public": true}"#, "$agent").await
            }
            "skill" => json!(self.owner.create_skill("Returns", "Thirty days.").await.id),
            "edited_skill" => self.after(Method::PATCH, "/skills/$skill", r#"{"body": "Ten days."}"#, "$skill").await,
            "revision" => json!("1"),
            "attached_skill" => self.after(Method::PUT, "/agents/$agent/skills/$skill", "", "$skill").await,
            "note" => self.post("/agents/$agent/notes", r#"{"text": "Gate A is shut."}"#).await["id"].take(),
            "partner" => self.post("/partners", r#"{"name": "Carrier", "agents": []}"#).await["id"].take(),
            "invited_partner" => self.after(Method::POST, "/partners/$partner/invitation", "{}", "$partner").await,
            "token" => self.post("/tokens", r#"{"name": "Report"}"#).await["id"].take(),
            "invitation" => self.post("/invitations", "{}").await["id"].take(),
            "member" => {
                let email = format!("member-{}@example.com", self.ids.len());
                json!(self.app.add_member(&self.owner, &email, Role::Member).await.id)
            }
            "signing_key" => self.owner.items("/signing-keys").await[0]["fingerprint"].take(),
            "task" => self.caller().await.ask("Hello").await["id"].take(),
            "question" => {
                self.expand("$task").await;
                self.send(Method::GET, "/agents/$agent/unanswered", "").await["items"][0]["id"].take()
            }
            "file" => {
                let task = self.expand("$task").await;
                json!(self.app.sql.add_file(&task, "{}").await)
            }
            "conversation" => self.caller().await.ask("Hello").await["metadata"]["conversationId"].take(),
            "running_task" => {
                self.stall_the_agent().await;
                self.caller().await.start(message("Hello")).await["id"].take()
            }
            "chat_turn" => self.post("/agents/$agent/chat", r#"{"text": "Hello"}"#).await["task"].take(),
            "running_chat_turn" => self.start_chatting().await,
            "provider" => json!(self.provider.origin),
            "connection" => json!(self.provider.connect(&self.owner).await),
            "remote_card" => json!(Remote::start().await.link()),
            "keyless_card" => {
                let remote = Remote::start().await;
                remote.edit_card(|card| card["security"] = json!([]));
                json!(remote.link())
            }
            "counterparty" => {
                self.remote = Remote::start().await;
                self.owner.post("/counterparties", json!({"url": self.remote.link(), "key": KEY})).await.ok()["id"]
                    .take()
            }
            "approval" => {
                self.remote.edit_card(|card| card["version"] = "3.0.0".into());
                self.post("/counterparties/$counterparty/check", "").await["approval"]["token"].take()
            }
            _ => panic!("world.rs cannot make a ${name}"),
        }
    }

    async fn send(&mut self, method: Method, address: &str, body: &str) -> Value {
        let (address, body) = (self.expand(address).await, self.expand(body).await);
        crate::harness::Reply::to(self.owner.request(method, &address).body(body)).await.ok()
    }

    async fn post(&mut self, address: &str, body: &str) -> Value {
        self.send(Method::POST, address, body).await
    }

    /// `thing`, after a request that changes it.
    async fn after(&mut self, method: Method, address: &str, body: &str, thing: &str) -> Value {
        self.send(method, address, body).await;
        json!(self.expand(thing).await)
    }

    async fn caller(&mut self) -> Caller {
        let agent = Agent { id: self.expand("$published_agent").await.parse().unwrap() };
        self.app.caller(&agent, &self.owner.create_partner("Carrier", &[&agent]).await)
    }

    /// The agent's next turn runs until it is stopped.
    async fn stall_the_agent(&mut self) {
        self.provider = Provider::start(ConnectionKind::Anthropic).await;
        self.provider.will(Script::new().hold());
        let engine = json!({"engine": {"kind": "model", "connection": "$connection", "model": MODEL}});
        self.send(Method::PATCH, "/agents/$agent", &engine.to_string()).await;
    }

    async fn start_chatting(&mut self) -> Value {
        self.stall_the_agent().await;
        let chat = self.expand("/agents/$agent/chat").await;
        let request = self.owner.request(Method::POST, &chat).header("Accept", "text/event-stream");
        request.json(&json!({"text": "Hello"})).send().await.unwrap();
        let turn = async || self.owner.get(&chat).await.ok()["turns"][0]["task"].take();
        eventually("the turn has begun", async || turn().await.is_string()).await;
        turn().await
    }
}
