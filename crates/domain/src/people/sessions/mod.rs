//! Sign-ins to the cabinet. A session says which account is signed in; each request names the team that it acts in.

mod challenge;
mod store;

pub(super) use challenge::CodeChallenge;
pub use challenge::Progress;
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, sea_query::Expr};
use serde::{Deserialize, Serialize};
pub use store::SessionRows;
use tower_sessions::{Session, session_store};
use types::{
    TeamId, Timestamp, UserId,
    accounts::{Credentials, PasswordChange},
};

use crate::{
    Error, ErrorKind, Result,
    base::ClientAddress,
    people::{
        Member, People, accounts,
        accounts::{HashedPassword, throttle},
        member::Proof,
        teams,
    },
    store::{
        change::AuditEntry,
        rows::{familiar_network, invitation, session, user},
    },
};

const SIGNED_IN: &str = "signed_in";
/// When the provider of single sign-on vouched for this sign-in, if it did.
const SIGNED_ON_AT: &str = "signed_on_at";

#[derive(Serialize, Deserialize)]
struct SignedIn {
    user: UserId,
    /// The team that the cabinet's start leads to. It grants nothing.
    team: TeamId,
}

pub fn store(app: &People) -> SessionRows {
    SessionRows(app.db.clone())
}

/// The signed-in account as a member of `team`. None if the session is not signed in, or no longer is.
///
/// A team that the account is not in is not found, like one that does not exist. One that requires single sign-on
/// is forbidden to a sign-in without it, and nothing else is forbidden here.
pub async fn member_in(app: &People, session: &Session, team: TeamId) -> Result<Option<Member>> {
    let Some(SignedIn { user, .. }) = session.get(SIGNED_IN).await.map_err(store_failed)? else { return Ok(None) };
    let member = Member::of(&app.db.read, user, team, proof(session).await?).await?;
    member.ok_or_else(|| Error::not_found("team"))?.admitted(&app.db.read).await.map(Some)
}

/// The signed-in account in the team that the cabinet's start leads to. Only for requests that name no team: it does
/// not ask whether that team requires single sign-on.
pub async fn start_member(app: &People, session: &Session) -> Result<Option<Member>> {
    let Some(SignedIn { user, team }) = session.get(SIGNED_IN).await.map_err(store_failed)? else { return Ok(None) };
    Member::of(&app.db.read, user, team, proof(session).await?).await
}

pub async fn sign_in(app: &People, session: &Session, from: ClientAddress, typed: &Credentials) -> Result<Progress> {
    app.disk.free_reserve_if_full();
    let account = throttle::verify(app, from, typed).await?.ok_or_else(wrong_credentials)?;
    let team = start_team(app, account.id, false).await?;
    if let Some(cookie) = CodeChallenge::if_needed(app, &account, None).await? {
        return Ok(Progress::NeedsCode { cookie });
    }
    begin(app, session, &account, team).await.map(|()| Progress::SignedIn)
}

/// The first of the account's teams that lets this sign-in in, or else the first of all.
pub(super) async fn start_team(app: &People, account: UserId, is_signed_on: bool) -> Result<TeamId> {
    let teams = teams::of_account(&app.db.read, account).await?;
    let first = teams.iter().find(|team| is_signed_on || !team.requires_sign_on).or(teams.first());
    let in_no_team = || Error::forbidden("This account is in no team. Ask a team's admin for an invitation link.");
    first.map(|team| team.id).ok_or_else(in_no_team)
}

/// After a password, and its code if it has one.
pub(crate) async fn begin(app: &People, session: &Session, account: &user::Model, team: TeamId) -> Result<()> {
    begin_with(app, session, account, team, None).await
}

pub(super) async fn begin_signed_on(
    app: &People,
    session: &Session,
    account: &user::Model,
    team: TeamId,
) -> Result<()> {
    begin_with(app, session, account, team, Some(Timestamp::now())).await
}

/// Lets the member's own sign-in go on after all of the account's were ended.
pub(super) async fn renew(app: &People, session: &Session, member: &Member, account: &user::Model) -> Result<()> {
    begin_with(app, session, account, member.team(), signed_on_at(session).await?).await
}

