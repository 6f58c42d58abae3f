//! What has been learned from a provider's refusals, kept for each model of a connection.

use models::Quirks;
use sea_orm::{ActiveModelTrait, ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder};
use types::{ConnectionId, Timestamp, connections::Adaptation};

use crate::{
    Result,
    catalog::Catalog,
    store::{
        change,
        json_text::JsonText,
        rows::{connection, model_quirks, model_quirks::Column},
    },
};

pub(crate) async fn of(db: &impl ConnectionTrait, connection: ConnectionId, model: &str) -> Result<Quirks> {
    let row = model_quirks::Entity::find_by_id((connection, model.to_owned())).one(db).await?;
    Ok(row.map(|row| row.quirks.parse()).transpose()?.unwrap_or_default())
}

/// Raises the generation, so that every replica's next turn starts from `quirks`. It is nobody's act, so the audit
/// has no entry.
pub(crate) async fn store(app: &Catalog, connection: &connection::Model, model: &str, quirks: &Quirks) -> Result<()> {
    if of(&app.db.read, connection.id, model).await? == *quirks {
        return Ok(());
    }
    let db = change::next_generation(&app.db).await?;
    // What was learned at an earlier address says nothing of the new one.
    if connection::Entity::find_by_id(connection.id)
        .one(&db)
        .await?
        .is_none_or(|now| now.base_url != connection.base_url)
    {
        return Ok(());
    }
    model_quirks::Entity::delete_by_id((connection.id, model.to_owned())).exec(&db).await?;
    if *quirks != Quirks::default() {
        let (quirks, learned_at) = (JsonText::new(quirks)?, Timestamp::now());
        let row = model_quirks::Model { connection_id: connection.id, model: model.into(), quirks, learned_at };
        row.into_active_model().insert(&db).await?;
    }
    change::commit_within_team(db, connection.team_id).await
}

pub(super) async fn forget(db: &impl ConnectionTrait, connection: ConnectionId) -> Result<()> {
    model_quirks::Entity::delete_many().filter(Column::ConnectionId.eq(connection)).exec(db).await?;
    Ok(())
}

/// Those of all `connections`, by the model's name.
pub(super) async fn adaptations(
    db: &impl ConnectionTrait,
    connections: Vec<ConnectionId>,
) -> Result<Vec<(ConnectionId, Adaptation)>> {
    let rows = model_quirks::Entity::find().filter(Column::ConnectionId.is_in(connections)).order_by_asc(Column::Model);
    let view = |row: model_quirks::Model| {
        let notes = row.quirks.parse()?.describe();
        Ok((row.connection_id, Adaptation { model: row.model, notes, learned_at: row.learned_at }))
    };
    let mut adaptations = rows.all(db).await?.into_iter().map(view).collect::<Result<Vec<_>>>()?;
    adaptations.retain(|(_, adaptation)| !adaptation.notes.is_empty());
    Ok(adaptations)
}
