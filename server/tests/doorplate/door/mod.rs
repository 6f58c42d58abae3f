//! The A2A endpoint.

mod envelopes;
mod limits;
mod rate_limits;
mod refusals;
mod retries;
mod streams;
mod tasks;

use types::connections::ConnectionKind;

use crate::harness::{Agent, Caller, Owner, Partner, Provider, Script, TestApp};

pub const STOCK: &str = "We hold seven crates of bolts. They ship on Mondays.";

/// A published agent with one skill, and a partner at its door.
pub struct Depot {
    pub app: TestApp,
    pub owner: Owner,
    pub agent: Agent,
    pub partner: Partner,
    pub alder: Caller,
}

impl Depot {
    pub async fn open() -> Self {
        Self::on(TestApp::without_accounts(&[]).await).await
    }

    pub async fn on(app: TestApp) -> Self {
        let owner = app.add_team("owner@example.com").await;
        let agent = owner.create_agent("Depot").await;
        owner.attach(&agent, &owner.create_skill("Stock", STOCK).await).await;
        owner.publish(&agent).await;
        let partner = owner.create_partner("Alder", &[&agent]).await;
        Self { alder: app.caller(&agent, &partner), app, owner, agent, partner }
    }

    /// Puts a scripted model behind the door.
    pub async fn model(&self) -> Provider {
        Provider::behind(&self.owner, &self.agent, ConnectionKind::Openai).await
    }

    pub async fn birch(&self) -> Caller {
        self.app.caller(&self.agent, &self.owner.create_partner("Birch", &[&self.agent]).await)
    }
}

/// Writes `Sev`, and the rest once released.
pub fn seven_crates() -> Script {
    Script::new().text("Sev").hold().text("en cra").text("tes").usage(30, 12)
}
