//! Lists of origins and of networks that people type.

use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Url};

use super::ClientAddress;
use crate::{Error, Result};

const LONGEST_ORIGIN: usize = 120;

/// Each entry as `read` spells it, once. `read` completes the sentence that refuses an entry.
pub(crate) fn list(
    field: &str,
    typed: &[String],
    (most, plural): (usize, &str),
    read: impl Fn(&str) -> Result<String, &'static str>,
) -> Result<Vec<String>> {
    if typed.len() > most {
        return Err(Error::invalid(field, format!("Name at most {most} {plural}.")));
    }
    let mut entries = Vec::new();
    for typed in typed {
        let entry = read(typed.trim()).map_err(|why| {
            Error::invalid(field, format!("“{}” {why}.", &typed[..typed.floor_char_boundary(LONGEST_ORIGIN)]))
        })?;
        if !entries.contains(&entry) {
            entries.push(entry);
        }
    }
    Ok(entries)
}

/// As a browser spells it.
pub(crate) fn origin(typed: &str) -> Result<String, &'static str> {
    let url = Url::parse(typed).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("is not an address such as https://www.example.com")?;
    let has_login = !url.username().is_empty() || url.password().is_some();
    if url.path() != "/" || url.query().is_some() || url.fragment().is_some() || has_login {
        return Err("names more than a site. End it after the host and any port");
    }
    let origin = url.origin().ascii_serialization();
    match url.host() {
        Some(Host::Domain(name)) if name.contains('*') => Err("has a wildcard. Name each site"),
        _ if origin.len() > LONGEST_ORIGIN => Err("is too long"),
        _ => Ok(origin),
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// In CIDR notation. An address alone is a network of one.
pub(crate) fn network(typed: &str) -> Result<String, &'static str> {
    let network = typed.parse().or_else(|_| typed.parse().map(|address: IpAddr| IpNet::from(address.to_canonical())));
    let network: IpNet = network.map_err(|_| "is not an IP address or a network such as 203.0.113.0/24")?;
    if network.addr() != network.addr().to_canonical() {
        // A client's address is always compared in its IPv4 form, so this would match nobody.
        return Err("is an IPv4 network in IPv6 notation. Write it like 203.0.113.0/24");
    }
    Ok(network.trunc().to_string())
}

/// Where a caller may be. An empty list allows anywhere.
pub(crate) struct Networks(Vec<IpNet>);

impl Networks {
    /// From entries that [`network`] has spelled.
    pub fn of(stored: &[String]) -> Result<Self> {
        stored.iter().map(|network| network.parse().map_err(Error::internal)).collect::<Result<_>>().map(Self)
    }

    pub fn allow(&self, client: ClientAddress) -> bool {
        self.0.is_empty() || self.0.iter().any(|network| network.contains(&client.0))
    }
}
