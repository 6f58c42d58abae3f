//! Who is asking for a page or calling a server function.

use std::sync::{Arc, OnceLock};

use domain::{
    App, Claim,
    base::ClientAddress,
    people::{Member, sessions},
    publishing::partners::{self, sessions::SignedIn},
};
use tower_sessions::Session;
use types::{Error, Result, TeamId};

use crate::query::Query;

/// What is known of any request, signed in or not.
#[derive(Clone)]
pub struct RequestContext {
    pub app: App,
    pub session: Session,
    pub partner_cookie: CookieValue,
    /// A sign-in that is under way.
    pub pending_cookie: CookieValue,
    pub from: ClientAddress,
    pub query: Query,
    /// The `Host` header, if it is neither loopback nor the public URL's.
    pub wrong_host: Option<String>,
}

/// The request of a signed-in member of the team that its address names.
#[derive(Clone)]
pub struct MemberRequest {
    pub app: App,
    pub member: Member,
    pub team: TeamId,
    pub query: Query,
    pub context: RequestContext,
}

/// The request of a partner that is signed in to its page.
#[derive(Clone)]
pub struct PartnerRequest {
    pub app: App,
    pub signed_in: SignedIn,
    pub claim: Claim,
    pub query: Query,
}

/// The secret in a cookie: the one that came with the request, and the one that its reply is to set.
#[derive(Clone, Default)]
pub struct CookieValue {
    presented: Option<String>,
    next: Arc<OnceLock<String>>,
}

impl CookieValue {
    pub fn presenting(presented: Option<String>) -> Self {
        Self { presented, next: Arc::default() }
    }

    /// Empty if none came.
    pub(crate) fn presented(&self) -> &str {
        self.presented.as_deref().unwrap_or_default()
    }

    /// Empty text removes the cookie.
    pub(crate) fn set(&self, secret: String) {
        drop(self.next.set(secret));
    }

    pub fn next(&self) -> Option<&str> {
        self.next.get().map(String::as_str)
    }
}

impl RequestContext {
    /// None if no partner is signed in.
    pub async fn of_partner(&self) -> Result<Option<PartnerRequest>> {
        let Some(secret) = &self.partner_cookie.presented else { return Ok(None) };
        let Some(signed_in) = partners::sessions::check(&self.app, self.from, secret).await? else { return Ok(None) };
        let claim = signed_in.holder.claim(&self.app)?;
        Ok(Some(PartnerRequest { app: self.app.clone(), signed_in, claim, query: self.query.clone() }))
    }

    /// None if nobody is signed in. A team that the account is not in is not found, and one
    /// that wants single sign-on first is forbidden.
    pub async fn in_team(&self, team: TeamId) -> Result<Option<MemberRequest>> {
        let member = sessions::member_in(&self.app, &self.session, team).await?;
        let (app, query, context) = (self.app.clone(), self.query.clone(), self.clone());
        Ok(member.map(|member| MemberRequest { app, member, team, query, context }))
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
