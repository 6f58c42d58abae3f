//! Checks a password, and slows down whoever is guessing.
//!
//! A wrong guess draws on three allowances: that of its network for this account, that of its network, and that of the
//! account. The first is the smallest and refills most slowly, so one network cannot empty the account's. Many
//! networks together can, so the last two do not bind a network from which the account has signed in before.

use std::{
    net::IpAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use moka::{policy::EvictionPolicy, sync::Cache};
use parking_lot::Mutex;
use sea_orm::{EntityTrait, IntoActiveModel, sea_query::OnConflict};
use sha2::{Digest, Sha256};
use types::{Timestamp, accounts::Credentials};

use super::password;
use crate::{
    Error, ErrorKind, Result,
    base::{
        ClientAddress,
        rate::{self, Bucket, Rate},
    },
    people::People,
    store::rows::{familiar_network, user},
};

const FAMILIAR_FOR: Duration = Duration::from_secs(90 * 86_400);
const MOST_COUNTED: u64 = 100_000;

type AccountKey = [u8; 32];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Allowance {
    NetworkAtAccount(IpAddr, AccountKey),
    Network(IpAddr),
    Account(AccountKey),
}

impl Allowance {
    fn rate(self) -> Rate {
        match self {
            Self::NetworkAtAccount(..) => Rate::burst(10, 60),
            Self::Network(_) => Rate::burst(50, 6),
            Self::Account(_) => Rate::burst(50, 20),
        }
    }
}

/// Each replica counts for itself.
#[derive(Clone)]
pub(crate) struct SignInThrottle {
    buckets: Cache<Allowance, Arc<Mutex<Bucket>>>,
    /// The buckets' times count from here.
    started: Instant,
}

impl Default for SignInThrottle {
    fn default() -> Self {
        let cache = Cache::builder().max_capacity(MOST_COUNTED).eviction_policy(EvictionPolicy::lru());
        Self { buckets: cache.time_to_idle(Duration::from_secs(3600)).build(), started: Instant::now() }
    }
}

impl SignInThrottle {
    /// Takes one guess from each allowance, or from none and says how long to wait.
    fn draw(&self, allowances: &[Allowance], now: Instant) -> Result<(), Duration> {
        let now = rate::nanos(now - self.started);
        for (drawn, allowance) in allowances.iter().enumerate() {
            let outcome = self.buckets.get_with(*allowance, Arc::default).lock().draw(allowance.rate(), now);
            outcome.inspect_err(|_| self.give_back(&allowances[..drawn]))?;
        }
        Ok(())
    }

    fn give_back(&self, allowances: &[Allowance]) {
        for allowance in allowances {
            if let Some(bucket) = self.buckets.get(allowance) {
                bucket.lock().give_back(allowance.rate());
            }
        }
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
    let key = Sha256::new().chain_update(email).chain_update(hash.unwrap_or_default()).finalize().into();
    let all = [Allowance::Network(network), Allowance::Account(key), Allowance::NetworkAtAccount(network, key)];
    let allowances = if familiar { &all[2..] } else { &all[..] };
    // Drawn before the check, or guesses sent together would all get through.
    app.throttle.draw(allowances, Instant::now()).map_err(|wait| {
        let message = format!("Too many wrong passwords. Try again in {} seconds.", wait.as_secs().max(1) + 1);
        Error::new(ErrorKind::Throttled, message)
    })?;
    if !password::verify(&typed.password, hash).await? {
        tracing::info!(client = %from.0, "refused a password");
        return Ok(None);
    }
    app.throttle.give_back(allowances);
    remember(app, id, from).await?;
    Ok(account)
}

pub(crate) async fn remember(app: &People, user_id: types::UserId, from: ClientAddress) -> Result<()> {
    use familiar_network::{Column, Entity, Model};
    let row = Model { user_id, network: from.network().to_string(), expires_at: Timestamp::now() + FAMILIAR_FOR };
    let renew = OnConflict::columns([Column::UserId, Column::Network]).update_column(Column::ExpiresAt).to_owned();
    Entity::insert(row.into_active_model()).on_conflict(renew).exec_without_returning(&app.db.write).await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_allowance_refills_and_a_refused_guess_costs_nothing() {
        let (throttle, start) = (SignInThrottle::default(), Instant::now());
        let (account, network) = (Allowance::Account([1; 32]), IpAddr::from([192, 0, 2, 1]));
        let both = [account, Allowance::NetworkAtAccount(network, [1; 32])];
        assert_eq!((0..1000).filter(|_| throttle.draw(&both, start).is_ok()).count(), 10);
        assert_eq!(throttle.draw(&both, start), Err(Duration::from_secs(60)));
        assert_eq!((0..1000).filter(|_| throttle.draw(&[account], start).is_ok()).count(), 40);
        assert_eq!(throttle.draw(&both, start + Duration::from_secs(60)), Ok(()));
    }
}
