use std::{fmt, net::SocketAddr, path::PathBuf, str::FromStr, time::Duration};

use ipnet::IpNet;
use types::{AgentId, channels::Channel};
use url::Url;

use super::{addresses::is_loopback, sign_on::SignOnSettings};

pub const MCP_PATH: &str = "/mcp/agents/";
pub const OWN_USAGE_PATH: &str = "/partner/usage.json";

/// What the operator chose at start.
#[derive(Clone, Debug)]
pub struct Settings {
    pub public_url: PublicUrl,
    /// Private networks that models and counterparties may live in.
    pub allow_outbound: Vec<IpNet>,
    pub outbound_proxy: Option<outbound::Proxy>,
    /// How long a model provider may stay silent.
    pub model_timeout: Duration,
    /// The folder that has the search model, or is to get it.
    pub search_model: PathBuf,
    /// Hugging Face, or a mirror of it.
    pub model_hub: Url,
    /// The budget of bytes that requests and turns may hold.
    pub in_flight_bytes: usize,
    pub max_connections: usize,
    /// On SQLite's disk. None for a share of its size.
    pub keep_free_bytes: Option<i64>,
    pub sign_on: Option<SignOnSettings>,
}

impl Settings {
    /// The outbound rule, with the proxy if there is one. Each has connections of its own.
    pub(crate) fn outbound_policy(&self) -> outbound::Policy {
        outbound::Policy::new(self.allow_outbound.clone(), self.outbound_proxy.clone())
    }
}

/// The origin from which every address that Doorplate hands out is built. It has no trailing slash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PublicUrl(Url);

impl PublicUrl {
    /// The default for a server that only this machine can reach.
    pub fn of_loopback(listen: SocketAddr) -> Option<Self> {
        listen.ip().is_loopback().then(|| format!("http://{listen}").parse().ok()).flatten()
    }

    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub fn door(&self, agent: AgentId) -> String {
        format!("{self}/a2a/v1/agents/{agent}")
    }

    /// Where the agent answers on the channel. For a website that is the chat's frame.
    pub fn endpoint(&self, channel: Channel, agent: AgentId) -> String {
        match channel {
            Channel::A2a => self.door(agent),
            Channel::Mcp => format!("{self}{MCP_PATH}{agent}"),
            Channel::Website => format!("{self}/website/agents/{agent}"),
        }
    }

    /// Where a partner reads its usage with its key.
    pub fn own_usage(&self) -> String {
        format!("{self}{OWN_USAGE_PATH}")
    }

    pub fn jwks(&self) -> String {
        format!("{self}/.well-known/jwks.json")
    }

    /// Whether a browser that sent this `Host` header is where the operator expects it: here or on loopback.
    pub fn expects(&self, host_header: &str) -> bool {
        let Ok(reached) = Url::parse(&format!("http://{host_header}")) else { return false };
        is_loopback(&reached) || reached.host() == self.0.host()
    }
}

impl FromStr for PublicUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const EXAMPLE: &str = "such as https://agents.example.com";
        let url = Url::parse(text.trim()).map_err(|cause| format!("{cause}; give an origin {EXAMPLE}"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(format!("it must begin with http:// or https://, {EXAMPLE}"));
        }
        if url.path() != "/" {
            return Err("a path prefix is not supported, because A2A clients look for /.well-known at the root of \
                        the origin; give Doorplate a host name of its own"
                .into());
        }
        if url.query().is_some() || url.fragment().is_some() || !url.username().is_empty() || url.password().is_some() {
            return Err(format!("give the origin alone, {EXAMPLE}"));
        }
        if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
            return Err(format!("nobody can call a wildcard address; give the one that partners use, {EXAMPLE}"));
        }
        Ok(Self(url))
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}
