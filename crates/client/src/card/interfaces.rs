//! Where a card says that its agent can be called.

use std::{collections::HashSet, fmt};

use a2a::Revision;
use serde::{Serialize, Serializer};
use url::{Host, Url};

use super::node::Node;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Interface {
    pub url: String,
    pub transport: Transport,
    /// Major and minor number, such as `1.0`.
    pub protocol_version: String,
    /// To be repeated in each request.
    pub tenant: Option<String>,
}

impl Interface {
    /// The revision to speak here. 0.2 has the methods and shapes of 0.3.
    pub fn revision(&self) -> Option<Revision> {
        Revision::from_version(if self.protocol_version == "0.2" { "0.3" } else { &self.protocol_version })
    }
}

impl fmt::Display for Interface {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} ({} {}", self.url, self.transport, self.protocol_version)?;
        if let Some(tenant) = &self.tenant {
            write!(formatter, ", tenant {tenant}")?;
        }
        formatter.write_str(")")
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Transport {
    JsonRpc,
    Grpc,
    HttpJson,
    Other(String),
}

impl fmt::Display for Transport {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::JsonRpc => "JSONRPC",
            Self::Grpc => "GRPC",
            Self::HttpJson => "HTTP+JSON",
            Self::Other(name) => name,
        })
    }
}

impl Serialize for Transport {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

/// Whose readers can find an address in the card.
#[derive(Clone, Copy)]
pub(super) struct Revisions {
    pub v03: bool,
    pub v10: bool,
}

pub(super) fn read(card: &Node) -> (Vec<Interface>, Revisions) {
    let listed = card.get("supportedInterfaces");
    let audience = Revisions { v03: card.get("url").is_present(), v10: listed.is_present() };
    let declared = card.get("protocolVersion");
    let card_version = read_version(&declared);

    let mut interfaces = Vec::new();
    for entry in listed.objects() {
        let binding = entry.get("protocolBinding").required("Name JSONRPC, GRPC or HTTP+JSON under protocolBinding.");
        let transport = read_transport(&if binding.is_present() { binding } else { entry.get("transport") });
        let version = read_version(&entry.get("protocolVersion").required(r#"Give the A2A version, such as "1.0"."#));
        let version = version.as_deref().or(card_version.as_deref()).unwrap_or("1.0");
        interfaces.extend(read_interface(&entry, transport, version));
    }

    let version = card_version.as_deref().unwrap_or("0.3");
    if audience.v03 {
        if !declared.is_present() {
            declared.warn("No protocol version is given for url, so 0.3 is assumed.", r#"Add it, such as "0.3.0"."#);
        } else if !audience.v10 && version == "1.0" {
            declared.warn("The card says 1.0, but gives its address as 0.3 does.", "List it in supportedInterfaces.");
        }
        interfaces.extend(read_interface(card, read_transport(&card.get("preferredTransport")), version));
    }
    for entry in card.get("additionalInterfaces").objects() {
        let transport = read_transport(&entry.get("transport").required("Name JSONRPC, GRPC or HTTP+JSON."));
        interfaces.extend(read_interface(&entry, transport, version));
    }

    let lists_nothing = listed.value.as_array().is_some_and(Vec::is_empty);
    if !audience.v03 && !audience.v10 {
        listed.error("The card gives no address.", "List one in supportedInterfaces, and under url for 0.3 readers.");
    } else if lists_nothing && interfaces.is_empty() {
        listed.warn("The card lists no address: it can be read, not called.", "List one once the agent answers.");
    } else if !audience.v03 && interfaces.iter().any(|interface| interface.revision() == Some(Revision::V03)) {
        let url = card.get("url");
        url.warn("The card offers 0.3, but 0.3 readers look for the address under url.", "Repeat it there.");
    }

    let mut seen = HashSet::new();
    interfaces.retain(|interface| seen.insert(interface.clone()));
    (interfaces, audience)
}

fn read_interface(entry: &Node, transport: Transport, version: &str) -> Option<Interface> {
    let address = entry.get("url");
    let url = address.required_text("Give the absolute address at which the agent answers.")?;
    // gRPC and custom bindings have address forms of their own.
    if matches!(transport, Transport::JsonRpc | Transport::HttpJson) {
        check_address(&address, &url);
    }
    Some(Interface { url, transport, protocol_version: version.to_owned(), tenant: entry.get("tenant").filled_text() })
}

fn check_address(node: &Node, address: &str) {
    const USE_PUBLIC: &str = "Publish the address at which callers reach the agent.";
    let Some(url) = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https")) else {
        return node.error("This is not an absolute http or https address.", "Write it in full, from https:// on.");
    };
    let ip: Option<std::net::IpAddr> = match url.host() {
        Some(Host::Ipv4(ip)) => Some(ip.into()),
        Some(Host::Ipv6(ip)) => Some(ip.into()),
        _ => None,
    };
    if ip.is_some_and(|ip| ip.is_unspecified()) {
        node.error("This is a wildcard address to listen on, not one to call.", USE_PUBLIC);
    } else if ip.is_some_and(|ip| ip.is_loopback()) || url.host_str() == Some("localhost") {
        node.warn("This is a loopback address, which only the agent's own machine can reach.", USE_PUBLIC);
    } else if ip.is_some_and(|ip| !outbound::permits(&[], ip)) {
        node.warn("This address cannot be reached from the internet.", USE_PUBLIC);
    } else if url.scheme() == "http" {
        node.warn("The address is plain http, so messages and keys travel unencrypted.", "Serve it over https.");
    }
    if url.password().is_some() {
        node.warn("The address holds a password, which every reader sees.", "Declare a security scheme instead.");
    }
}

fn read_transport(node: &Node) -> Transport {
    let Some(name) = node.filled_text() else { return Transport::JsonRpc };
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect();
    let transport = match letters.to_ascii_lowercase().as_str() {
        "jsonrpc" => Transport::JsonRpc,
        "grpc" => Transport::Grpc,
        "httpjson" | "rest" => Transport::HttpJson,
        _ => {
            let message = format!("{name:?} is not one of A2A's own transports, so stock clients pass it over.");
            node.warn(message, "Offer JSONRPC, GRPC or HTTP+JSON.");
            return Transport::Other(name);
        }
    };
    if transport.to_string() != name {
        node.warn(format!("Clients that compare names exactly will not know {name:?}."), format!("Write {transport}."));
    }
    transport
}

/// Major and minor number, or the text itself if it has none.
fn read_version(node: &Node) -> Option<String> {
    let text = node.filled_text()?;
    let mut numbers = text.trim_start_matches(['v', 'V']).split('.').map(str::parse::<u16>);
    let version = match (numbers.next(), numbers.next().unwrap_or(Ok(0))) {
        (Some(Ok(major)), Ok(minor)) => format!("{major}.{minor}"),
        // Every interface may inherit this text, so it is kept short.
        _ => text.chars().take(32).collect(),
    };
    if !matches!(version.as_str(), "0.2" | "0.3" | "1.0") {
        node.warn(format!("{text:?} is not a version of A2A that this reader knows."), "Give 1.0, 0.3 or 0.2.");
    }
    Some(version)
}
