//! The first account. Only someone who can read the server's output may create it, not whoever reaches the port first.

mod sample;

use rand::distr::{Alphanumeric, SampleString};
use sea_orm::{ConnectionTrait, EntityTrait, sea_query::Expr};
use tower_sessions::Session;
use types::{
    AgentId, TeamId, UserId,
    accounts::Setup,
    cabinet::{Address, EntryPage},
};

use crate::{
    Error, Result,
    base::text,
    catalog::Catalog,
    people::{accounts, accounts::HashedPassword, sessions},
    store::{
        change::{Actor, Change},
        rows::installation,
        secrets::SecretHash,
    },
};

/// A fresh one-time address, which replaces any earlier one. None once an account exists.
pub async fn open(app: &Catalog) -> Result<Option<String>> {
    if !is_pending(app).await? {
        return Ok(None);
    }
    let token = Alphanumeric.sample_string(&mut rand::rng(), 43);
    let hash = Expr::value(SecretHash::of(&token).to_vec());
    installation::Entity::update_many().col_expr(installation::Column::SetupHash, hash).exec(&app.db.write).await?;
    Ok(Some(format!("{}{}?token={token}", app.settings.public_url, Address::Entry(EntryPage::Setup))))
}

/// Whether no account exists yet.
pub async fn is_pending(app: &Catalog) -> Result<bool> {
    Ok(!accounts::any_exists(&app.db.read).await?)
}

/// Refuses any token but that of the latest address, and that one too once an account exists.
pub async fn check(app: &Catalog, token: &str) -> Result<()> {
    check_in(&app.db.read, token).await
}

async fn check_in(db: &impl ConnectionTrait, token: &str) -> Result<()> {
    if accounts::any_exists(db).await? {
        return Err(Error::forbidden("This server is already set up. Sign in instead."));
    }
    match installation::Entity::find().one(db).await?.and_then(|row| row.setup_hash) {
        Some(stored) if SecretHash::of(token.trim()).matches(&stored) => Ok(()),
        _ => Err(Error::forbidden("Open the set-up address that the server printed at its latest start.")),
    }
}

/// Creates the operator's account and team, and signs the session in. Returns the sample agent, if one was asked for.
pub async fn complete(app: &Catalog, session: &Session, typed: Setup) -> Result<Option<AgentId>> {
    check(app, &typed.token).await?;
    let email = accounts::checked_email(&typed.email)?;
    let team_name = text::name("team", &typed.team, text::NAME)?;
    let password = HashedPassword::new("password", &typed.password).await?;

    let (user, team) = (UserId::generate(), TeamId::generate());
    let change = Change::begin_as(&app.db, Actor::in_cabinet(team, user, &email)).await?;
    check_in(change.db(), &typed.token).await?;
    let account = accounts::insert(&change, user, &email, password).await?;
    let mut last_line = accounts::insert_first_team(&change, &account, team, team_name).await?;
    let mut agent = None;
    if typed.sample_agent {
        change.record(team, last_line).await?;
        let (id, line) = sample::add(&change, team, user).await?;
        (agent, last_line) = (Some(id), line);
    }
    change.commit(last_line).await?;
    sessions::begin(app, session, &account, team).await?;
    Ok(agent)
}