/// Signs the session in under a new id, so that an id planted in the browser beforehand is worth nothing.
async fn begin_with(
    app: &People,
    session: &Session,
    account: &user::Model,
    team: TeamId,
    signed_on_at: Option<Timestamp>,
) -> Result<()> {
    session.cycle_id().await.map_err(store_failed)?;
    session.insert(SIGNED_ON_AT, signed_on_at).await.map_err(store_failed)?;
    save(session, account.id, team).await?;
    // The password may have been changed, and all sessions ended, while the old one was being checked.
    let now = user::Entity::find_by_id(account.id).one(&app.db.read).await?;
    if now.is_none_or(|now| now.password_hash != account.password_hash) {
        sign_out(session).await?;
        return Err(wrong_credentials());
    }
    Ok(())
}

/// Makes the cabinet's start lead to `team`.
pub(crate) async fn switch_team(app: &People, session: &Session, member: &Member, team: TeamId) -> Result<()> {
    let there = Member::of(&app.db.read, member.user(), team, proof(session).await?).await?;
    save(session, there.ok_or_else(|| Error::not_found("team"))?.user(), team).await
}

async fn save(session: &Session, user: UserId, team: TeamId) -> Result<()> {
    session.insert(SIGNED_IN, SignedIn { user, team }).await.map_err(store_failed)?;
    session.save().await.map_err(store_failed)
}

pub async fn sign_out(session: &Session) -> Result<()> {
    session.flush().await.map_err(store_failed)
}

/// Ends every sign-in of the account, in every team, this one too. Tokens stay.
pub async fn sign_out_everywhere(app: &People, session: &Session, member: &Member) -> Result<()> {
    let change = member.begin_own_change(app).await?;
    accounts::end_sessions(change.db(), member.user()).await?;
    change.commit(AuditEntry::new("account.signed_out_everywhere", member.user().0, member.email())).await?;
    sign_out(session).await
}

/// Ends the account's other sign-ins.
pub async fn change_password(
    app: &People,
    session: &Session,
    member: &Member,
    from: ClientAddress,
    typed: PasswordChange,
) -> Result<()> {
    let account = throttle::confirm(app, from, member, "current_password", typed.current_password).await?;
    let password = HashedPassword::new("new_password", &typed.new_password).await?;
    let change = member.begin_own_change(app).await?;
    let account = accounts::set_password(change.db(), account, password).await?;
    change.commit(AuditEntry::new("account.password_changed", account.id.0, &account.email)).await?;
    throttle::remember(app, account.id, from).await?;
    renew(app, session, member, &account).await
}

/// Points the account's sign-ins at another of its teams, because a session is deleted with the membership that it
/// points at. Call it just before that of `team` is deleted. If the account has no other team, its sign-ins do end.
pub(crate) async fn move_off_team(db: &impl ConnectionTrait, account: UserId, team: TeamId) -> Result<()> {
    if let Some(other) = teams::of_account(db, account).await?.iter().find(|other| other.id != team) {
        let sessions = session::Entity::update_many().filter(session::Column::UserId.eq(account));
        let sessions = sessions.filter(session::Column::TeamId.eq(team));
        sessions.col_expr(session::Column::TeamId, Expr::value(other.id)).exec(db).await?;
    }
    Ok(())
}

/// Removes the sign-ins, familiar networks and invitations that have run out, and the allowances that are full again.
pub(crate) async fn sweep(app: People) -> Result<()> {
    let (db, now) = (&app.db.write, Timestamp::now());
    session::Entity::delete_many().filter(session::Column::ExpiresAt.lte(now)).exec(db).await?;
    familiar_network::Entity::delete_many().filter(familiar_network::Column::ExpiresAt.lte(now)).exec(db).await?;
    invitation::Entity::delete_many().filter(invitation::Column::ExpiresAt.lte(now)).exec(db).await?;
    accounts::allowances::sweep(&app).await
}

async fn proof(session: &Session) -> Result<Proof> {
    let signed_on_at = signed_on_at(session).await?;
    Ok(Proof::SignIn { id_hash: session.id().as_ref().map(store::hash).unwrap_or_default(), signed_on_at })
}

async fn signed_on_at(session: &Session) -> Result<Option<Timestamp>> {
    Ok(session.get::<Option<Timestamp>>(SIGNED_ON_AT).await.map_err(store_failed)?.flatten())
}

fn wrong_credentials() -> Error {
    Error::new(ErrorKind::Unauthenticated, "The email or the password is wrong.")
}

fn store_failed(cause: tower_sessions::session::Error) -> Error {
    match cause {
        tower_sessions::session::Error::Store(session_store::Error::Backend(_)) => Error::unavailable(),
        other => Error::internal(other),
    }
}
