//! Where and how to call, as a card describes it.

use std::fmt;

use a2a::Revision;
use http::{
    HeaderName, HeaderValue,
    header::{AUTHORIZATION, COOKIE},
};
use outbound::{Policy, Refused};
use reqwest::RequestBuilder;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::card::{self, Card, Interface, KeyLocation, Scheme};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Route {
    pub url: Url,
    pub revision: Revision,
    pub tenant: Option<String>,
    pub streaming: bool,
    pub placement: KeyPlacement,
    #[serde(default, skip_serializing_if = "Transport::is_json_rpc")]
    pub transport: Transport,
    /// Where to call instead, in this order, if no connection can be made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Route>,
    /// The card's address, where the owner has given `url` in its place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stands_for: Option<Url>,
}

/// The transports that the client speaks, the preferred one first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Transport {
    #[default]
    JsonRpc,
    HttpJson,
}

impl Transport {
    fn is_json_rpc(&self) -> bool {
        *self == Self::JsonRpc
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::JsonRpc => "JSON-RPC",
            Self::HttpJson => "HTTP+JSON",
        }
    }
}

impl Route {
    /// None unless the interface has an http address, and a transport and a revision that the client speaks.
    pub(crate) fn to(interface: &Interface, streaming: bool, placement: &KeyPlacement) -> Option<Self> {
        let transport = match interface.transport {
            card::Transport::JsonRpc => Transport::JsonRpc,
            card::Transport::HttpJson => Transport::HttpJson,
            card::Transport::Grpc | card::Transport::Other(_) => return None,
        };
        Some(Self {
            url: Url::parse(&interface.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?,
            revision: interface.revision()?,
            tenant: interface.tenant.clone(),
            streaming,
            placement: placement.clone(),
            transport,
            alternatives: Vec::new(),
            stands_for: None,
        })
    }

    pub fn with_alternatives(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.alternatives)
    }

    /// Refuses only if the policy leaves no alternative either.
    pub fn check(&self, policy: &Policy) -> Result<(), Refused> {
        let has_alternative = self.alternatives.iter().any(|route| policy.check(&route.url).is_ok());
        if has_alternative { Ok(()) } else { policy.check(&self.url) }
    }
}

/// Where in a request the key goes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyPlacement {
    Header(String),
    Query(String),
    Cookie(String),
    /// In `Authorization`, after this scheme's name.
    Authorization(String),
}

/// Completes "The key is sent …".
impl fmt::Display for KeyPlacement {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Header(name) => write!(formatter, "in the header {name}"),
            Self::Query(name) => write!(formatter, "in the query parameter {name}"),
            Self::Cookie(name) => write!(formatter, "in the cookie {name}"),
            Self::Authorization(scheme) => write!(formatter, "as Authorization: {scheme}"),
        }
    }
}

impl KeyPlacement {
    /// The usual place, where a card names none.
    pub fn bearer() -> Self {
        Self::Authorization("Bearer".to_owned())
    }

    /// A key for OAuth or OpenID Connect is a token that was obtained elsewhere.
    fn of(scheme: &Scheme) -> Option<Self> {
        Some(match scheme {
            Scheme::ApiKey { location: KeyLocation::Header, name } => {
                HeaderName::try_from(name).ok().map(|_| Self::Header(name.clone()))?
            }
            Scheme::ApiKey { location: KeyLocation::Query, name } => Self::Query(name.clone()),
            Scheme::ApiKey { location: KeyLocation::Cookie, name } => Self::Cookie(name.clone()),
            Scheme::Http { scheme } if scheme == "basic" => Self::Authorization("Basic".to_owned()),
            Scheme::Http { scheme } if scheme != "bearer" => Self::Authorization(scheme.clone()),
            Scheme::Http { .. } | Scheme::OAuth2 { .. } | Scheme::OpenIdConnect { .. } => Self::bearer(),
            Scheme::MutualTls | Scheme::Unreadable => return None,
        })
    }

    pub(crate) fn attach(&self, request: RequestBuilder, key: &SecretString) -> RequestBuilder {
        let key = key.expose_secret();
        let (name, value) = match (self, key.split_once(':')) {
            (Self::Authorization(scheme), Some((user, password))) if scheme == "Basic" => {
                return request.basic_auth(user, Some(password));
            }
            (Self::Query(name), _) => return with_query(request, name, key),
            (Self::Header(name), _) => (name.as_str(), key.to_owned()),
            (Self::Cookie(name), _) => (COOKIE.as_str(), format!("{name}={key}")),
            (Self::Authorization(scheme), _) => (AUTHORIZATION.as_str(), format!("{scheme} {key}")),
        };
        match HeaderValue::from_str(&value) {
            Ok(mut value) => {
                value.set_sensitive(true);
                request.header(name, value)
            }
            // The builder keeps the fault, and reports it when the request is sent.
            Err(_) => request.header(name, value),
        }
    }
}

fn with_query(request: RequestBuilder, name: &str, value: &str) -> RequestBuilder {
    let Some((client, Ok(mut built))) = request.try_clone().map(RequestBuilder::build_split) else { return request };
    built.url_mut().query_pairs_mut().append_pair(name, value);
    RequestBuilder::from_parts(client, built)
}

impl Card {
    /// Where one key satisfies the card: by the first requirement that it can meet, or else the first scheme declared.
    pub fn key_placement(&self) -> Option<KeyPlacement> {
        let single = self.requirements.iter().filter(|requirement| requirement.len() == 1).flat_map(|only| only.keys());
        let declared = self.schemes.keys().filter(|_| !self.needs_credentials());
        single.chain(declared).find_map(|name| KeyPlacement::of(self.schemes.get(name)?))
    }
}
