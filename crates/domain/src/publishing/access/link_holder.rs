use std::sync::Arc;

use types::{Timestamp, agents::AgentState};

use crate::{
    Result,
    publishing::{
        AgentSnapshot, Publishing,
        cache::{CacheLoader, Cached, KnownLink},
        links,
    },
    store::{last_used::Used, rows::link, secrets::Credential},
};

/// Someone who presented a live link. They may read one card, and nothing else.
pub struct LinkHolder {
    pub(crate) snapshot: Arc<AgentSnapshot>,
}

type Found = Option<(Arc<KnownLink>, Option<Arc<AgentSnapshot>>)>;

impl LinkHolder {
    /// None for every kind of refusal: only the log tells them apart.
    pub async fn check(app: &Publishing, link: &str) -> Result<Option<Self>> {
        let Some(credential) = Credential::parse(links::PREFIX, link) else { return Ok(refuse("malformed", None)) };
        let Some((link, snapshot)) = find(app, credential.public_half).await? else {
            return Ok(refuse("never issued", None));
        };
        let link = &link.row;
        let cause = match snapshot {
            _ if !credential.secret_hash.matches(&link.secret_hash) => "wrong secret",
            _ if link.revoked_at.is_some() => "revoked",
            None => "agent deleted",
            Some(snapshot) => match snapshot.agent.state {
                AgentState::Off => "agent switched off",
                AgentState::Archived => "agent archived",
                AgentState::On => {
                    app.last_used.note(Used::Link(link.id), Timestamp::now());
                    return Ok(Some(Self { snapshot }));
                }
            },
        };
        Ok(refuse(cause, Some(link)))
    }
}

fn refuse(cause: &'static str, link: Option<&link::Model>) -> Option<LinkHolder> {
    super::refusals::log("link", cause, link.map(|link| link.agent_id.0));
    None
}

async fn find(app: &Publishing, public_half: &str) -> Result<Found> {
    let cached = Cached::current(app).await?;
    if let Some(link) = cached.link(public_half)
        && let Some(snapshot) = cached.agent(link.row.agent_id)
    {
        return Ok(Some((link, Some(snapshot))));
    }
    if cached.rules_out(public_half) {
        return Ok(None);
    }
    // Boxed, so that the cached path does not carry this future's size.
    Box::pin(load(app, public_half)).await
}

async fn load(app: &Publishing, public_half: &str) -> Result<Found> {
    let loader = CacheLoader::begin(app).await?;
    let Some(link) = loader.link(public_half).await? else { return Ok(None) };
    let snapshot = loader.agent(link.row.agent_id).await?;
    Ok(Some((link, snapshot)))
}
