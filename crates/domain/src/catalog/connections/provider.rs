//! From a stored connection to a provider that can be called.

use std::collections::HashSet;

use models::{Protocol, Provider};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter};
use types::{
    ConnectionId, TeamId,
    connections::{ConnectionKind, FoundModels},
};
use url::Url;

use crate::{
    Error, ErrorKind, Result,
    base::text,
    catalog::Catalog,
    people::Member,
    store::{
        rows::{agent, connection},
        scoped,
    },
};

pub(crate) fn provider(app: &Catalog, row: &connection::Model) -> Result<Provider> {
    let protocol = match row.kind {
        ConnectionKind::Openai => Protocol::Openai,
        ConnectionKind::Anthropic => Protocol::Anthropic,
        ConnectionKind::Gemini => Protocol::Gemini,
        ConnectionKind::Ollama => Protocol::Ollama,
    };
    let url = Url::parse(&row.base_url).map_err(Error::internal)?;
    let policy = if row.trusted { &app.outbound.trusting(&url) } else { &app.outbound };
    let refused = |cause| Error::conflict(format!("The model connection “{}” cannot be used: {cause}.", row.name));
    let http = policy.client_for(&url).map_err(refused)?;
    let key = row.sealed_key.as_ref().map(|sealed| app.vault.unseal_text(row.id.0, sealed)).transpose()?;
    Provider::new(protocol, &url, key, http, app.settings.model_timeout).map_err(Error::internal)
}

/// Asks the provider for its models, with the stored key.
pub async fn test(app: &Catalog, member: &Member, id: ConnectionId) -> Result<FoundModels> {
    member.require_write()?;
    let provider = provider(app, usable(&member.find(&app.db.read, id).await?)?)?;
    let mut models =
        provider.models().await.map_err(|error| Error::new(ErrorKind::Upstream, provider.describe(&error)))?;
    models.sort();
    models.dedup();
    Ok(FoundModels { models })
}

/// Checks an agent's choice of a model, and returns the model's name as it is stored.
pub(crate) async fn check_choice(
    db: &impl ConnectionTrait,
    team: TeamId,
    id: ConnectionId,
    model: &str,
) -> Result<String> {
    scoped::find(db, team, id).await.map_err(|error| Error { field: Some("engine.connection".into()), ..error })?;
    let model =
        text::name("model", model, text::NAME).map_err(|cause| Error::invalid("engine.model", cause.message))?;
    // Gemini takes the name in the address.
    if model.contains(['?', '#', '\\', '%']) || model.contains("..") {
        return Err(Error::invalid("engine.model", "A model's name has no ?, #, %, backslash or two dots in a row."));
    }
    Ok(model)
}

/// The connections that some agents have chosen.
pub(crate) struct Chosen(Vec<connection::Model>);

impl Chosen {
    pub async fn by(db: &impl ConnectionTrait, agents: &[agent::Model]) -> Result<Self> {
        let ids: HashSet<ConnectionId> = agents.iter().filter_map(|agent| agent.connection_id).collect();
        if ids.is_empty() {
            return Ok(Self(Vec::new()));
        }
        Ok(Self(connection::Entity::find().filter(connection::Column::Id.is_in(ids)).all(db).await?))
    }

    /// The agent's connection, or why nothing could answer through it.
    pub fn usable_by(&self, agent: &agent::Model) -> Result<&connection::Model> {
        let row = self.0.iter().find(|row| Some(row.id) == agent.connection_id);
        usable(row.ok_or_else(|| Error::conflict("The agent has no model connection."))?)
    }
}

fn usable(row: &connection::Model) -> Result<&connection::Model> {
    let needs_key = row.kind != ConnectionKind::Ollama && row.base_url == row.kind.default_base_url();
    if needs_key && row.sealed_key.is_none() {
        return Err(Error::conflict(format!("The model connection “{}” has no API key.", row.name)));
    }
    Ok(row)
}
