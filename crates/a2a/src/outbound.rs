//! Which addresses the server may call, and HTTP clients that keep to it.
//!
//! ```
//! let policy = Policy::allowing(ranges);                   // once; clones share their connections
//! let client = policy.trusting(&saved_by_operator).client_for(&url)?;
//! ```

use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Origin, Url};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Refused {
    #[error("only http and https addresses can be called")]
    Scheme,
    #[error("the address is private, loopback or link-local; the operator can allow it with --allow-outbound")]
    NotPublic,
    #[error("no HTTP client could be set up: {0}")]
    NoClient(String),
}

impl Refused {
    /// The refusal behind a failed request, if that is why it failed.
    pub fn behind<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a Self> {
        std::iter::successors(Some(error), |&error| error.source()).find_map(|error| error.downcast_ref())
    }
}

/// The rule: an address may be called if it is public or lies in one of the allowed ranges.
pub fn permits(allowed: &[IpNet], address: IpAddr) -> bool {
    let address = address.to_canonical();
    allowed.iter().any(|range| range.contains(&address))
        || match address {
            IpAddr::V4(address) => is_public_v4(address),
            IpAddr::V6(address) => is_public_v6(address),
        }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let reserved = matches!(
        address.octets(),
        [0, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18..=19, ..] | [224..=255, ..]
    );
    !(reserved
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 and 6to4 lead to the IPv4 address inside them.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)))
        }
        // Teredo, other protocol assignments, and documentation.
        [0x2001, 0..=0x1ff | 0xdb8, ..] => false,
        [first, ..] => (0x2000..0x3fff).contains(&first),
    }
}

/// Cheap to clone. The default allows public addresses only.
#[derive(Debug, Clone, Default)]
pub struct Policy {
    shared: Arc<Shared>,
    trusted: Trusted,
}

/// Clients are built at first use, because loading the system's certificates would slow the start.
#[derive(Debug, Default)]
struct Shared {
    allowed: Arc<[IpNet]>,
    guarded: OnceLock<Result<reqwest::Client, Refused>>,
    unguarded: OnceLock<Result<reqwest::Client, Refused>>,
}

#[derive(Debug, Clone, Default)]
enum Trusted {
    #[default]
    Nothing,
    Origin(Origin),
    Everything,
}

impl Policy {
    /// Public addresses and these ranges.
    pub fn allowing(ranges: impl IntoIterator<Item = IpNet>) -> Self {
        let shared = Shared { allowed: ranges.into_iter().collect(), ..Shared::default() };
        Self { shared: Arc::new(shared), trusted: Trusted::Nothing }
    }

    /// For the command line, which reads whatever its user types.
    pub fn anywhere() -> Self {
        Self { shared: Arc::default(), trusted: Trusted::Everything }
    }

    /// This policy, plus the one origin (scheme, host and port) of `url`, wherever it leads.
    pub fn trusting(&self, url: &Url) -> Self {
        let trusted = match self.trusted {
            Trusted::Everything => Trusted::Everything,
            _ => Trusted::Origin(url.origin()),
        };
        Self { shared: self.shared.clone(), trusted }
    }

    /// Checks what the address itself shows. A host name is checked each time it is resolved.
    pub fn check(&self, url: &Url) -> Result<(), Refused> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Refused::Scheme);
        }
        let address = match url.host() {
            Some(Host::Ipv4(address)) => address.into(),
            Some(Host::Ipv6(address)) => address.into(),
            _ => return Ok(()),
        };
        if self.trusts(url) || permits(&self.shared.allowed, address) { Ok(()) } else { Err(Refused::NotPublic) }
    }

    /// A client for requests to the origin of `url`, and to no other.
    ///
    /// It follows no redirect and ignores the environment's proxy, since either would go round the check.
    pub fn client_for(&self, url: &Url) -> Result<reqwest::Client, Refused> {
        self.check(url)?;
        let Shared { allowed, guarded, unguarded } = &*self.shared;
        if self.trusts(url) {
            unguarded.get_or_init(|| build(reqwest::Client::builder())).clone()
        } else {
            guarded.get_or_init(|| build(reqwest::Client::builder().dns_resolver(Guard(allowed.clone())))).clone()
        }
    }

    fn trusts(&self, url: &Url) -> bool {
        match &self.trusted {
            Trusted::Nothing => false,
            Trusted::Origin(origin) => *origin == url.origin(),
            Trusted::Everything => true,
        }
    }
}

fn build(builder: reqwest::ClientBuilder) -> Result<reqwest::Client, Refused> {
    builder
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .user_agent(concat!("doorplate/", env!("CARGO_PKG_VERSION")))
        .build()
        .map_err(|error| Refused::NoClient(error.source().unwrap_or(&error).to_string()))
}

/// Filters in the resolver, so that the address checked is the address dialled.
struct Guard(Arc<[IpNet]>);

impl Resolve for Guard {
    fn resolve(&self, name: Name) -> Resolving {
        let allowed = self.0.clone();
        Box::pin(async move {
            let answers = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let permitted: Vec<SocketAddr> = answers.filter(|answer| permits(&allowed, answer.ip())).collect();
            if permitted.is_empty() {
                return Err(Refused::NotPublic.into());
            }
            Ok(Box::new(permitted.into_iter()) as Addrs)
        })
    }
}
