//! A team's counterparties: other people's agents, known by their cards.
//!
//! The rules of trust are `a2a::trust`'s. Here each reading of a card is judged against the stored pin (`assessment`),
//! whatever that changes is stored (`watch`), and a call goes only where the stored row then says (`call`).

mod access;
mod assessment;
pub(crate) mod call;
mod edit;
pub(crate) mod fronting;
mod read;
mod search;
mod trial;
pub(crate) mod watch;

pub use edit::{approve, check, create, delete, update};
pub use read::{get, history, list};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, Select};
pub use search::search;
use serde::{Serialize, de::DeserializeOwned};
pub use trial::try_it;
use types::{CounterpartyId, TeamId};

use crate::{Error, Result, rows::counterparty};

/// What a replica keeps in memory of all teams' directories.
#[derive(Default)]
pub(crate) struct Directories {
    watches: watch::Watches,
    catalogues: search::Catalogues,
}

fn of_team(team: TeamId) -> Select<counterparty::Entity> {
    counterparty::Entity::find().filter(counterparty::Column::TeamId.eq(team))
}

async fn find(db: &impl ConnectionTrait, team: TeamId, id: CounterpartyId) -> Result<counterparty::Model> {
    of_team(team).filter(counterparty::Column::Id.eq(id)).one(db).await?.ok_or_else(|| Error::not_found("counterparty"))
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

fn from_json<T: DeserializeOwned>(stored: &str) -> Result<T> {
    serde_json::from_str(stored).map_err(Error::internal)
}

/// Large cards and their signatures take long enough to hold up the door.
async fn off_the_runtime<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
