//! The ways to get a card. All but the team's own preview count as a fetch.

use std::sync::Arc;

use serde_json::{Value, json};
use types::{AgentId, PartnerId, Timestamp};

use crate::{
    Result,
    people::Member,
    publishing::{
        AgentSnapshot, Publishing, SignedCard,
        access::{LinkHolder, Partner, PublicReader},
        cache::{self, CacheLoader, Cached},
        readers::CardRequest,
    },
};

pub fn read_by_link<'a>(app: &Publishing, holder: &'a LinkHolder, request: &CardRequest) -> &'a SignedCard {
    fetch(app, &holder.snapshot, None, request)
}

pub fn read_by_partner<'a>(app: &Publishing, partner: &'a Partner, request: &CardRequest) -> &'a SignedCard {
    fetch(app, &partner.snapshot, Some(partner.id()), request)
}

pub fn read_public<'a>(app: &Publishing, reader: &'a PublicReader, request: &CardRequest) -> &'a SignedCard {
    fetch(app, &reader.snapshot, None, request)
}

pub async fn preview(app: &Publishing, member: &Member, agent: AgentId) -> Result<Arc<SignedCard>> {
    Ok(cache::own_agent(app, member, agent).await?.card(app, Timestamp::now()).clone())
}

fn fetch<'a>(
    app: &Publishing,
    snapshot: &'a AgentSnapshot,
    partner: Option<PartnerId>,
    request: &CardRequest,
) -> &'a SignedCard {
    let now = Timestamp::now();
    let card = snapshot.card(app, now);
    app.fetches.count(snapshot.agent.id, partner, card.version, request, now);
    card
}

/// The public keys that verify this server's cards, as a JSON Web Key Set.
pub async fn jwks(app: &Publishing) -> Result<Value> {
    let keyring = match Cached::current(app).await?.keyring() {
        Some(keyring) => keyring,
        None => CacheLoader::begin(app).await?.keyring().await?,
    };
    let keys: Vec<Value> = keyring.signing_at(Timestamp::now()).map(|held| held.key.public_jwk()).collect();
    Ok(json!({"keys": keys}))
}
