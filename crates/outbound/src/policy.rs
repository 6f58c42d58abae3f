//! HTTP clients that connect only to permitted addresses.

use std::{
    error::Error,
    net::SocketAddr,
    sync::{Arc, OnceLock},
    time::Duration,
};

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Origin, Url};

use crate::{addresses::permits, proxy::Proxy, refused::Refused};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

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
    proxy: Option<Proxy>,
    guarded: LazyClient,
    guarded_by_proxy: LazyClient,
    unguarded: LazyClient,
}

type LazyClient = OnceLock<Result<reqwest::Client, Refused>>;

#[derive(Debug, Clone, Default)]
enum Trusted {
    #[default]
    Nothing,
    Origins(Arc<[Origin]>),
    Everything,
}

impl Policy {
    /// Public addresses and these ranges.
    pub fn allowing(ranges: impl IntoIterator<Item = IpNet>) -> Self {
        Self::new(ranges, None)
    }

    /// As [`Policy::allowing`], with every call that `proxy` serves going through it.
    pub fn new(ranges: impl IntoIterator<Item = IpNet>, proxy: Option<Proxy>) -> Self {
        let shared = Shared { allowed: ranges.into_iter().collect(), proxy, ..Shared::default() };
        Self { shared: Arc::new(shared), trusted: Trusted::Nothing }
    }

    /// For the command line, which reads whatever its user types.
    pub fn anywhere() -> Self {
        Self { shared: Arc::default(), trusted: Trusted::Everything }
    }

    /// This policy, plus the one origin (scheme, host and port) of `url`, wherever it leads.
    pub fn trusting(&self, url: &Url) -> Self {
        let trusted = match &self.trusted {
            Trusted::Nothing => Trusted::Origins([url.origin()].into()),
            Trusted::Origins(origins) => Trusted::Origins([origins, &[url.origin()][..]].concat().into()),
            Trusted::Everything => Trusted::Everything,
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
            _ if url.scheme() == "http" && self.proxy_for(url).is_some() && !self.trusts(url) => {
                return Err(Refused::PlainByProxy);
            }
            _ => return Ok(()),
        };
        if self.trusts(url) || permits(&self.shared.allowed, address) { Ok(()) } else { Err(Refused::NotPublic) }
    }

    /// A client for requests to the origin of `url`, and to no other.
    ///
    /// It follows no redirect and ignores the environment's proxy, since either would go round the check.
    pub fn client_for(&self, url: &Url) -> Result<reqwest::Client, Refused> {
        self.check(url)?;
        let Shared { allowed, proxy, guarded, guarded_by_proxy, unguarded } = &*self.shared;
        let builder = || reqwest::Client::builder().no_proxy();
        if self.trusts(url) {
            let with_proxy = || proxy.iter().fold(builder(), |builder, proxy| builder.proxy(proxy.unguarded()));
            return unguarded.get_or_init(|| build(with_proxy())).clone();
        }
        match self.proxy_for(url) {
            Some(proxy) => guarded_by_proxy.get_or_init(|| build(proxy.guarding(builder(), allowed.clone()))),
            None => guarded.get_or_init(|| build(builder().dns_resolver(FilteringResolver(allowed.clone())))),
        }
        .clone()
    }

    fn proxy_for(&self, url: &Url) -> Option<&Proxy> {
        self.shared.proxy.as_ref().filter(|proxy| proxy.serves(url))
    }

    fn trusts(&self, url: &Url) -> bool {
        match &self.trusted {
            Trusted::Nothing => false,
            Trusted::Origins(origins) => origins.contains(&url.origin()),
            Trusted::Everything => true,
        }
    }
}

fn build(builder: reqwest::ClientBuilder) -> Result<reqwest::Client, Refused> {
    builder
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .user_agent(concat!("doorplate/", env!("CARGO_PKG_VERSION")))
        .build()
        .map_err(|error| Refused::NoClient(error.source().unwrap_or(&error).to_string()))
}

/// Filters in the resolver, so that the address checked is the address dialled.
struct FilteringResolver(Arc<[IpNet]>);

impl Resolve for FilteringResolver {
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
