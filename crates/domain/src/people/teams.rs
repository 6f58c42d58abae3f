//! Teams.

use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter,
    QueryOrder,
};
use types::{
    TeamId, Timestamp, UserId,
    audit::Via,
    team::{Me, Role, Team, TeamPatch},
};

use crate::{
    Error, Result,
    base::{edits::Edits, text},
    people::{Member, People},
    store::{
        change::{Actor, AuditEntry, Change},
        db::Db,
        rows::{membership, team},
    },
};

const LONGEST_RETENTION_DAYS: i64 = 36_500;
const REQUIRES_SIGN_ON: &str = "single sign-on required";

pub async fn me(app: &People, member: &Member) -> Result<Me> {
    let (id, email, role, is_operator) = (member.user(), member.email().into(), member.role(), member.is_operator());
    Ok(Me { id, email, role, is_operator, team: read(app, member).await? })
}

pub async fn read(app: &People, member: &Member) -> Result<Team> {
    find(&app.db.read, member.team()).await.map(view)
}

/// Every team of the member's account, for switching between them.
pub async fn joined(app: &People, member: &Member) -> Result<Vec<Team>> {
    Ok(of_account(&app.db.read, member.user()).await?.into_iter().map(view).collect())
}

/// A further team, with the member's account as its admin.
pub async fn create(app: &People, member: &Member, name: &str) -> Result<Team> {
    member.require_write()?;
    let id = TeamId::generate();
    let change = Change::begin_as(&app.db, Actor { team: id, ..member.actor() }).await?;
    let entry = insert(&change, id, text::name("name", name, text::NAME)?, member.user()).await?;
    change.commit(entry).await?;
    find(&app.db.read, id).await.map(view)
}

pub async fn update(app: &People, member: &Member, patch: TeamPatch) -> Result<Team> {
    member.require_admin()?;
    let change = member.begin_change(app).await?;
    let mut team = find(change.db(), member.team()).await?;
    let mut edits = Edits::default();
    edits.show("name", &mut team.name, text::new_name(patch.name)?);
    if let Some(wanted) = patch.retention_days {
        let days = wanted.map(|days| text::number("retention_days", days, 1..=LONGEST_RETENTION_DAYS)).transpose()?;
        let label = days.map_or("tasks are kept for ever".into(), |days| format!("days that tasks are kept: {days}"));
        edits.set(&label, &mut team.retention_days, Some(days));
    }
    if patch.requires_sign_on == Some(true) && !team.requires_sign_on {
        require_own_sign_on(app, change.db(), member).await?;
    }
    edits.show(REQUIRES_SIGN_ON, &mut team.requires_sign_on, patch.requires_sign_on);
    if let Some(detail) = edits.detail() {
        team.clone().into_active_model().reset_all().update(change.db()).await?;
        change.commit(AuditEntry::new("team.updated", team.id.0, &team.name).detail(detail)).await?;
    }
    Ok(view(team))
}

/// Shows that the provider works, and keeps the admin from shutting themselves out.
async fn require_own_sign_on(app: &People, db: &impl ConnectionTrait, member: &Member) -> Result<()> {
    if app.settings.sign_on.is_none() {
        return Err(Error::conflict(
            "This server has no single sign-on. Its operator sets that up with --oidc-issuer.",
        ));
    }
    match member.has_signed_on(db).await? {
        true => Ok(()),
        false => Err(Error::conflict("This would shut you out. Sign on yourself first, under Your account.")),
    }
}

/// For the command line, when nobody can sign on. Returns the team's name.
pub async fn allow_passwords(db: &Db, team: &str) -> Result<String> {
    let required = team::Entity::find().filter(team::Column::RequiresSignOn.eq(true)).all(&db.read).await?;
    let team = pick(required, Some(team))?.ok_or_else(|| Error::not_found("team that requires single sign-on"))?;
    let change = Change::begin_as(db, Actor::without_account(team.id, Via::Cli)).await?;
    let entry =
        AuditEntry::new("team.updated", team.id.0, &team.name).detail(format!("{REQUIRES_SIGN_ON}: true → false"));
    let team = team::ActiveModel { requires_sign_on: Set(false), ..team.into() }.update(change.db()).await?;
    change.commit(entry).await.map(|()| team.name)
}

/// One of the account's teams by its name or id, or else the first.
pub(super) async fn named(db: &impl ConnectionTrait, account: UserId, wanted: Option<&str>) -> Result<team::Model> {
    pick(of_account(db, account).await?, wanted)?.ok_or_else(|| Error::not_found("team with this account in it"))
}

fn pick(mut teams: Vec<team::Model>, wanted: Option<&str>) -> Result<Option<team::Model>> {
    if let Some(wanted) = wanted.map(|team| team.trim().to_lowercase()) {
        teams.retain(|team| team.name.to_lowercase() == wanted || team.id.to_string() == wanted);
        if teams.len() > 1 {
            let ids = teams.iter().map(|team| team.id.to_string()).collect::<Vec<_>>().join(", ");
            return Err(Error::conflict(format!("Several teams have that name. Give an id: {ids}.")));
        }
    }
    Ok(teams.into_iter().next())
}

/// In the order in which the account joined them.
pub(crate) async fn of_account(db: &impl ConnectionTrait, account: UserId) -> Result<Vec<team::Model>> {
    let memberships = membership::Entity::find().filter(membership::Column::UserId.eq(account));
    let memberships = memberships.order_by_asc(membership::Column::CreatedAt).order_by_asc(membership::Column::TeamId);
    let mut teams = Vec::new();
    for membership in memberships.all(db).await? {
        teams.push(find(db, membership.team_id).await?);
    }
    Ok(teams)
}

/// Makes a team whose only member is its admin, and returns the entry for its audit.
pub(crate) async fn insert(change: &Change, id: TeamId, name: String, admin: UserId) -> Result<AuditEntry> {
    let row = team::Model { id, name, retention_days: None, requires_sign_on: false, created_at: Timestamp::now() };
    let team = row.into_active_model().insert(change.db()).await?;
    join(change, id, admin, Role::Admin).await?;
    Ok(AuditEntry::new("team.created", id.0, &team.name))
}

pub(super) async fn join(change: &Change, team_id: TeamId, user_id: UserId, role: Role) -> Result<()> {
    let row = membership::Model { team_id, user_id, role, created_at: Timestamp::now() };
    membership::Entity::insert(row.into_active_model()).exec_without_returning(change.db()).await?;
    Ok(())
}

pub(super) async fn find(db: &impl ConnectionTrait, id: TeamId) -> Result<team::Model> {
    team::Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::not_found("team"))
}

fn view(team::Model { id, name, retention_days, requires_sign_on, created_at }: team::Model) -> Team {
    Team { id, name, retention_days, requires_sign_on, created_at }
}
