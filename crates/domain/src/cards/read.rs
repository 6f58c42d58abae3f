//! The ways to get a card. All but the team's own preview count as a fetch.

use std::sync::Arc;

use types::{AgentId, PartnerId, Timestamp};

use super::{Card, public::Passerby};
use crate::{
    App, Result,
    access::{LinkHolder, Member, Partner},
    profile::Profile,
    readers::Visit,
};

pub fn read_by_link<'a>(app: &App, holder: &'a LinkHolder, visit: &Visit) -> &'a Card {
    fetch(app, &holder.profile, None, visit)
}

pub fn read_by_partner<'a>(app: &App, partner: &'a Partner, visit: &Visit) -> &'a Card {
    fetch(app, &partner.profile, Some(partner.id()), visit)
}

pub fn read_public<'a>(app: &App, passerby: &'a Passerby, visit: &Visit) -> &'a Card {
    fetch(app, passerby.profile(), None, visit)
}

pub async fn preview(app: &App, member: &Member, agent: AgentId) -> Result<Arc<Card>> {
    Ok(Profile::of(app, member, agent).await?.card(app, Timestamp::now()).clone())
}

fn fetch<'a>(app: &App, profile: &'a Profile, partner: Option<PartnerId>, visit: &Visit) -> &'a Card {
    let now = Timestamp::now();
    let card = profile.card(app, now);
    app.fetches.note(profile.agent.id, partner, card.version, visit, now);
    card
}
