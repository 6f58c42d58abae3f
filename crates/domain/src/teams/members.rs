//! Who is in a team, in which role, and how they leave it.

use std::collections::HashMap;

use sea_orm::{
    ActiveEnum, ActiveModelTrait, ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, ModelTrait,
    PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
};
use types::{
    Page, PageQuery, UserId,
    agents::DoorState,
    team::{Departure, MemberPatch, OpenDoor, Removal, Role, TeamMember},
};

use crate::{
    App, Error, Result,
    access::Member,
    agents,
    change::{Change, Line},
    door, paging,
    rows::{agent, invitation, membership, token, user},
    sessions,
};

pub async fn list(app: &App, member: &Member, page: &PageQuery) -> Result<Page<TeamMember>> {
    let ids = places(member).select_only().column(membership::Column::UserId).into_query();
    let rows = user::Entity::find().filter(user::Column::Id.in_subquery(ids));
    let rows = rows.filter(paging::matching(page, &[user::Column::Email])?);
    let Page { items, next_cursor } = paging::newest_first(&app.db.read, rows, user::Column::Id, page).await?;
    Ok(Page { items: views(&app.db.read, member, items).await?, next_cursor })
}

/// A demoted admin's unused invitations end, or they could invite themselves back as an admin.
pub async fn update(app: &App, member: &Member, id: UserId, MemberPatch { role }: MemberPatch) -> Result<TeamMember> {
    member.require_admin()?;
    let change = Change::begin(&app.db, member).await?;
    let (place, account) = find(change.db(), member, id).await?;
    if place.role != role {
        keep_an_admin(change.db(), member, &place).await?;
        let detail = format!("role: {} → {}", place.role.to_value(), role.to_value());
        membership::ActiveModel { role: Set(role), ..place.into() }.update(change.db()).await?;
        let issued = invitation::Entity::delete_many().filter(invitation::Column::TeamId.eq(member.team()));
        issued.filter(invitation::Column::InvitedBy.eq(id)).exec(change.db()).await?;
        change.commit(Line::new("member.updated", id.0, &account.email).detail(detail)).await?;
    } else {
        drop(change);
    }
    views(&app.db.read, member, vec![account]).await?.pop().ok_or_else(|| Error::not_found("member"))
}

/// What [`remove`] would end, to be shown before it is done.
pub async fn departure(app: &App, member: &Member, id: UserId) -> Result<Departure> {
    require_self_or_admin(member, id)?;
    let db = &app.db.read;
    let (place, _) = find(db, member, id).await?;
    let published = owned_by(member, id).filter(agent::Column::PublishedAt.is_not_null()).all(db).await?;
    let states = door::states(db, &published).await?;
    let open = published.into_iter().zip(states).filter(|(_, state)| *state == DoorState::Open);
    let tokens = token::Entity::find().filter(token::Column::TeamId.eq(member.team()));
    Ok(Departure {
        doors: open.map(|(agent, _)| OpenDoor { agent: agent.id, name: agent.name }).collect(),
        tokens: tokens.filter(token::Column::UserId.eq(id)).count(db).await?,
        is_last_admin: is_last_admin(db, member, &place).await?,
    })
}

/// Removes a member, or lets one leave. Their tokens and invitations for this team go with the membership.
pub async fn remove(app: &App, member: &Member, id: UserId, removal: Removal) -> Result<()> {
    require_self_or_admin(member, id)?;
    let change = Change::begin(&app.db, member).await?;
    let (place, account) = find(change.db(), member, id).await?;
    keep_an_admin(change.db(), member, &place).await?;
    sessions::move_off_team(change.db(), id, member.team()).await?;
    place.delete(change.db()).await?;
    if let Some(heir) = removal.hand_to {
        if membership::Entity::find_by_id((member.team(), heir)).one(change.db()).await?.is_none() {
            return Err(Error::invalid("hand_to", "The agents can only go to a member who stays in the team."));
        }
        for mut agent in owned_by(member, id).all(change.db()).await? {
            let detail = agents::hand_over(&change, member, &mut agent, heir).await?;
            agents::save(&change, &mut agent).await?;
            change.record(member.team(), Line::new("agent.updated", agent.id.0, &agent.name).detail(detail)).await?;
        }
    }
    let action = if id == member.user() { "member.left" } else { "member.removed" };
    change.commit(Line::new(action, id.0, &account.email)).await
}

fn require_self_or_admin(member: &Member, id: UserId) -> Result<()> {
    if id == member.user() { Ok(()) } else { member.require_admin() }
}

fn places(member: &Member) -> Select<membership::Entity> {
    membership::Entity::find().filter(membership::Column::TeamId.eq(member.team()))
}

fn owned_by(member: &Member, owner: UserId) -> Select<agent::Entity> {
    member.agents().filter(agent::Column::OwnerId.eq(owner)).order_by_asc(agent::Column::Id)
}

async fn find(db: &impl ConnectionTrait, member: &Member, id: UserId) -> Result<(membership::Model, user::Model)> {
    let place = membership::Entity::find_by_id((member.team(), id)).one(db).await?;
    place.zip(user::Entity::find_by_id(id).one(db).await?).ok_or_else(|| Error::not_found("member"))
}

async fn is_last_admin(db: &impl ConnectionTrait, member: &Member, place: &membership::Model) -> Result<bool> {
    let admins = places(member).filter(membership::Column::Role.eq(Role::Admin));
    Ok(place.role == Role::Admin && admins.count(db).await? == 1)
}

async fn keep_an_admin(db: &impl ConnectionTrait, member: &Member, place: &membership::Model) -> Result<()> {
    match is_last_admin(db, member, place).await? {
        true => Err(Error::conflict("A team needs an admin. Make another member an admin first.")),
        false => Ok(()),
    }
}

async fn views(db: &impl ConnectionTrait, member: &Member, accounts: Vec<user::Model>) -> Result<Vec<TeamMember>> {
    let ids = accounts.iter().map(|account| account.id);
    let places = places(member).filter(membership::Column::UserId.is_in(ids)).all(db).await?;
    let places: HashMap<_, _> = places.into_iter().map(|place| (place.user_id, place)).collect();
    let owner = agent::Column::OwnerId;
    let counts = member.agents().select_only().column(owner).column_as(owner.count(), "agents").group_by(owner);
    let counts: HashMap<UserId, i64> = counts.into_tuple::<(UserId, i64)>().all(db).await?.into_iter().collect();
    let views = accounts.into_iter().filter_map(|user::Model { id, email, .. }| {
        let place = places.get(&id)?;
        let agent_count = counts.get(&id).copied().unwrap_or(0);
        Some(TeamMember { id, email, role: place.role, agent_count, joined_at: place.created_at })
    });
    Ok(views.collect())
}
