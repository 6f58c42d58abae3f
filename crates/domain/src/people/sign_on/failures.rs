//! Each answer costs a call to the provider, whose own rate limit a stranger must not be able to use up.

use std::{net::IpAddr, sync::Arc, time::Instant};

use moka::sync::Cache;
use parking_lot::Mutex;

use crate::{
    Error, ErrorKind, Result,
    base::{
        ClientAddress,
        rate::{self, Bucket, Rate},
    },
};

const AT_ONCE: i64 = 30;
const SECONDS_FOR_ONE_MORE: i64 = 10;
const MOST_NETWORKS: u64 = 10_000;

/// Of each network, on this replica.
pub(super) struct Failures {
    by_network: Cache<IpAddr, Arc<Mutex<Bucket>>>,
    began: Instant,
}

impl Failures {
    pub fn new() -> Self {
        Self { by_network: Cache::new(MOST_NETWORKS), began: Instant::now() }
    }

    /// Only an `exchange` that fails counts, since a whole office can share one address.
    pub async fn within_limit<T>(&self, from: ClientAddress, exchange: impl Future<Output = Result<T>>) -> Result<T> {
        let (bucket, rate) =
            (self.by_network.get_with(from.network(), Arc::default), Rate::burst(AT_ONCE, SECONDS_FOR_ONE_MORE));
        bucket.lock().draw(rate, rate::nanos(self.began.elapsed())).map_err(|_| {
            Error::new(ErrorKind::Throttled, "Too many sign-ons from your network have failed. Try again in a minute.")
        })?;
        exchange.await.inspect(|_| bucket.lock().give_back(rate))
    }
}
