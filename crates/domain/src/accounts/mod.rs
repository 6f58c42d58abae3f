//! Accounts: an email, a password, and a place in one or more teams.

pub mod password;

use std::collections::{HashMap, HashSet};

pub use password::HashedPassword;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter, QuerySelect,
    sea_query::Expr,
};
use types::{TeamId, Timestamp, UserId, audit::Via};

use crate::{
    Error, Result,
    change::{Actor, Change, Line},
    db::Db,
    rows::{installation, user},
    teams, text,
};

/// Creates an account from the command line, as the admin of a new team.
pub async fn create(db: &Db, email: &str, password: HashedPassword, team_name: &str) -> Result<(UserId, TeamId)> {
    let team = TeamId::generate();
    let change = Change::begin_as(db, Actor::without_account(team, Via::Cli)).await?;
    let account = insert(&change, UserId::generate(), email, password).await?;
    let founded = teams::found(&change, team, text::name("team", team_name, text::NAME)?, account.id).await?;
    change.record(team, founded).await?;
    change.commit(Line::new("account.created", account.id.0, &account.email)).await?;
    Ok((account.id, team))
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
