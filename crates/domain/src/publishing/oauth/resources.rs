//! The addresses at which tokens are taken.

use types::{AgentId, channels::Channel, partner_page::OwnAgent};
use url::Url;

use super::OauthError;
use crate::{
    Result,
    publishing::{
        Publishing,
        access::{Audience, KeyHolder},
        cache,
        partners::own_agents,
    },
};

/// Of a partner's agents, on its page.
const MOST_LISTED: usize = 20;

/// Whether any binding has OAuth on, on this channel or with None on any. Strangers are told no more than this, so
/// that a private agent reads like a made-up one.
pub async fn is_offered(app: &Publishing, channel: Option<Channel>) -> Result<bool> {
    let bindings = cache::oauth_bindings(app).await?;
    Ok(channel.map_or(!bindings.0.is_empty(), |channel| bindings.0.contains_key(&channel)))
}

/// The agent that this path would be the address of, whether or not there is one.
pub fn at_path(app: &Publishing, path: &str) -> Option<(Channel, AgentId)> {
    let origin = &app.settings.public_url;
    let path = path.trim_end_matches('/');
    let (address, agent) = (format!("{origin}{path}"), path.rsplit('/').next()?.parse().ok()?);
    let is_its = |channel: &Channel| origin.endpoint(*channel, agent).eq_ignore_ascii_case(&address);
    [Channel::A2a, Channel::Mcp].into_iter().find(is_its).map(|channel| (channel, agent))
}

/// Reads the parameter `resource` (RFC 8707). The server's origin narrows nothing.
pub(super) fn audience(app: &Publishing, resource: Option<&str>) -> Result<Option<Audience>, OauthError> {
    let Some(resource) = resource else { return Ok(None) };
    let unknown = || OauthError::new("invalid_target", "The resource is not an agent's address on this server.");
    let is_here = |url: &Url| url.origin().ascii_serialization() == app.settings.public_url.to_string();
    match Url::parse(resource).ok().filter(is_here).ok_or_else(unknown)?.path() {
        "/" => Ok(None),
        path => at_path(app, path).map(|(channel, agent)| Some(Audience(channel, agent))).ok_or_else(unknown),
    }
}

/// Refuses a token that nothing would take. An agent that is not granted reads like one with OAuth off.
pub(super) async fn require_open(
    app: &Publishing,
    holder: &KeyHolder,
    audience: Option<Audience>,
) -> Result<(), OauthError> {
    let (bindings, granted) = (cache::oauth_bindings(app).await?, &holder.known.agents);
    let is_open = |Audience(channel, agent)| {
        granted.contains(&agent) && bindings.0.get(&channel).is_some_and(|open| open.contains(&agent))
    };
    match audience {
        Some(audience) if !is_open(audience) => Err(OauthError::new(
            "invalid_target",
            "No agent at that address takes OAuth from this key. Ask the agent's team to turn OAuth on.",
        )),
        None if bindings.0.values().all(|open| open.is_disjoint(granted)) => Err(OauthError::new(
            "unauthorized_client",
            "None of this key's agents takes OAuth. Ask the agent's team to turn OAuth on.",
        )),
        _ => Ok(()),
    }
}

/// The first of the partner's agents that take its tokens, with only the addresses at which they do.
pub async fn own(app: &Publishing, holder: &KeyHolder) -> Result<Vec<OwnAgent>> {
    let bindings = cache::oauth_bindings(app).await?;
    let has_oauth = |agent: &&AgentId| bindings.0.values().any(|open| open.contains(agent));
    let mut ids = Vec::from_iter(holder.known.agents.iter().filter(has_oauth).copied());
    ids.sort_unstable();
    let mut agents = Vec::new();
    for id in ids.into_iter().take(MOST_LISTED) {
        let Some(snapshot) = own_agents::answering(app, holder, id).await? else { continue };
        let mut agent = own_agents::view(app, &snapshot);
        agent.a2a_url.take_if(|_| !snapshot.doors.takes_tokens(Channel::A2a));
        agent.mcp_url.take_if(|_| !snapshot.doors.takes_tokens(Channel::Mcp));
        agents.push(agent);
    }
    Ok(agents)
}

/// What a token may call, in words for the partner.
pub(super) async fn reach(app: &Publishing, holder: &KeyHolder, audience: Option<Audience>) -> Result<String> {
    let Some(Audience(channel, agent)) = audience else { return Ok("All your agents that take OAuth".into()) };
    Ok(match own_agents::answering(app, holder, agent).await? {
        Some(snapshot) => format!("{} on {}", snapshot.agent.name, channel.label()),
        None => "An agent that does not answer you now".into(),
    })
}
