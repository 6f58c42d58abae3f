//! A team's connections to model providers. Admins set them up; every member may use them.

mod address;

use std::collections::HashSet;

use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, ModelTrait, QueryFilter, QueryOrder,
    QuerySelect, Select,
};
use types::{
    ConnectionId, Page, PageQuery, TeamId, Timestamp,
    agents::EngineKind,
    connections::{Connection, ConnectionKind, ConnectionPatch, FoundModels, NewConnection},
};

use crate::{
    App, Error, ErrorKind, Result,
    access::Member,
    change::{Change, Line},
    engines::Provider,
    paging,
    rows::{agent, connection},
    text,
};

const LONGEST_KEY: usize = 4_096;
const HIGHEST_PRICE: f64 = 100_000.0;

pub async fn list(app: &App, member: &Member, query: &PageQuery) -> Result<Page<Connection>> {
    let rows = of_team(member).filter(paging::matching(query, &[connection::Column::Name])?);
    let page = paging::newest_first(&app.db.read, rows, connection::Column::Id, query).await?;
    let users = Users::of(&app.db.read, member).await?;
    Ok(page.map(|row| users.view(row)))
}

pub async fn get(app: &App, member: &Member, id: ConnectionId) -> Result<Connection> {
    let row = find(&app.db.read, member, id).await?;
    Ok(Users::of(&app.db.read, member).await?.view(row))
}

pub async fn create(app: &App, member: &Member, input: NewConnection) -> Result<Connection> {
    member.require_admin()?;
    let change = Change::begin(&app.db, member).await?;
    let name = text::name("name", &input.name, text::NAME)?;
    let url = address::base_url(input.kind, &input.base_url.unwrap_or_default())?;
    if !member.is_operator() {
        address::require_public(app, &url)?;
    }
    let (id, now) = (ConnectionId::generate(), Timestamp::now());
    let row = connection::Model {
        id,
        team_id: member.team(),
        name,
        kind: input.kind,
        base_url: url.into(),
        sealed_key: seal(app, id, &input.api_key.unwrap_or_default())?,
        trusted: member.is_operator(),
        input_price: price("input_price", input.input_price)?,
        output_price: price("output_price", input.output_price)?,
        created_at: now,
        updated_at: now,
    };
    let row = row.into_active_model().insert(change.db()).await?;
    change.commit(Line::new("connection.created", id.0, &row.name).detail(&row.base_url)).await?;
    Ok(Users::default().view(row))
}

pub async fn update(app: &App, member: &Member, id: ConnectionId, patch: ConnectionPatch) -> Result<Connection> {
    let change = Change::begin(&app.db, member).await?;
    let before = find(change.db(), member, id).await?;
    member.require_admin()?;
    let mut row = before.clone();
    if let Some(name) = &patch.name {
        row.name = text::name("name", name, text::NAME)?;
    }
    if let Some(typed) = &patch.base_url {
        move_to(app, member, &mut row, typed)?;
    }
    match &patch.api_key {
        Some(key) => row.sealed_key = seal(app, id, key)?,
        // Otherwise any admin could read a key by pointing its connection at a server of their own.
        None if row.sealed_key.is_some() && row.base_url != before.base_url => {
            return Err(Error::invalid("api_key", "A stored key is not sent to a new address. Enter the key again."));
        }
        None => {}
    }
    row.input_price = price("input_price", patch.input_price.unwrap_or(row.input_price))?;
    row.output_price = price("output_price", patch.output_price.unwrap_or(row.output_price))?;
    row.updated_at = Timestamp::now();

    let row = row.into_active_model().reset_all().update(change.db()).await?;
    let line = Line::new("connection.updated", id.0, &row.name).detail(differences(&before, &row));
    let view = Users::of(change.db(), member).await?.view(row);
    change.commit(line).await?;
    Ok(view)
}

/// Refused while an agent answers through it.
pub async fn delete(app: &App, member: &Member, id: ConnectionId) -> Result<()> {
    let change = Change::begin(&app.db, member).await?;
    let row = find(change.db(), member, id).await?;
    member.require_admin()?;
    let agents = Users::of(change.db(), member).await?.names(id);
    if !agents.is_empty() {
        let agents = agents.join(", ");
        return Err(Error::conflict(format!(
            "These agents use this connection: {agents}. Give them another engine first."
        )));
    }
    let line = Line::new("connection.deleted", id.0, &row.name);
    row.delete(change.db()).await?;
    change.commit(line).await
}

