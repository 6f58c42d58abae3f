//! One reading of a card and of the keys that go with it.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use a2a::wire::VERSION_HEADER;
use http::{
    HeaderMap, StatusCode,
    header::{ACCEPT, LOCATION, WWW_AUTHENTICATE},
};
use outbound::{Policy, TransferError, body_within};
use reqwest::Response;
use url::Url;

use super::freshness::Freshness;
use crate::{
    call::{
        KeyPlacement,
        credential::{Credential, TokenError},
    },
    card::{Card, MAX_CARD_BYTES, NotACard},
    trust::{FetchedCard, origin_of},
    verification::{MAX_KEYS, NoKeys, PublicKey, verify},
};

pub const FETCH_TIMEOUT: Duration = Duration::from_secs(10);
pub const MAX_REDIRECTS: usize = 5;

/// The newer first.
const WELL_KNOWN_PATHS: [&str; 2] = ["/.well-known/agent-card.json", "/.well-known/agent.json"];
const KEY_SET_PATH: &str = "/.well-known/jwks.json";
const MAX_KEY_SETS: usize = 4;
/// A publisher can withdraw a key without changing the card, so its key set is read again after this long.
const KEYS_TRUSTED_FOR: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FetchError {
    #[error(transparent)]
    Transfer(#[from] TransferError),
    #[error("no card was found at the address, nor at /.well-known/agent-card.json or agent.json beneath it")]
    NotFound,
    #[error("the card needs a key, or another one (HTTP {0})")]
    Denied(StatusCode),
    #[error("the server answered HTTP {0}")]
    Status(StatusCode),
    #[error("the address redirects more than {MAX_REDIRECTS} times, to nowhere, or from https to http")]
    Redirects,
    #[error(transparent)]
    NotACard(#[from] NotACard),
    #[error(transparent)]
    NoKeys(#[from] NoKeys),
    #[error(transparent)]
    Token(#[from] TokenError),
}

impl FetchError {
    /// Whether the host is in trouble, as opposed to saying that there is no card.
    pub fn is_outage(&self) -> bool {
        match self {
            Self::Transfer(error) => matches!(error, TransferError::TimedOut | TransferError::Connection(_)),
            Self::Status(status) => status.is_server_error() || matches!(status.as_u16(), 408 | 429),
            Self::Token(error) => error.is_outage(),
            _ => false,
        }
    }

    /// Of several misses, the most telling one is reported.
    fn interest(&self) -> u8 {
        match self {
            Self::NotFound | Self::NotACard(NotACard::NotJson(_)) => 0,
            Self::NotACard(_) => 1,
            _ => 2,
        }
    }
}

/// Where a card is to be had.
#[derive(Clone)]
pub struct Source {
    /// The card's own address, or one that has a card beneath it.
    pub address: Url,
    /// Shown only to the origin of `address`, and only once that has refused a reader without it.
    pub key: Option<Credential>,
    /// Where the signer's keys are. Otherwise they are looked for on the card's own origin.
    pub key_set: Option<Url>,
    pub policy: Policy,
}

/// Where the card turned out to be.
#[derive(Clone, PartialEq)]
struct Location {
    url: Url,
    key: Option<KeyPlacement>,
}

#[derive(Clone)]
pub struct CardResponse {
    /// The same allocation for as long as the card and its keys stay the same.
    pub fetched: Arc<FetchedCard>,
    /// When the request began.
    pub at: SystemTime,
    location: Location,
    /// When the key set was read. None if it is to be read again, as when a signer's key was not found.
    keys_read_at: Option<SystemTime>,
    pub(super) freshness: Freshness,
}

impl CardResponse {
    /// The same, except that a fetch which starts from it reads the key set again.
    pub(super) fn with_stale_keys(&self) -> Self {
        Self { keys_read_at: None, ..self.clone() }
    }

    fn has_fresh_keys(&self, now: SystemTime) -> bool {
        self.keys_read_at.is_some_and(|read_at| now < read_at + KEYS_TRUSTED_FOR)
    }
}

/// As in [`FetchedCard`].
#[derive(Default)]
struct FoundKeys {
    keys: Vec<PublicKey>,
    key_set: Option<Vec<PublicKey>>,
}

impl Source {
    /// Tries the address as given, then the well-known paths beneath it.
    ///
    /// With an `earlier` reading it goes straight to where that found the card, and asks only for a change.
    pub async fn fetch(&self, earlier: Option<&CardResponse>) -> Result<CardResponse, FetchError> {
        let remembered = earlier.map(|earlier| earlier.location.clone());
        let others = self.candidates().filter(|url| remembered.as_ref().is_none_or(|known| known.url != *url));
        let locations: Vec<_> =
            remembered.iter().cloned().chain(others.map(|url| Location { url, key: None })).collect();

        let mut miss = FetchError::NotFound;
        for location in locations {
            let earlier = earlier.filter(|earlier| earlier.location == location);
            match self.fetch_at(location, earlier).await {
                Ok(response) => return Ok(response),
                Err(error @ (FetchError::Transfer(_) | FetchError::Token(_))) => return Err(error),
                Err(error) if error.is_outage() && earlier.is_some() => return Err(error),
                Err(error) if error.interest() > miss.interest() || self.names_a_card() => miss = error,
                Err(_) => {}
            }
        }
        Err(miss)
    }

    /// Reads a JWK set.
    pub async fn fetch_keys(policy: &Policy, url: &Url) -> Result<Vec<PublicKey>, FetchError> {
        let response = get(policy, url, &HeaderMap::new(), None).await?;
        if !response.status().is_success() {
            return Err(FetchError::Status(response.status()));
        }
        Ok(PublicKey::parse_set(&body_within(response, MAX_CARD_BYTES).await?)?)
    }

    fn names_a_card(&self) -> bool {
        WELL_KNOWN_PATHS.iter().any(|path| self.address.path().ends_with(path))
    }

    /// Never the origin's own card: on a host with many agents, that is somebody else.
    fn candidates(&self) -> impl Iterator<Item = Url> {
        let beneath = WELL_KNOWN_PATHS.iter().filter(|_| !self.names_a_card()).map(|path| {
            let mut url = self.address.clone();
            url.set_path(&format!("{}{path}", self.address.path().trim_end_matches('/')));
            url
        });
        std::iter::once(self.address.clone()).chain(beneath)
    }

    async fn fetch_at(
        &self,
        mut location: Location,
        earlier: Option<&CardResponse>,
    ) -> Result<CardResponse, FetchError> {
        let at = SystemTime::now();
        let conditions = earlier.map(|earlier| earlier.freshness.conditions()).unwrap_or_default();
        let mut response = self.ask(&location, &conditions).await?;
        if is_denial(response.status()) && location.key.is_none() && self.key.is_some() {
            location.key = Some(demanded_placement(response.headers()));
            response = self.ask(&location, &conditions).await?;
        }

        let (status, served_from) = (response.status(), response.url().clone());
        let unchanged = earlier.filter(|_| status == StatusCode::NOT_MODIFIED);
        let freshness = Freshness::of(response.headers(), unchanged.map(|earlier| &earlier.freshness), at);
        let origin = origin_of(&served_from);
        let card = match (unchanged, status.as_u16()) {
            (Some(earlier), _) if earlier.has_fresh_keys(at) && earlier.fetched.origin == origin => {
                return Ok(CardResponse { at, freshness, ..earlier.clone() });
            }
            (Some(earlier), _) => earlier.fetched.card.clone(),
            (_, 200..=299) => Card::parse(&body_within(response, MAX_CARD_BYTES).await?)?,
            (_, 404 | 405 | 410) => return Err(FetchError::NotFound),
            _ if is_denial(status) => return Err(FetchError::Denied(status)),
            _ => return Err(FetchError::Status(status)),
        };

        let (FoundKeys { keys, key_set }, keys_read_at) = self.keys_for(&card, &served_from, earlier, at).await;
        let fetched = Arc::new(FetchedCard { card, asked_origin: origin_of(&self.address), origin, keys, key_set });
        let same = earlier.map(|earlier| &earlier.fetched).filter(|earlier| **earlier == fetched);
        Ok(CardResponse { fetched: same.cloned().unwrap_or(fetched), at, location, keys_read_at, freshness })
    }

    async fn ask(&self, location: &Location, conditions: &HeaderMap) -> Result<Response, FetchError> {
        get(&self.policy, &location.url, conditions, location.key.as_ref().zip(self.key.as_ref())).await
    }

    /// The signers' keys, and when they were read if they are all there. Earlier ones serve while they are fresh.
    async fn keys_for(
        &self,
        card: &Card,
        served_from: &Url,
        earlier: Option<&CardResponse>,
        now: SystemTime,
    ) -> (FoundKeys, Option<SystemTime>) {
        let suffice = |keys: &[PublicKey]| verify(card, keys).knows_every_signer(card);
        if suffice(&[]) {
            return (FoundKeys::default(), Some(now));
        }
        let earlier = earlier.filter(|earlier| suffice(&earlier.fetched.keys));
        let known = |earlier: &CardResponse| FoundKeys {
            keys: earlier.fetched.keys.clone(),
            key_set: earlier.fetched.key_set.clone(),
        };
        if let Some(earlier) = earlier.filter(|earlier| earlier.has_fresh_keys(now)) {
            return (known(earlier), earlier.keys_read_at);
        }

        let key_set = self.read_key_sets(card, served_from, suffice).await;
        if let (Some(earlier), Err(_)) = (earlier, &key_set) {
            return (known(earlier), Some(now));
        }
        let (mut keys, key_set) = match key_set {
            Ok(whole) => (whole.clone(), Some(whole)),
            Err(some) => (some, None),
        };
        if self.key_set.is_none() && !suffice(&keys) {
            keys.extend(card.signatures.iter().filter_map(|signature| PublicKey::from_jwk(&signature.header["jwk"])));
        }
        let read_at = suffice(&keys).then_some(now);
        (FoundKeys { keys, key_set }, read_at)
    }

    /// Reads key sets until their keys `suffice`. An error holds the keys found, where a missing one proves nothing:
    /// no set was there, a host was away, or a set was too long to be read whole.
    async fn read_key_sets(
        &self,
        card: &Card,
        served_from: &Url,
        suffice: impl Fn(&[PublicKey]) -> bool,
    ) -> Result<Vec<PublicKey>, Vec<PublicKey>> {
        let (mut keys, mut is_any_read, mut is_partial) = (Vec::new(), false, false);
        for url in self.key_sets(card, served_from) {
            match Self::fetch_keys(&self.policy, &url).await {
                Ok(found) => {
                    is_any_read = true;
                    is_partial |= found.len() == MAX_KEYS;
                    keys.extend(found);
                }
                Err(FetchError::NoKeys(NoKeys::Empty | NoKeys::NoneUsable { is_set: true })) => is_any_read = true,
                Err(error) => {
                    tracing::debug!(%error, "a key set could not be read");
                    is_partial |= error.is_outage();
                }
            }
            if suffice(&keys) {
                return Ok(keys);
            }
        }
        if is_any_read && !is_partial { Ok(keys) } else { Err(keys) }
    }

    /// A card may point at keys on its own origin only. Another origin has to be named by whoever reads it.
    fn key_sets(&self, card: &Card, served_from: &Url) -> Vec<Url> {
        if let Some(named) = &self.key_set {
            return vec![named.clone()];
        }
        let claimed = card.signatures.iter().filter_map(|entry| entry.key_set_url.as_deref());
        let mut urls = Vec::new();
        for url in claimed.chain([KEY_SET_PATH]).filter_map(|address| served_from.join(address).ok()) {
            if url.origin() == served_from.origin() && !urls.contains(&url) && urls.len() < MAX_KEY_SETS {
                urls.push(url);
            }
        }
        urls
    }
}

/// The address without what the reader would add to it, so that two ways to write one card's address are equal.
pub fn card_base(address: &Url) -> Url {
    let path = address.path().trim_end_matches('/');
    let mut base = address.clone();
    base.set_path(WELL_KNOWN_PATHS.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path));
    base.set_fragment(None);
    base
}

/// Follows redirects by hand, so that each hop is checked and none is shown the key.
async fn get(
    policy: &Policy,
    url: &Url,
    conditions: &HeaderMap,
    mut key: Option<(&KeyPlacement, &Credential)>,
) -> Result<Response, FetchError> {
    let mut url = url.clone();
    for _ in 0..=MAX_REDIRECTS {
        let client = policy.client_for(&url).map_err(TransferError::from)?;
        let request = client.get(url.clone()).timeout(FETCH_TIMEOUT).headers(conditions.clone());
        let request = request.header(ACCEPT, "application/json").header(VERSION_HEADER, "1.0");
        let sent = match key.take() {
            Some((placement, key)) => {
                let copy = request.try_clone();
                key.send(placement, request, || copy).await?
            }
            None => request.send().await,
        };
        let response = sent.map_err(TransferError::from)?;
        if !response.status().is_redirection() || response.status() == StatusCode::NOT_MODIFIED {
            return Ok(response);
        }
        let next = response.headers().get(LOCATION).and_then(|next| url.join(next.to_str().ok()?).ok());
        url = next.filter(|next| next.scheme() == "https" || url.scheme() == "http").ok_or(FetchError::Redirects)?;
    }
    Err(FetchError::Redirects)
}

fn is_denial(status: StatusCode) -> bool {
    matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN)
}

/// Before the card is read, only the challenge can say where a key goes: `ApiKey header="X-Key"`, or else as a bearer.
fn demanded_placement(reply: &HeaderMap) -> KeyPlacement {
    let challenge = reply.get(WWW_AUTHENTICATE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let named = challenge.split_once("header=\"").and_then(|(_, rest)| rest.split_once('"'));
    named.map_or_else(KeyPlacement::bearer, |(name, _)| KeyPlacement::Header(name.to_owned()))
}
