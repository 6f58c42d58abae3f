use std::sync::Arc;

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use types::{Timestamp, agents::AgentState};

use crate::{App, Result, cache::Snapshot, links, profile::Profile, rows::link, secrets::Credential, stamps::Stamp};

/// Someone who presented a live link. They may read one card, and nothing else.
pub struct LinkHolder {
    pub(crate) profile: Arc<Profile>,
}

type Found = Option<(Arc<link::Model>, Option<Arc<Profile>>)>;

impl LinkHolder {
    /// None for every kind of refusal: only the log tells them apart.
    pub async fn check(app: &App, link: &str) -> Result<Option<Self>> {
        let Some(credential) = Credential::parse(links::PREFIX, link) else { return Ok(refuse("malformed", None)) };
        let Some((link, profile)) = find(app, credential.public_half).await? else {
            return Ok(refuse("never issued", None));
        };
        let cause = match profile {
            _ if !credential.secret_hash.matches(&link.secret_hash) => "wrong secret",
            _ if link.revoked_at.is_some() => "revoked",
            None => "agent deleted",
            Some(profile) => match profile.agent.state {
                AgentState::Off => "agent switched off",
                AgentState::Archived => "agent archived",
                AgentState::On => {
                    app.stamps.note(Stamp::Link(link.id), Timestamp::now());
                    return Ok(Some(Self { profile }));
                }
            },
        };
        Ok(refuse(cause, Some(&link)))
    }
}

fn refuse(cause: &'static str, link: Option<&link::Model>) -> Option<LinkHolder> {
    super::refusals::log("link", cause, link.map(|link| link.agent_id.0));
    None
}

async fn find(app: &App, public_half: &str) -> Result<Found> {
    let generation = app.cache.current().await?;
    if let Some(link) = generation.links.get(public_half)
        && let Some(profile) = generation.profiles.get(&link.agent_id)
    {
        return Ok(Some((link, Some(profile))));
    }
    if generation.rules_out(public_half) {
        return Ok(None);
    }
    // Boxed, so that the cached path does not carry this future's size.
    Box::pin(load(app, public_half)).await
}

async fn load(app: &App, public_half: &str) -> Result<Found> {
    let snapshot = Snapshot::take(app).await?;
    let row =
        async { Ok(link::Entity::find().filter(link::Column::PublicHalf.eq(public_half)).one(&snapshot.db).await?) };
    let Some(link) = snapshot.generation.links.get_or_load(public_half.into(), row).await? else {
        snapshot.learn_public_halves().await?;
        return Ok(None);
    };
    let profile = snapshot.profile(link.agent_id).await?;
    Ok(Some((link, profile)))
}
