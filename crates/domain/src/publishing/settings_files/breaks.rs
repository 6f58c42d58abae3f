//! What callers lose by a change, where no card's diff can show it.

use types::agents::{AgentState, DoorState};

use super::{
    format::AgentFile,
    stored::{StoredAgent, StoredPartner},
};

/// `new` is None for an agent that is deleted. `is_readable` says whether somebody could read its card.
pub(super) fn of_agent(old: &StoredAgent, new: Option<&StoredAgent>, is_readable: bool) -> Vec<String> {
    let was = &old.file.channels;
    if !is_readable && (old.row.state != AgentState::On || (was.mcp.is_none() && was.website.is_none())) {
        return Vec::new();
    }
    let Some(new) = new.filter(|new| new.row.state == AgentState::On) else {
        return vec!["Its card and its channels stop answering.".into()];
    };
    let is = &new.file.channels;
    let has_oauth = |file: &AgentFile| file.channels.mcp.as_ref().is_some_and(|mcp| mcp.oauth);
    let falls_silent = matches!(
        (old.doors.state_where_published(), new.doors.state_where_published()),
        (DoorState::Open, DoorState::Silent { .. })
    );
    let losses = [
        (falls_silent, "Its channels stop answering."),
        (old.row.card_public && !new.row.card_public, "Its card is no longer public."),
        (was.mcp.is_some() && is.mcp.is_none(), "It stops answering on MCP."),
        (is.mcp.is_some() && has_oauth(&old.file) && !has_oauth(&new.file), "It stops taking OAuth tokens on MCP."),
    ];
    let sites = was.website.iter().flat_map(|website| &website.origins);
    let sites = sites.filter(|site| is.website.as_ref().is_none_or(|website| !website.origins.contains(site)));
    holding(losses).chain(sites.map(|site| format!("Its chat leaves {site}."))).collect()
}

/// `new` is None for a partner that is revoked.
pub(super) fn of_partner(old: &StoredPartner, new: Option<&StoredPartner>) -> Vec<String> {
    let new = match new {
        _ if !old.row.has_key() => return Vec::new(),
        None => return vec!["Its key is revoked for good.".into()],
        Some(_) if old.row.obstacle().is_some() => return Vec::new(),
        Some(new) => new,
    };
    let (was, is) = (&old.file.allowed_networks, &new.file.allowed_networks);
    let loses_networks = !is.is_empty() && (was.is_empty() || was.iter().any(|network| !is.contains(network)));
    let loses_origins = old.file.push_origins.iter().any(|origin| !new.file.push_origins.contains(origin));
    let losses = [
        (new.row.obstacle().is_some(), "Its key stops working."),
        (loses_networks, "It may be refused from a network that it calls from now."),
        (loses_origins, "It loses an origin of its push notifications."),
    ];
    let withdrawn = old.file.agents.difference(&new.file.agents);
    holding(losses).chain(withdrawn.map(|agent| format!("It can no longer call {agent}."))).collect()
}

fn holding<const N: usize>(losses: [(bool, &'static str); N]) -> impl Iterator<Item = String> {
    losses.into_iter().filter(|(holds, _)| *holds).map(|(_, loss)| loss.into())
}
