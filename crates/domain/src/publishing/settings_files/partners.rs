//! Makes a partner what its file says.

use std::collections::HashMap;

use types::{
    AgentId,
    partners::{NewPartner, PartnerPatch},
};

use super::{format::PartnerFile, stored::Team};
use crate::{
    Result,
    people::Member,
    publishing::partners,
    store::change::{AuditEntry, Change},
};

/// `agents` has the id of each agent that has a file.
pub(super) async fn write(
    change: &Change,
    member: &Member,
    team: &Team,
    agents: &HashMap<&String, AgentId>,
    slug: &str,
    file: &PartnerFile,
) -> Result<Vec<AuditEntry>> {
    let (mut row, created) = match team.partners.get(slug) {
        Some(stored) if stored.file == *file => return Ok(Vec::new()),
        Some(stored) => (stored.row.clone(), None),
        None => {
            let new = NewPartner { name: file.name.clone(), slug: Some(slug.into()), ..NewPartner::default() };
            let (row, entry) = partners::add_without_key(change, member, new).await?;
            (row, Some(entry))
        }
    };
    let patch = PartnerPatch {
        name: Some(file.name.clone()),
        reference: Some(file.reference.clone().unwrap_or_default()),
        agents: Some(file.agents.iter().map(|agent| agents[agent]).collect()),
        messages_per_minute: Some(file.messages_per_minute),
        concurrent_tasks: Some(file.concurrent_tasks),
        monthly_tokens: Some(file.monthly_tokens),
        monthly_tasks: Some(file.monthly_tasks),
        storage_mib: Some(file.storage_mib),
        allowed_networks: Some(file.allowed_networks.clone()),
        push_origins: Some(file.push_origins.clone()),
        paused: Some(file.paused),
        expires_at: Some(file.expires_at),
    };
    Ok(created.into_iter().chain(partners::edit(change, member, &mut row, patch).await?).collect())
}
