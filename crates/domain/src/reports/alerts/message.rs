//! What an alert says, to a program and to a chat.

use serde_json::{Value, json};
use types::{
    AgentId, TeamId, Timestamp,
    cabinet::{Address, TeamPage},
    overview::Attention,
};

use super::failures::RUN;
use crate::base::PublicUrl;

pub(super) const AGENT_FAILING: &str = "agent.failing";

pub(super) struct Alert {
    pub kind: &'static str,
    /// The agent, the partner or the team.
    subject: uuid::Uuid,
    summary: String,
    /// Where to do something about it.
    page: TeamPage,
    data: Value,
}

impl Alert {
    pub fn failing(agent: AgentId, name: &str) -> Self {
        Self {
            kind: AGENT_FAILING,
            subject: agent.0,
            summary: format!("The agent “{name}” has failed {RUN} tasks in a row."),
            page: TeamPage::Conversations,
            data: json!({"agent": agent, "name": name, "failures": RUN}),
        }
    }

    pub fn test(team: TeamId, sender: &str) -> Self {
        let summary = format!("{sender} sent this test from Doorplate. Alerts will arrive here.");
        Self { kind: "webhook.test", subject: team.0, summary, page: TeamPage::Alerts, data: json!({}) }
    }

    /// The same for as long as the cause lasts, however its figures move.
    pub fn cause(&self) -> String {
        format!("{} {}", self.kind, self.subject)
    }

    /// Slack shows `text`, and ignores what it does not know.
    pub fn body(&self, origin: &PublicUrl, team: TeamId, at: Timestamp) -> String {
        let url = format!("{origin}{}", Address::Team(team, self.page));
        // Unescaped, a name could mention a whole channel or disguise a link.
        let escaped = self.summary.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let body = json!({
            "type": self.kind, "timestamp": at, "team": team, "summary": self.summary, "url": url, "data": self.data,
            "text": format!("{escaped}\n{url}"), "mrkdwn": false,
        });
        body.to_string()
    }
}

impl From<Attention> for Alert {
    fn from(item: Attention) -> Self {
        let data = json!(item);
        let (kind, partner, summary) = match item {
            Attention::SilentDoor { agent, name, reason } => {
                let summary = format!("The agent “{name}” cannot answer. {reason}");
                return Self {
                    kind: "agent.silent_door",
                    subject: agent.0,
                    summary,
                    page: TeamPage::Agent(agent),
                    data,
                };
            }
            Attention::NearBudget { partner, name, used_tokens, monthly_tokens } => (
                "partner.near_budget",
                partner,
                format!("The partner “{name}” has used {used_tokens} of its {monthly_tokens} monthly tokens."),
            ),
            Attention::NearTaskCap { partner, name, used_tasks, monthly_tasks } => (
                "partner.near_task_cap",
                partner,
                format!("The partner “{name}” has used {used_tasks} of its {monthly_tasks} monthly tasks."),
            ),
            Attention::NearStorageCap { partner, name, used_mib, storage_mib } => (
                "partner.near_storage_cap",
                partner,
                format!("The tasks of the partner “{name}” take {used_mib} of its {storage_mib} MiB."),
            ),
            Attention::KeyExpiring { partner, name, expires_at } => {
                let verb = if expires_at > Timestamp::now() { "expires" } else { "expired" };
                let when = expires_at.utc().format("%Y-%m-%d at %H:%M UTC");
                ("partner.key_expiring", partner, format!("The key of the partner “{name}” {verb} on {when}."))
            }
        };
        Self { kind, subject: partner.0, summary, page: TeamPage::PartnerSettings(partner), data }
    }
}
