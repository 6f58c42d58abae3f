//! Teams and the people in them.

use sea_orm::{ActiveModelTrait, EntityTrait, IntoActiveModel};
use types::{TeamId, Timestamp, UserId, team::Role};

use crate::{
    Result,
    change::{Change, Line},
    rows::{membership, team},
};

/// Makes a team whose only member is its admin, and returns the line for its audit.
pub(crate) async fn found(change: &Change, id: TeamId, name: String, admin: UserId) -> Result<Line> {
    let row = team::Model { id, name, retention_days: None, created_at: Timestamp::now() };
    let team = row.into_active_model().insert(change.db()).await?;
    join(change, id, admin, Role::Admin).await?;
    Ok(Line::new("team.created", id.0, &team.name))
}

async fn join(change: &Change, team_id: TeamId, user_id: UserId, role: Role) -> Result<()> {
    let row = membership::Model { team_id, user_id, role, created_at: Timestamp::now() };
    membership::Entity::insert(row.into_active_model()).exec_without_returning(change.db()).await?;
    Ok(())
}
