//! Links that let one person join a team, once, for a limited time.

use std::time::Duration;

use sea_orm::{
    ActiveEnum, ActiveModelTrait, ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter,
    sea_query::Expr,
};
use tower_sessions::Session;
use types::{
    InvitationId, Page, PageQuery, TeamId, Timestamp, UserId,
    accounts::Credentials,
    cabinet::{Address, EntryPage},
    team::{Invitation, InvitationPreview, IssuedInvitation, NewInvitation, Role},
};

use super::teams;
use crate::{
    Error, ErrorKind, Result,
    base::{ClientAddress, paging, text},
    people::{
        Member, People, accounts,
        accounts::{HashedPassword, throttle},
        members, sessions,
        sessions::{CodeChallenge, Progress},
    },
    store::{
        change::{Actor, AuditEntry, Change},
        rows::{invitation, invitation::Column, team, user},
        secrets::{Credential, Issued},
    },
};

const PREFIX: &str = "dpi";
const DEFAULT_SECONDS: i64 = 7 * 86_400;
const LONGEST_SECONDS: i64 = 30 * 86_400;

pub async fn issue(app: &People, member: &Member, new: NewInvitation) -> Result<IssuedInvitation> {
    member.require_admin()?;
    let change = member.begin_change(app).await?;
    let seconds = new.expires_in_seconds.unwrap_or(DEFAULT_SECONDS);
    let lifetime =
        Duration::from_secs(text::number("expires_in_seconds", seconds, 1..=LONGEST_SECONDS)?.unsigned_abs());
    let email = new.email.as_deref().filter(|email| !email.trim().is_empty());
    let issued = Issued::generate(PREFIX);
    let url = format!("{}{}?token={}", app.settings.public_url, Address::Entry(EntryPage::Join), issued.reveal());
    let now = Timestamp::now();
    let row = invitation::Model {
        id: InvitationId::generate(),
        team_id: member.team(),
        invited_by: member.user(),
        public_half: issued.public_half,
        secret_hash: issued.secret_hash,
        role: new.role.unwrap_or(Role::Member),
        email: email.map(accounts::checked_email).transpose()?,
        created_at: now,
        expires_at: now + lifetime,
    };
    let row = row.into_active_model().insert(change.db()).await?;
    change.commit(audit_entry("invitation.issued", &row)).await?;
    Ok(IssuedInvitation { invitation: view(row, Some(member.email())), url })
}

/// The invitations that can still be used.
pub async fn list(app: &People, member: &Member, page: &PageQuery) -> Result<Page<Invitation>> {
    member.require_admin()?;
    let rows = member.rows::<invitation::Entity>().filter(is_live()).filter(paging::matching(page, &[Column::Email])?);
    let rows = paging::newest_first(&app.db.read, rows, Column::Id, page).await?;
    let emails = accounts::emails(&app.db.read, rows.items.iter().map(|row| row.invited_by)).await?;
    Ok(rows.map(|row| {
        let invited_by = emails.get(&row.invited_by);
        view(row, invited_by.map(String::as_str))
    }))
}

pub async fn revoke(app: &People, member: &Member, id: InvitationId) -> Result<()> {
    member.require_admin()?;
    let change = member.begin_change(app).await?;
    let row = member.find(change.db(), id).await?;
    invitation::Entity::delete_by_id(id).exec(change.db()).await?;
    change.commit(audit_entry("invitation.revoked", &row)).await
}

pub async fn preview(app: &People, token: &str) -> Result<InvitationPreview> {
    let db = &app.db.read;
    let row = presented(db, token).await?;
    let invited_by = accounts::emails(db, [row.invited_by].into_iter()).await?.into_values().next();
    let team::Model { name: team_name, requires_sign_on, .. } = teams::find(db, row.team_id).await?;
    Ok(InvitationPreview { team_name, requires_sign_on, invitation: view(row, invited_by.as_deref()) })
}

