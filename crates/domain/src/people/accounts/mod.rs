//! Accounts: an email, a password or single sign-on, and a place in one or more teams.

pub(crate) mod allowances;
pub(crate) mod codes;
mod password;
pub(crate) mod throttle;

use std::collections::{HashMap, HashSet};

pub use password::HashedPassword;
use sea_orm::{
    ActiveModelTrait, ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter,
    QuerySelect, sea_query::Expr,
};
use types::{TeamId, Timestamp, UserId, audit::Via};

use crate::{
    Error, Result,
    base::text,
    people::teams,
    store::{
        change::{Actor, AuditEntry, Change},
        db::Db,
        rows::{familiar_network, installation, session, user},
    },
};

/// Creates an account from the command line, as the admin of a new team.
pub async fn create(db: &Db, email: &str, password: HashedPassword, team_name: &str) -> Result<(UserId, TeamId)> {
    let team = TeamId::generate();
    let change = Change::begin_as(db, Actor::without_account(team, Via::Cli)).await?;
    let account = insert(&change, UserId::generate(), email, password).await?;
    let entry = insert_first_team(&change, &account, team, text::name("team", team_name, text::NAME)?).await?;
    change.commit(entry).await?;
    Ok((account.id, team))
}

/// Returns the audit entry for the account's creation, which needs a team to be written in.
pub(crate) async fn insert_first_team(
    change: &Change,
    account: &user::Model,
    id: TeamId,
    name: String,
) -> Result<AuditEntry> {
    change.record(id, teams::insert(change, id, name, account.id).await?).await?;
    Ok(AuditEntry::new("account.created", account.id.0, &account.email))
}

/// Sets a password from the command line. Every team of the account sees that in its audit.
pub async fn reset_password(db: &Db, email: &str, password: HashedPassword) -> Result<()> {
    let account = named(&db.read, email).await?;
    let change = begin_change(db, &account, Via::Cli).await?;
    let account = set_password(change.db(), account, password).await?;
    commit_in_every_team(change, &account, "account.password_reset").await
}

/// A change to an account that is not signed in, by the command line or by its owner on the way in.
pub(crate) async fn begin_change(db: &Db, account: &user::Model, via: Via) -> Result<Change> {
    let team = teams::of_account(&db.read, account.id).await?.first().map_or(TeamId::NIL, |team| team.id);
    let actor = match via {
        Via::Cabinet => Actor::in_cabinet(team, account.id, &account.email),
        _ => Actor::without_account(team, via),
    };
    Change::begin_as(db, actor).await
}

/// How an account gets in concerns each of its teams.
pub(crate) async fn commit_in_every_team(change: Change, account: &user::Model, action: &'static str) -> Result<()> {
    let entry = || AuditEntry::new(action, account.id.0, &account.email);
    let teams = teams::of_account(change.db(), account.id).await?;
    for team in &teams {
        if team.id != change.team() {
            change.record(team.id, entry()).await?;
        }
    }
    match teams.iter().any(|team| team.id == change.team()) {
        true => change.commit(entry()).await,
        false => change.commit_without_audit().await,
    }
}

/// Also ends the account's sign-ins and forgets its networks: whoever had the old password may have made them.
pub(crate) async fn set_password(
    db: &impl ConnectionTrait,
    account: user::Model,
    password: HashedPassword,
) -> Result<user::Model> {
    let account = user::ActiveModel { password_hash: Set(password.0), ..account.into() }.update(db).await?;
    end_sessions(db, account.id).await?;
    familiar_network::Entity::delete_many().filter(familiar_network::Column::UserId.eq(account.id)).exec(db).await?;
    Ok(account)
}

pub(crate) async fn end_sessions(db: &impl ConnectionTrait, account: UserId) -> Result<()> {
    session::Entity::delete_many().filter(session::Column::UserId.eq(account)).exec(db).await?;
    Ok(())
}

/// The first account is the operator. Any account voids the set-up address.
pub(crate) async fn insert(change: &Change, id: UserId, email: &str, password: HashedPassword) -> Result<user::Model> {
    let email = checked_email(email)?;
    if find(change.db(), &email).await?.is_some() {
        return Err(Error { field: Some("email".into()), ..Error::conflict("This email already has an account.") });
    }
    let is_operator = !any_exists(change.db()).await?;
    let void = Expr::value(None::<Vec<u8>>);
    installation::Entity::update_many().col_expr(installation::Column::SetupHash, void).exec(change.db()).await?;
    let row = user::Model { id, email, password_hash: password.0, is_operator, created_at: Timestamp::now() };
    Ok(row.into_active_model().insert(change.db()).await?)
}

pub(crate) async fn any_exists(db: &impl ConnectionTrait) -> Result<bool> {
    Ok(user::Entity::find().one(db).await?.is_some())
}

pub(crate) async fn find(db: &impl ConnectionTrait, email: &str) -> Result<Option<user::Model>> {
    let Ok(email) = checked_email(email) else { return Ok(None) };
    Ok(user::Entity::find().filter(user::Column::Email.eq(email)).one(db).await?)
}

/// For the command line.
pub(crate) async fn named(db: &impl ConnectionTrait, email: &str) -> Result<user::Model> {
    find(db, email).await?.ok_or_else(|| Error::not_found("account"))
}

pub(crate) async fn read(db: &impl ConnectionTrait, id: UserId) -> Result<user::Model> {
    user::Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::not_found("account"))
}

pub(crate) async fn emails(
    db: &impl ConnectionTrait,
    accounts: impl Iterator<Item = UserId>,
) -> Result<HashMap<UserId, String>> {
    let rows = user::Entity::find().filter(user::Column::Id.is_in(accounts.collect::<HashSet<_>>()));
    let pairs = rows.select_only().columns([user::Column::Id, user::Column::Email]);
    Ok(pairs.into_tuple::<(UserId, String)>().all(db).await?.into_iter().collect())
}

/// In lower case. No mail is ever sent, so only the outline is checked.
pub(crate) fn checked_email(email: &str) -> Result<String> {
    let email = text::name("email", email, 254)?.to_lowercase();
    match email.rsplit_once('@') {
        Some((local, host)) if !local.is_empty() && !host.is_empty() && !email.contains(char::is_whitespace) => {
            Ok(email)
        }
        _ => Err(Error::invalid("email", "The email must look like name@example.com.")),
    }
}
