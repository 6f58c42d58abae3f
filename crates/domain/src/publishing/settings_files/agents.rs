//! Makes an agent what its file says.

use std::{
    collections::{BTreeMap, HashMap},
    hash::Hash,
};

use types::{
    AgentId,
    agents::{AgentPatch, Engine, NewAgent, UpstreamOptions},
    cards::CardAccess,
    channels::{BindingOptions, Channel, WebsitePatch},
};

use super::{
    format::{A2aFile, AgentFile, ChannelsFile, EngineFile, McpFile, ModelFile, UpstreamFile, WebsiteFile},
    stored::Team,
};
use crate::{
    Error, Result,
    catalog::{
        agents::{self, attachments},
        connections,
        skills::SkillHead,
    },
    people::Member,
    publishing::{
        bindings::{self, BindingPatch},
        cards::public,
    },
    store::{
        change::{AuditEntry, Change},
        rows::agent,
    },
};

/// `library` has the skills that the same change has added.
pub(super) async fn write(
    change: &Change,
    member: &Member,
    team: &Team,
    library: &BTreeMap<String, SkillHead>,
    slug: &str,
    file: &AgentFile,
) -> Result<(AgentId, Vec<AuditEntry>)> {
    let stored = team.agents.get(slug);
    if let Some(stored) = stored.filter(|stored| stored.file == *file) {
        return Ok((stored.row.id, Vec::new()));
    }
    let AgentFile {
        name,
        renamed_from: _,
        description,
        instructions,
        state,
        card_public,
        task_price,
        engine,
        skills,
        channels,
    } = file.clone();
    let present = stored.map(|stored| &stored.row);
    let is_same_engine = stored.is_some_and(|stored| stored.file.engine == engine);
    let engine = (!is_same_engine).then(|| chosen_engine(team, present, engine)).transpose()?;
    let (instructions, state) = (Some(instructions), Some(state));

    let mut entries = Vec::new();
    let mut agent = if let Some(mut agent) = present.cloned() {
        let (name, description, task_price) = (Some(name), Some(description), Some(task_price));
        let patch = AgentPatch { name, description, instructions, state, engine, task_price, owner: None };
        entries.extend(agents::edit(change, member, &mut agent, patch).await?);
        agent
    } else {
        let new = NewAgent { name, slug: Some(slug.into()), description, instructions, task_price, state, engine };
        let agent = agents::insert(change, member.team(), member.user(), new).await?;
        entries.push(AuditEntry::new("agent.created", agent.id.0, &agent.name));
        agent
    };
    if agent.connection_id.is_some() && agent.connection_id != present.and_then(|present| present.connection_id) {
        let chosen = connections::Chosen::by(change.db(), std::slice::from_ref(&agent)).await?;
        chosen.usable_by(&agent).map_err(|obstacle| Error::invalid("connection", obstacle.message))?;
    }

    let attached = stored.map(|stored| stored.file.skills.clone()).unwrap_or_default();
    for skill in skills.symmetric_difference(&attached) {
        entries.push(attachments::set(change, &agent, &library[skill], skills.contains(skill)).await?);
    }
    for (channel, patch) in binding_patches(channels) {
        match (stored.and_then(|stored| stored.doors.binding(channel)).cloned(), patch) {
            (found, Some(patch)) => entries.extend(bindings::edit(change, &mut agent, channel, found, patch).await?.1),
            (Some(row), None) => entries.push(bindings::remove(change, &mut agent, row).await?),
            (None, None) => {}
        }
    }
    let id = agent.id;
    entries.extend(public::edit(change, agent, &CardAccess { public: card_public }).await?);
    Ok((id, entries))
}

fn chosen_engine(team: &Team, agent: Option<&agent::Model>, file: EngineFile) -> Result<Engine> {
    Ok(match file {
        EngineFile::Lookup => Engine::Lookup,
        EngineFile::Model(ModelFile { connection, model, effort, files }) => {
            let present = agent.and_then(|agent| agent.connection_id);
            Engine::Model {
                connection: named("connection", &team.connections, &connection, present)?,
                model,
                effort,
                files,
            }
        }
        EngineFile::Upstream(file) => {
            let UpstreamFile { counterparty, pass_metadata, pass_failures, longest_turn_seconds, hidden_skills } = file;
            let (present, hidden_skills) =
                (agent.and_then(|agent| agent.counterparty_id), Vec::from_iter(hidden_skills));
            Engine::Upstream {
                counterparty: named("counterparty", &team.counterparties, &counterparty, present)?,
                options: UpstreamOptions { pass_metadata, pass_failures, longest_turn_seconds, hidden_skills },
            }
        }
    })
}

/// Of several with one name, an agent keeps its `present` one. A guess could send its callers' messages elsewhere.
fn named<Id: Copy + Eq + Hash>(kind: &str, names: &HashMap<Id, String>, name: &str, present: Option<Id>) -> Result<Id> {
    let name = name.trim();
    let found = Vec::from_iter(names.iter().filter(|(_, known)| *known == name).map(|(id, _)| *id));
    let cause = match (&found[..], present.filter(|present| found.contains(present))) {
        (&[id], _) | (_, Some(id)) => return Ok(id),
        _ if name.is_empty() => format!("The engine must name its {kind}."),
        ([], _) => {
            format!("The team has no {kind} called “{name}”. Add it on this server first: no file holds its secret.")
        }
        _ => format!("The team has more than one {kind} called “{name}”. Choose the agent's in the cabinet once."),
    };
    Err(Error::invalid(kind, cause))
}

/// None for a channel on which the agent is not to be published.
fn binding_patches(ChannelsFile { a2a, mcp, website }: ChannelsFile) -> [(Channel, Option<BindingPatch>); 3] {
    let for_partners = |visibility, oauth, push| BindingPatch {
        visibility: Some(visibility),
        options: BindingOptions { oauth: Some(oauth), push },
        website: WebsitePatch::default(),
    };
    let for_visitors = |file: WebsiteFile| BindingPatch {
        visibility: Some(file.visibility),
        options: BindingOptions::default(),
        website: WebsitePatch {
            origins: Some(file.origins),
            color: Some(file.color),
            messages_per_minute_per_address: Some(file.messages_per_minute_per_address),
            daily_messages_per_address: Some(file.daily_messages_per_address),
            daily_tasks: Some(file.daily_tasks),
            daily_tokens: Some(file.daily_tokens),
            concurrent_tasks: Some(file.concurrent_tasks),
            storage_mib: Some(file.storage_mib),
        },
    };
    [
        (Channel::A2a, a2a.map(|A2aFile { visibility, oauth, push }| for_partners(visibility, oauth, Some(push)))),
        (Channel::Mcp, mcp.map(|McpFile { visibility, oauth }| for_partners(visibility, oauth, None))),
        (Channel::Website, website.map(for_visitors)),
    ]
}
