//! Who is in a team, and in which role.

use std::collections::{HashMap, HashSet};

use sea_orm::{
    ActiveEnum, ActiveModelTrait, ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, PaginatorTrait,
    QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
};
use types::{
    Page, PageQuery, TeamId, UserId,
    team::{MemberPatch, Role, TeamMember},
};

use crate::{
    Error, Result,
    base::paging,
    people::{Member, People},
    store::{
        change::AuditEntry,
        rows::{agent, authenticator, identity, invitation, membership, user},
    },
};

pub async fn list(app: &People, member: &Member, page: &PageQuery) -> Result<Page<TeamMember>> {
    let ids = memberships(member).select_only().column(membership::Column::UserId).into_query();
    let rows = user::Entity::find().filter(user::Column::Id.in_subquery(ids));
    let rows = rows.filter(paging::matching(page, &[user::Column::Email])?);
    let Page { items, next_cursor } = paging::newest_first(&app.db.read, rows, user::Column::Id, page).await?;
    Ok(Page { items: views(&app.db.read, member, items).await?, next_cursor })
}

pub async fn read(app: &People, member: &Member, id: UserId) -> Result<TeamMember> {
    let (_, account) = find(&app.db.read, member, id).await?;
    views(&app.db.read, member, vec![account]).await?.pop().ok_or_else(|| Error::not_found("member"))
}

/// A demoted admin's unused invitations end, or they could invite themselves back as an admin.
pub async fn update(
    app: &People,
    member: &Member,
    id: UserId,
    MemberPatch { role }: MemberPatch,
) -> Result<TeamMember> {
    member.require_admin()?;
    let change = member.begin_change(app).await?;
    let (membership, account) = find(change.db(), member, id).await?;
    if membership.role != role {
        keep_an_admin(change.db(), member, &membership).await?;
        if role == Role::Viewer && is_operators_last_team(change.db(), &account, member.team()).await? {
            return Err(Error::conflict("The server's operator must be more than a viewer in one team."));
        }
        let detail = format!("role: {} → {}", membership.role.to_value(), role.to_value());
        membership::ActiveModel { role: Set(role), ..membership.into() }.update(change.db()).await?;
        let issued = invitation::Entity::delete_many().filter(invitation::Column::TeamId.eq(member.team()));
        issued.filter(invitation::Column::InvitedBy.eq(id)).exec(change.db()).await?;
        change.commit(AuditEntry::new("member.updated", id.0, &account.email).detail(detail)).await?;
    } else {
        drop(change);
    }
    read(app, member, id).await
}

fn memberships(member: &Member) -> Select<membership::Entity> {
    membership::Entity::find().filter(membership::Column::TeamId.eq(member.team()))
}

pub(crate) async fn find(
    db: &impl ConnectionTrait,
    member: &Member,
    id: UserId,
) -> Result<(membership::Model, user::Model)> {
    let membership = membership::Entity::find_by_id((member.team(), id)).one(db).await?;
    membership.zip(user::Entity::find_by_id(id).one(db).await?).ok_or_else(|| Error::not_found("member"))
}

pub(crate) async fn is_last_admin(
    db: &impl ConnectionTrait,
    member: &Member,
    membership: &membership::Model,
) -> Result<bool> {
    let admins = memberships(member).filter(membership::Column::Role.eq(Role::Admin));
    Ok(membership.role == Role::Admin && admins.count(db).await? == 1)
}

pub(crate) async fn keep_an_admin(
    db: &impl ConnectionTrait,
    member: &Member,
    membership: &membership::Model,
) -> Result<()> {
    match is_last_admin(db, member, membership).await? {
        true => Err(Error::conflict("A team needs an admin. Make another member an admin first.")),
        false => Ok(()),
    }
}

async fn views(db: &impl ConnectionTrait, member: &Member, accounts: Vec<user::Model>) -> Result<Vec<TeamMember>> {
    let ids = Vec::from_iter(accounts.iter().map(|account| account.id));
    let signed_on = identity::Entity::find().filter(identity::Column::UserId.is_in(ids.clone())).all(db).await?;
    let signed_on: HashSet<UserId> = signed_on.into_iter().map(|row| row.user_id).collect();
    let with_code = authenticator::Entity::find().filter(authenticator::Column::UserId.is_in(ids.clone()));
    let with_code = with_code.filter(authenticator::Column::ConfirmedAt.is_not_null()).all(db).await?;
    let with_code: HashSet<UserId> = with_code.into_iter().map(|row| row.user_id).collect();
    let memberships = memberships(member).filter(membership::Column::UserId.is_in(ids)).all(db).await?;
    let memberships: HashMap<_, _> =
        memberships.into_iter().map(|membership| (membership.user_id, membership)).collect();
    let owner = agent::Column::OwnerId;
    let counts =
        member.rows::<agent::Entity>().select_only().column(owner).column_as(owner.count(), "agents").group_by(owner);
    let counts: HashMap<UserId, i64> = counts.into_tuple::<(UserId, i64)>().all(db).await?.into_iter().collect();
    let views = accounts.into_iter().filter_map(|user::Model { id, email, is_operator, .. }| {
        let membership = memberships.get(&id)?;
        let agent_count = counts.get(&id).copied().unwrap_or(0);
        Some(TeamMember {
            id,
            email,
            role: membership.role,
            is_operator,
            has_sign_on: signed_on.contains(&id),
            has_authenticator: with_code.contains(&id),
            agent_count,
            joined_at: membership.created_at,
        })
    });
    Ok(views.collect())
}

pub(crate) async fn is_in(db: &impl ConnectionTrait, team: TeamId, account: UserId) -> Result<bool> {
    Ok(membership::Entity::find_by_id((team, account)).one(db).await?.is_some())
}

/// Whether the account is the operator's, and can change things in no other team. It acts for the server from a team,
/// so it must stay in this one.
pub(crate) async fn is_operators_last_team(
    db: &impl ConnectionTrait,
    account: &user::Model,
    team: TeamId,
) -> Result<bool> {
    let others = above_viewer(account).filter(membership::Column::TeamId.ne(team));
    Ok(account.is_operator && others.one(db).await?.is_none())
}

pub(super) fn above_viewer(account: &user::Model) -> Select<membership::Entity> {
    let own = membership::Entity::find().filter(membership::Column::UserId.eq(account.id));
    own.filter(membership::Column::Role.ne(Role::Viewer)).order_by_asc(membership::Column::CreatedAt)
}
