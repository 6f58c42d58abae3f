//! The agents that answer a partner, as it sees them. One whose doors are shut is not told from one never granted.

use std::sync::Arc;

use types::{
    AgentId, Page, Timestamp,
    agents::DoorState,
    channels::Channel,
    partner_page::{OwnAgent, OwnCard},
};

use crate::{
    Claim, Error, Result,
    base::paging,
    publishing::{
        AgentSnapshot, Publishing,
        access::{KeyHolder, Partner},
        cache, card_document, cards,
    },
};

/// Of the granted agents, open or not.
const LOOKED_AT: usize = 50;
/// As a tree, as a preview and as text.
const COPIES_OF_CARD: usize = 4;

/// The cursor is a count, since an id could be that of an agent which the partner is not shown.
pub(crate) async fn list(app: &Publishing, holder: &KeyHolder, cursor: Option<&str>) -> Result<Page<OwnAgent>> {
    let skipped = cursor.map_or(Ok(0), str::parse::<u16>).map(usize::from).map_err(|_| paging::bad_cursor())?;
    let mut granted = Vec::from_iter(holder.known.agents.iter().copied());
    granted.sort_unstable();
    let mut items = Vec::new();
    for id in granted.iter().skip(skipped).take(LOOKED_AT) {
        items.extend(answering(app, holder, *id).await?.map(|snapshot| view(app, &snapshot)));
    }
    items.sort_by_cached_key(|agent| agent.name.to_lowercase());
    let next = skipped + LOOKED_AT;
    Ok(Page { items, next_cursor: (next < granted.len()).then(|| next.to_string()) })
}

pub fn read(app: &Publishing, partner: &Partner) -> OwnAgent {
    view(app, &partner.snapshot)
}

/// It does not count as a fetch, since nothing keeps this copy.
pub(crate) async fn card(app: &Publishing, partner: &Partner, claim: &Claim) -> Result<OwnCard> {
    let served = &partner.snapshot.card(app, Timestamp::now()).body;
    claim.add(served.len() * COPIES_OF_CARD).await?;
    let card = card_document::read(serde_json::from_slice(served).map_err(Error::internal)?)?;
    Ok(OwnCard { preview: cards::preview_of(&card), json: format!("{:#}", card.document()) })
}

/// None unless the agent is granted and open on a channel that takes a key.
pub(crate) async fn answering(app: &Publishing, holder: &KeyHolder, id: AgentId) -> Result<Option<Arc<AgentSnapshot>>> {
    let granted = if holder.known.agents.contains(&id) { cache::agent(app, id).await? } else { None };
    Ok(granted.filter(|snapshot| is_open(snapshot, Channel::A2a) || is_open(snapshot, Channel::Mcp)))
}

fn is_open(snapshot: &AgentSnapshot, channel: Channel) -> bool {
    snapshot.doors.state(channel) == DoorState::Open
}

pub(crate) fn view(app: &Publishing, snapshot: &AgentSnapshot) -> OwnAgent {
    let agent = &snapshot.agent;
    let url = |channel| is_open(snapshot, channel).then(|| app.settings.public_url.endpoint(channel, agent.id));
    OwnAgent {
        id: agent.id,
        name: agent.name.clone(),
        description: agent.description.clone(),
        a2a_url: url(Channel::A2a),
        mcp_url: url(Channel::Mcp),
    }
}
