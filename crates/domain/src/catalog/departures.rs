//! A member leaving a team, and what becomes of their agents.

use sea_orm::{ColumnTrait, ModelTrait, PaginatorTrait, QueryFilter, QueryOrder, Select};
use types::{
    UserId,
    agents::DoorState,
    team::{Departure, OpenDoor, Removal},
};

use super::{Catalog, agents, door};
use crate::{
    Error, Result,
    people::{Member, members, sessions},
    store::{
        change::AuditEntry,
        rows::{agent, token},
    },
};

/// What [`remove`] would end, to be shown before it is done.
pub async fn preview(app: &Catalog, member: &Member, id: UserId) -> Result<Departure> {
    require_self_or_admin(member, id)?;
    let db = &app.db.read;
    let (membership, account) = members::find(db, member, id).await?;
    let published = owned_by(member, id).filter(door::is_published(None)).all(db).await?;
    let doors = door::Doors::of_each(db, &published).await?;
    let open = published.into_iter().zip(doors).filter(|(_, doors)| doors.state_where_published() == DoorState::Open);
    Ok(Departure {
        doors: open.map(|(agent, _)| OpenDoor { agent: agent.id, name: agent.name }).collect(),
        tokens: member.rows::<token::Entity>().filter(token::Column::UserId.eq(id)).count(db).await?,
        is_last_admin: members::is_last_admin(db, member, &membership).await?,
        is_operators_last_team: members::is_operators_last_team(db, &account, member.team()).await?,
    })
}

/// Removes a member, or lets one leave. Their tokens and invitations for this team go with the membership.
pub async fn remove(app: &Catalog, member: &Member, id: UserId, removal: Removal) -> Result<()> {
    require_self_or_admin(member, id)?;
    // A viewer may leave, but hands nothing over.
    if removal.hand_to.is_some() {
        member.require_write()?;
    }
    let change = member.begin_own_change(app).await?;
    let (membership, account) = members::find(change.db(), member, id).await?;
    members::keep_an_admin(change.db(), member, &membership).await?;
    if members::is_operators_last_team(change.db(), &account, member.team()).await? {
        return Err(Error::conflict("The server's operator needs a team. They must pass that role on first."));
    }
    sessions::move_off_team(change.db(), id, member.team()).await?;
    membership.delete(change.db()).await?;
    if let Some(new_owner) = removal.hand_to {
        if !members::is_in(change.db(), member.team(), new_owner).await? {
            return Err(Error::invalid("hand_to", "The agents can only go to a member who stays in the team."));
        }
        for mut agent in owned_by(member, id).all(change.db()).await? {
            let detail = agents::hand_over(&change, member, &mut agent, new_owner).await?;
            agents::save(&change, &mut agent).await?;
            change
                .record(member.team(), AuditEntry::new("agent.updated", agent.id.0, &agent.name).detail(detail))
                .await?;
        }
    }
    let action = if id == member.user() { "member.left" } else { "member.removed" };
    change.commit(AuditEntry::new(action, id.0, &account.email)).await
}

fn require_self_or_admin(member: &Member, id: UserId) -> Result<()> {
    if id == member.user() { Ok(()) } else { member.require_admin() }
}

fn owned_by(member: &Member, owner: UserId) -> Select<agent::Entity> {
    member.rows::<agent::Entity>().filter(agent::Column::OwnerId.eq(owner)).order_by_asc(agent::Column::Id)
}
