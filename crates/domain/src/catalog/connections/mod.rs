//! A team's connections to model providers. Admins set them up; every member may use them.

mod address;
mod provider;
pub(crate) mod quirks;
mod trial;
mod view;

pub(crate) use address::require_public;
pub(crate) use provider::{Chosen, check_choice, provider};
use sea_orm::{ActiveModelTrait, EntityTrait, IntoActiveModel, ModelTrait, QueryFilter};
pub use trial::{listed, test};
use types::{
    ConnectionId, Page, PageQuery, Timestamp,
    connections::{Connection, ConnectionPatch, NewConnection},
};

use crate::{
    Error, Result,
    base::{paging, text},
    catalog::Catalog,
    people::Member,
    store::{
        change::AuditEntry,
        rows::{connection, listed_models},
    },
};

const LONGEST_KEY: usize = 4_096;
const HIGHEST_PRICE: f64 = 100_000.0;
const SMALLEST_WINDOW: u32 = 1_024;
const LARGEST_WINDOW: u32 = 100_000_000;

pub async fn list(app: &Catalog, member: &Member, query: &PageQuery) -> Result<Page<Connection>> {
    let rows = member.rows::<connection::Entity>().filter(paging::matching(query, &[connection::Column::Name])?);
    let Page { items, next_cursor } = paging::newest_first(&app.db.read, rows, connection::Column::Id, query).await?;
    Ok(Page { items: view::many(&app.db.read, member, items).await?, next_cursor })
}

pub async fn get(app: &Catalog, member: &Member, id: ConnectionId) -> Result<Connection> {
    let row = member.find(&app.db.read, id).await?;
    view::one(&app.db.read, member, row).await
}

pub async fn create(app: &Catalog, member: &Member, input: NewConnection) -> Result<Connection> {
    member.require_admin()?;
    let change = member.begin_change(app).await?;
    let name = text::name("name", &input.name, text::NAME)?;
    let url = address::base_url(input.kind, &input.base_url.unwrap_or_default())?;
    if !member.is_operator() {
        require_public(app, "base_url", &url)?;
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
        cached_input_price: price("cached_input_price", input.cached_input_price)?,
        output_price: price("output_price", input.output_price)?,
        context_window: window(input.context_window)?,
        created_at: now,
        updated_at: now,
    };
    let row = row.into_active_model().insert(change.db()).await?;
    change.commit(AuditEntry::new("connection.created", id.0, &row.name).detail(&row.base_url)).await?;
    view::one(&app.db.read, member, row).await
}

pub async fn update(app: &Catalog, member: &Member, id: ConnectionId, patch: ConnectionPatch) -> Result<Connection> {
    let change = member.begin_change(app).await?;
    let before = member.find(change.db(), id).await?;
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
    row.cached_input_price = price("cached_input_price", patch.cached_input_price.unwrap_or(row.cached_input_price))?;
    row.context_window = window(patch.context_window.unwrap_or(row.window()))?;
    row.updated_at = Timestamp::now();
    if row.base_url != before.base_url {
        quirks::forget(change.db(), id).await?;
        listed_models::Entity::delete_by_id(id).exec(change.db()).await?;
    }

    let row = row.into_active_model().reset_all().update(change.db()).await?;
    let line = AuditEntry::new("connection.updated", id.0, &row.name).detail(differences(&before, &row));
    let view = view::one(change.db(), member, row).await?;
    change.commit(line).await?;
    Ok(view)
}

/// Refused while an agent answers through it.
pub async fn delete(app: &Catalog, member: &Member, id: ConnectionId) -> Result<()> {
    let change = member.begin_change(app).await?;
    let row = member.find(change.db(), id).await?;
    member.require_admin()?;
    let agents = view::one(change.db(), member, row.clone()).await?.used_by;
    if !agents.is_empty() {
        let agents = agents.join(", ");
        return Err(Error::conflict(format!(
            "These agents use this connection: {agents}. Give them another engine first."
        )));
    }
    let line = AuditEntry::new("connection.deleted", id.0, &row.name);
    row.delete(change.db()).await?;
    change.commit(line).await
}

fn move_to(app: &Catalog, member: &Member, row: &mut connection::Model, typed: &str) -> Result<()> {
    let url = address::base_url(row.kind, typed)?;
    if url.as_str() != row.base_url {
        let keeps_origin = row.base_url.starts_with(&format!("{}/", url.origin().ascii_serialization()));
        row.trusted = member.is_operator() || row.trusted && keeps_origin;
        if !row.trusted {
            require_public(app, "base_url", &url)?;
        }
        row.base_url = url.into();
    }
    Ok(())
}

fn seal(app: &Catalog, id: ConnectionId, key: &str) -> Result<Option<Vec<u8>>> {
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

fn window(tokens: Option<u32>) -> Result<Option<i64>> {
    if tokens.is_some_and(|tokens| !(SMALLEST_WINDOW..=LARGEST_WINDOW).contains(&tokens)) {
        return Err(Error::invalid("context_window", "A context window is from 1,024 to 100,000,000 tokens."));
    }
    Ok(tokens.map(i64::from))
}

fn differences(before: &connection::Model, after: &connection::Model) -> String {
    let prices = |row: &connection::Model| (row.input_price, row.cached_input_price, row.output_price);
    let differences = [
        (before.name != after.name, "name".into()),
        (before.base_url != after.base_url, format!("address, now {}", after.base_url)),
        (before.sealed_key != after.sealed_key, "key".into()),
        (prices(before) != prices(after), "prices".into()),
        (before.context_window != after.context_window, "context window".into()),
    ];
    differences.into_iter().filter_map(|(differs, what)| differs.then_some(what)).collect::<Vec<String>>().join("; ")
}
