//! Who is asking for a page or calling a server function.

use std::str::FromStr;

use domain::{App, base::ClientAddress, people::Member};
use tower_sessions::Session;
use types::{Error, Result};

use crate::query::Query;

/// Anyone's request.
#[derive(Clone)]
pub struct Arrival {
    pub app: App,
    pub session: Session,
    pub from: ClientAddress,
    pub path: String,
    /// What the `{…}` parts of the page's pattern matched.
    pub parameters: Vec<(String, String)>,
    pub query: Query,
    /// The `Host` header, if it is neither loopback nor the public URL's.
    pub wrong_host: Option<String>,
    pub member: Option<Member>,
}

/// The request of a member who is signed in.
#[derive(Clone)]
pub struct Visit {
    pub app: App,
    pub member: Member,
    pub query: Query,
    pub arrival: Arrival,
}

impl Arrival {
    pub fn visit(&self) -> Option<Visit> {
        let member = self.member.clone()?;
        Some(Visit { app: self.app.clone(), member, query: self.query.clone(), arrival: self.clone() })
    }

    /// A link is built from the public URL, so one that is issued here would most likely lead nowhere.
    pub(crate) fn require_public_host(&self) -> Result<()> {
        match &self.wrong_host {
            Some(host) => Err(Error::conflict(self.wrong_host_notice(host))),
            None => Ok(()),
        }
    }

    pub(crate) fn wrong_host_notice(&self, host: &str) -> String {
        format!(
            "You reached this server at {host}, but it hands out addresses at {}. No link is issued from here. Open \
             the cabinet there, or start the server with --public-url set to the address that partners use.",
            self.app.settings.public_url
        )
    }
}

impl Visit {
    /// The id in the page's address. `what` is the name of its part in the pattern.
    pub(crate) fn id<T: FromStr>(&self, what: &str) -> Result<T> {
        let given = self.arrival.parameters.iter().find(|(name, _)| name == what);
        given.and_then(|(_, id)| id.parse().ok()).ok_or_else(|| Error::not_found(what))
    }
}
