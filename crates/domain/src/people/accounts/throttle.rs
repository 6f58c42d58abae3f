//! Checks a password, and slows down whoever is guessing.
//!
//! A wrong guess draws on three allowances: that of its network for this account, that of its network, and that of the
//! account. The first is the smallest and refills most slowly, so one network cannot empty the account's. Many
//! networks together can, so the last two do not bind a network from which the account has signed in before.

use std::{sync::Arc, time::Duration};

use sea_orm::{EntityTrait, IntoActiveModel, sea_query::OnConflict};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;
use types::{Timestamp, accounts::Credentials};

use super::{
    allowances::{self, Allowance},
    password,
};
use crate::{
    Error, Result,
    base::ClientAddress,
    people::{Member, People},
    store::rows::{familiar_network, user},
};

const FAMILIAR_FOR: Duration = Duration::from_secs(90 * 86_400);

/// Lets few guesses at a time be drawn and checked, so that strangers cannot crowd out other writes.
#[derive(Clone)]
pub(crate) struct SignInThrottle(Arc<Semaphore>);

impl Default for SignInThrottle {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(2)))
    }
}

/// The account that the credentials belong to. An unknown email costs the same work and draws the same allowances.
pub(crate) async fn verify(app: &People, from: ClientAddress, typed: &Credentials) -> Result<Option<user::Model>> {
    let network = from.network();
    let account = super::find(&app.db.read, &typed.email).await?;
    let hash = account.as_ref().map(|account| account.password_hash.as_str());
    let id = account.as_ref().map_or(types::UserId::NIL, |account| account.id);
    let familiar = familiar_network::Entity::find_by_id((id, network.to_string())).one(&app.db.read).await?.is_some();

    // The hash is part of the key, so that a reset password starts with full allowances.
    let email = super::checked_email(&typed.email).unwrap_or_default();
    let key = Sha256::new().chain_update(email).chain_update(hash.unwrap_or_default()).finalize();
    let all = Allowance::all(app, network, &key);
    let drawn = if familiar { &all[2..] } else { &all[..] };
    allowances::check(app, drawn).await?;
    let _slot = password::wait_for_slot(&app.throttle.0).await?;
    // Drawn before the password is checked, or guesses sent together would all get through.
    allowances::draw(app, drawn).await?;
    if !password::verify(&typed.password, hash).await? {
        tracing::info!(client = %from.0, "refused a password");
        return Ok(None);
    }
    allowances::give_back(app, drawn).await?;
    remember(app, id, from).await?;
    Ok(account)
}

/// The member's account, if this is its password. `field` is where it was typed.
pub(crate) async fn confirm(
    app: &People,
    from: ClientAddress,
    member: &Member,
    field: &str,
    password: String,
) -> Result<user::Model> {
    let typed = Credentials { email: member.email().into(), password };
    verify(app, from, &typed).await?.ok_or_else(|| Error::invalid(field, "This is not your current password."))
}

pub(crate) async fn remember(app: &People, user_id: types::UserId, from: ClientAddress) -> Result<()> {
    use familiar_network::{Column, Entity, Model};
    let row = Model { user_id, network: from.network().to_string(), expires_at: Timestamp::now() + FAMILIAR_FOR };
    let renew = OnConflict::columns([Column::UserId, Column::Network]).update_column(Column::ExpiresAt).to_owned();
    Entity::insert(row.into_active_model()).on_conflict(renew).exec_without_returning(&app.db.write).await?;
    Ok(())
}