/// Joins with the account that has this email and password, or else with a new one, and signs the session in. An
/// account with an authenticator joins when it has given its code.
pub async fn accept(
    app: &People,
    session: &Session,
    from: ClientAddress,
    token: &str,
    typed: &Credentials,
) -> Result<Progress> {
    let row = presented(&app.db.read, token).await?;
    let email = accounts::checked_email(&typed.email)?;
    require_invitee(&row, &email)?;
    let (account, team) = if accounts::find(&app.db.read, &email).await?.is_some() {
        let wrong = || Error::invalid("password", "This email has an account, and that is not its password.");
        let account = throttle::verify(app, from, typed).await?.ok_or_else(wrong)?;
        if let Some(cookie) = CodeChallenge::if_needed(app, &account, Some(token)).await? {
            return Ok(Progress::NeedsCode { cookie });
        }
        let team = join(app, token, &account).await?;
        (account, team)
    } else if teams::find(&app.db.read, row.team_id).await?.requires_sign_on {
        return Err(Error::invalid(
            "email",
            "This email has no account, and this team makes new ones by single sign-on.",
        ));
    } else {
        let (id, password) = (UserId::generate(), HashedPassword::new("password", &typed.password).await?);
        let change = begin_joining(app, token, id, &email).await?;
        (accounts::insert(&change, id, &email, password).await?, redeem(change, token, id, &email).await?)
    };
    sessions::begin(app, session, &account, team).await.map(|()| Progress::SignedIn)
}

/// Joins with an account whose owner has just proved who they are.
pub(super) async fn join(app: &People, token: &str, account: &user::Model) -> Result<TeamId> {
    redeem(begin_joining(app, token, account.id, &account.email).await?, token, account.id, &account.email).await
}

/// The change for [`redeem`], in which the account can be created first.
pub(super) async fn begin_joining(app: &People, token: &str, account: UserId, email: &str) -> Result<Change> {
    let row = presented(&app.db.read, token).await?;
    require_invitee(&row, email)?;
    Change::begin_as(&app.db, Actor::in_cabinet(row.team_id, account, email)).await
}

/// Joins with the account that is signed in, and switches the session to the new team.
pub async fn accept_as(app: &People, session: &Session, member: &Member, token: &str) -> Result<()> {
    let change = begin_joining(app, token, member.user(), member.email()).await?;
    let team = redeem(change, token, member.user(), member.email()).await?;
    sessions::switch_team(app, session, member, team).await
}

/// Looks the invitation up again inside the change, so that of two people who race for it only one joins.
pub(super) async fn redeem(change: Change, token: &str, account: UserId, email: &str) -> Result<TeamId> {
    let row = open_to(change.db(), token, account).await?;
    invitation::Entity::delete_by_id(row.id).exec(change.db()).await?;
    teams::join(&change, row.team_id, account, row.role).await?;
    change
        .commit(AuditEntry::new("member.joined", account.0, email).detail(format!("as {}", row.role.to_value())))
        .await?;
    Ok(row.team_id)
}

/// The invitation, unless the account is in its team already.
pub(super) async fn open_to(db: &impl ConnectionTrait, token: &str, account: UserId) -> Result<invitation::Model> {
    let row = presented(db, token).await?;
    if members::is_in(db, row.team_id, account).await? {
        return Err(Error::conflict("You are already in this team. The invitation stays good for someone else."));
    }
    Ok(row)
}

fn is_live() -> Expr {
    Column::ExpiresAt.gt(Timestamp::now())
}

pub(super) async fn presented(db: &impl ConnectionTrait, token: &str) -> Result<invitation::Model> {
    let refusal =
        || Error::new(ErrorKind::NotFound, "This invitation is used, expired or revoked. Ask an admin for a new one.");
    let credential = Credential::parse(PREFIX, token.trim()).ok_or_else(refusal)?;
    let found = invitation::Entity::find()
        .filter(is_live())
        .filter(Column::PublicHalf.eq(credential.public_half))
        .one(db)
        .await?;
    found.filter(|row| credential.secret_hash.matches(&row.secret_hash)).ok_or_else(refusal)
}

fn require_invitee(row: &invitation::Model, email: &str) -> Result<()> {
    match &row.email {
        Some(invitee) if invitee != email => Err(Error::invalid("email", format!("This invitation is for {invitee}."))),
        _ => Ok(()),
    }
}

fn audit_entry(action: &'static str, row: &invitation::Model) -> AuditEntry {
    let invitee = row.email.as_deref().unwrap_or("anyone with the link");
    AuditEntry::new(action, row.id.0, invitee).detail(format!("as {}, until {}", row.role.to_value(), row.expires_at))
}

fn view(row: invitation::Model, invited_by: Option<&str>) -> Invitation {
    let invitation::Model { id, role, email, created_at, expires_at, .. } = row;
    Invitation { id, role, email, invited_by: invited_by.unwrap_or_default().into(), created_at, expires_at }
}
