//! One card, kept between calls.

use std::{
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use futures::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use parking_lot::Mutex;

use super::fetch::{CardResponse, FetchError, Source};

/// A card that may not be kept is fetched for each use, up to this many at once and then at this pace.
const FETCHES_AT_ONCE: u32 = 50;
const FETCH_EVERY: Duration = Duration::from_millis(100);
/// Uses beyond those get a copy of up to this age, and do not wait for the next.
const OLDEST_IN_A_RUSH: Duration = Duration::from_secs(1);

type Flight = Shared<BoxFuture<'static, Result<Arc<CardResponse>, FetchError>>>;

/// Holds a card for as long as its publisher allows. However many ask, one fetch is under way at a time.
#[derive(Clone)]
pub struct CardCache {
    source: Arc<Source>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// Kept after it expires, for its validators and for where the card was found.
    held: Option<Arc<CardResponse>>,
    /// The publisher has since said that there is no card.
    is_withdrawn: bool,
    /// The next fetch reads the key set, however fresh the held keys are.
    wants_keys: bool,
    flight: Option<Flight>,
    /// When all of [`FETCHES_AT_ONCE`] are to be had again.
    rested_at: Option<Instant>,
}

impl State {
    /// Counts a use of a card that is not fresh, and says whether those come faster than it is fetched.
    fn is_in_a_rush(&mut self) -> bool {
        let now = Instant::now();
        let (rested_at, latest) = (self.rested_at.unwrap_or(now).max(now), now + FETCH_EVERY * FETCHES_AT_ONCE);
        self.rested_at = Some(latest.min(rested_at + FETCH_EVERY));
        rested_at + FETCH_EVERY > latest
    }
}

impl CardCache {
    pub fn new(source: Source) -> Self {
        Self { source: Arc::new(source), state: Arc::default() }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The card, fetched only if the held one may no longer be used.
    pub async fn get(&self) -> Result<Arc<CardResponse>, FetchError> {
        let now = SystemTime::now();
        let held = {
            let state = self.state.lock();
            state.held.clone().filter(|_| !state.is_withdrawn)
        };
        match held {
            Some(held) if now < held.freshness.fresh_until => Ok(held),
            Some(held) if now < held.freshness.usable_until => {
                drop(self.flight());
                Ok(held)
            }
            Some(held) if self.state.lock().is_in_a_rush() && (held.at..held.at + OLDEST_IN_A_RUSH).contains(&now) => {
                if now >= held.at + FETCH_EVERY {
                    drop(self.flight());
                }
                Ok(held)
            }
            held => self.flight().await.or_else(|error| {
                held.filter(|held| error.is_outage() && now < held.freshness.bridges_until).ok_or(error)
            }),
        }
    }

    /// The card and its keys as their publisher serves them now, however fresh the held ones are.
    pub async fn refetch(&self) -> Result<Arc<CardResponse>, FetchError> {
        let asked = SystemTime::now();
        self.state.lock().wants_keys = true;
        match self.flight().await? {
            // That fetch was already under way, and may have missed the change that the caller knows of.
            response if response.at < asked => self.flight().await,
            response => Ok(response),
        }
    }

    /// Runs `call` with the card. If it fails in a way that `blames_card`, there is one refetch and one retry.
    pub async fn with_card<T, E: From<FetchError>, Call: Future<Output = Result<T, E>>>(
        &self,
        call: impl Fn(Arc<CardResponse>) -> Call,
        blames_card: impl Fn(&E) -> bool,
    ) -> Result<T, E> {
        match call(self.get().await?).await {
            Err(error) if blames_card(&error) => {}
            outcome => return outcome,
        }
        call(self.refetch().await?).await
    }

    /// The fetch that is under way, or a new one. It runs to its end even if nobody waits for it.
    fn flight(&self) -> Flight {
        let mut state = self.state.lock();
        if let Some(flight) = &state.flight {
            return flight.clone();
        }
        let (cache, mut earlier) = (self.clone(), state.held.clone());
        if std::mem::take(&mut state.wants_keys) {
            earlier = earlier.map(|held| Arc::new(held.with_stale_keys()));
        }
        let fetch = async move {
            let outcome = cache.source.fetch(earlier.as_deref()).await.map(Arc::new);
            let mut state = cache.state.lock();
            match &outcome {
                Ok(response) => (state.held, state.is_withdrawn) = (Some(response.clone()), false),
                Err(error) => state.is_withdrawn |= !error.is_outage(),
            }
            state.flight = None;
            outcome
        };
        let flight = state.flight.insert(fetch.boxed().shared()).clone();
        drop(state);
        tokio::spawn(flight.clone());
        flight
    }
}