/// Asks the provider for its models, with the stored key.
pub async fn test(app: &App, member: &Member, id: ConnectionId) -> Result<FoundModels> {
    member.require_write()?;
    let provider = Provider::of(app, usable(&find(&app.db.read, member, id).await?)?)?;
    let mut models = provider.models().await.map_err(|failure| Error::new(ErrorKind::Upstream, failure.0))?;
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
    if connection::Entity::find_by_id(id).one(db).await?.is_none_or(|row| row.team_id != team) {
        return Err(Error { field: Some("engine.connection".into()), ..Error::not_found("connection") });
    }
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

pub(crate) async fn of_agents(db: &impl ConnectionTrait, agents: &[agent::Model]) -> Result<Chosen> {
    let ids: HashSet<ConnectionId> = agents.iter().filter_map(|agent| agent.connection_id).collect();
    if ids.is_empty() {
        return Ok(Chosen(Vec::new()));
    }
    Ok(Chosen(connection::Entity::find().filter(connection::Column::Id.is_in(ids)).all(db).await?))
}

impl Chosen {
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

fn move_to(app: &App, member: &Member, row: &mut connection::Model, typed: &str) -> Result<()> {
    let url = address::base_url(row.kind, typed)?;
    if url.as_str() != row.base_url {
        let keeps_origin = row.base_url.starts_with(&format!("{}/", url.origin().ascii_serialization()));
        row.trusted = member.is_operator() || row.trusted && keeps_origin;
        if !row.trusted {
            address::require_public(app, &url)?;
        }
        row.base_url = url.into();
    }
    Ok(())
}

fn seal(app: &App, id: ConnectionId, key: &str) -> Result<Option<Vec<u8>>> {
    let key = key.trim();
    if key.len() > LONGEST_KEY || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
        let rule = format!("An API key is at most {LONGEST_KEY} ASCII letters, digits and signs, without spaces.");
        return Err(Error::invalid("api_key", rule));
    }
    (!key.is_empty()).then(|| app.vault.seal(id.0, key.as_bytes())).transpose()
}

fn price(field: &str, dollars: Option<f64>) -> Result<Option<f64>> {
    if dollars.is_some_and(|dollars| !(0.0..=HIGHEST_PRICE).contains(&dollars)) {
        return Err(Error::invalid(
            field,
            format!("A price is between 0 and {HIGHEST_PRICE} dollars per million tokens."),
        ));
    }
    Ok(dollars)
}

fn differences(before: &connection::Model, after: &connection::Model) -> String {
    let differences = [
        (before.name != after.name, "name".into()),
        (before.base_url != after.base_url, format!("address, now {}", after.base_url)),
        (before.sealed_key != after.sealed_key, "key".into()),
        ((before.input_price, before.output_price) != (after.input_price, after.output_price), "prices".into()),
    ];
    differences.into_iter().filter_map(|(differs, what)| differs.then_some(what)).collect::<Vec<String>>().join("; ")
}

fn of_team(member: &Member) -> Select<connection::Entity> {
    connection::Entity::find().filter(connection::Column::TeamId.eq(member.team()))
}

async fn find(db: &impl ConnectionTrait, member: &Member, id: ConnectionId) -> Result<connection::Model> {
    of_team(member).filter(connection::Column::Id.eq(id)).one(db).await?.ok_or_else(|| Error::not_found("connection"))
}

/// The names of a team's agents that answer through a model, each with its connection.
#[derive(Default)]
struct Users(Vec<(Option<ConnectionId>, String)>);

impl Users {
    async fn of(db: &impl ConnectionTrait, member: &Member) -> Result<Self> {
        let agents =
            member.agents().filter(agent::Column::Engine.eq(EngineKind::Model)).order_by_asc(agent::Column::Id);
        Ok(Self(
            agents
                .select_only()
                .columns([agent::Column::ConnectionId, agent::Column::Name])
                .into_tuple()
                .all(db)
                .await?,
        ))
    }

    fn names(&self, id: ConnectionId) -> Vec<String> {
        self.0.iter().filter(|(used, _)| *used == Some(id)).map(|(_, name)| name.clone()).collect()
    }

    fn view(&self, row: connection::Model) -> Connection {
        Connection {
            id: row.id,
            name: row.name,
            kind: row.kind,
            base_url: row.base_url,
            has_key: row.sealed_key.is_some(),
            input_price: row.input_price,
            output_price: row.output_price,
            used_by: self.names(row.id),
            created_at: row.created_at,
            updated_at: row.updated_at,
        }
    }
}
