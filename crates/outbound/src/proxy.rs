//! Calling through an HTTP proxy, with the rule intact.
//!
//! The proxy is given the host's name, since that is what its own rules go by, and it resolves that name itself. So a
//! name is checked here before each connection, and may only be called over https: should the proxy be told another
//! address than we were, whatever is there has no certificate for the name, and is sent no request.

use std::{fmt, sync::Arc};

use hyper_util::client::proxy::matcher::Matcher;
use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::Url;

use crate::{Refused, permits};

/// The resolver is asked only for the proxy. To learn the destination, it is asked under that name with this ending.
const BY_PROXY: &str = ".by-proxy.invalid";

/// Its address may hold a password, so it is never shown.
#[derive(Clone)]
pub struct Proxy {
    address: Url,
    direct: String,
    matcher: Arc<Matcher>,
}

impl fmt::Debug for Proxy {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Proxy")
    }
}

impl Proxy {
    /// `direct` lists the hosts that are called without it, as `NO_PROXY` does. None unless `address` is an http origin.
    pub fn new(address: &str, direct: &str) -> Option<Self> {
        let address = Url::parse(address.trim()).ok().filter(|url| url.scheme() == "http" && url.path() == "/")?;
        let matcher = Matcher::builder().all(address.as_str()).no(direct).build_strict().ok()?;
        Some(Self { address, direct: direct.into(), matcher: Arc::new(matcher) })
    }

    /// For a client that may call anything.
    pub fn unguarded(&self) -> reqwest::Proxy {
        let address = self.address.clone();
        reqwest::Proxy::custom(move |_| Some(address.clone())).no_proxy(reqwest::NoProxy::from_string(&self.direct))
    }

    pub(crate) fn serves(&self, url: &Url) -> bool {
        let origin = url.origin().ascii_serialization().parse();
        !origin.is_ok_and(|origin| self.matcher.intercept(&origin).is_none())
    }

    pub(crate) fn guarding(&self, builder: reqwest::ClientBuilder, allowed: Arc<[IpNet]>) -> reqwest::ClientBuilder {
        let address = self.address.clone();
        let proxy = reqwest::Proxy::custom(move |destination| {
            let mut address = address.clone();
            // A literal address has been checked already. A name that cannot be written here leads nowhere.
            let name = destination.domain().map(|name| format!("{}{BY_PROXY}", name.trim_end_matches('.')));
            if name.is_some_and(|name| address.set_host(Some(&name)).is_err()) {
                address.set_host(Some(&BY_PROXY[1..])).ok()?;
            }
            Some(address)
        });
        builder.proxy(proxy).dns_resolver(CheckingResolver { proxy: self.address.clone(), allowed })
    }
}

struct CheckingResolver {
    proxy: Url,
    allowed: Arc<[IpNet]>,
}

impl Resolve for CheckingResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (proxy, allowed) = (self.proxy.host_str().unwrap_or_default().to_owned(), self.allowed.clone());
        Box::pin(async move {
            let Some(destination) = name.as_str().strip_suffix(BY_PROXY) else {
                return Ok(
                    Box::new(Vec::from_iter(tokio::net::lookup_host((name.as_str(), 0)).await?).into_iter()) as Addrs
                );
            };
            // A network with no way out often resolves only its own names. One that it does not know is the proxy's.
            let mut answers = tokio::net::lookup_host((destination, 0)).await.into_iter().flatten();
            if answers.any(|answer| !permits(&allowed, answer.ip())) {
                return Err(Refused::NotPublic.into());
            }
            Ok(Box::new(tokio::net::lookup_host(format!("{proxy}:0")).await?) as Addrs)
        })
    }
}
