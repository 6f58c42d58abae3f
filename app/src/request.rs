//! Who is asking for a page or calling a server function.

use domain::{
    App,
    base::ClientAddress,
    people::{Member, sessions},
};
use tower_sessions::Session;
use types::{Error, Result, TeamId};

use crate::query::Query;

/// What is known of any request, signed in or not.
#[derive(Clone)]
pub struct RequestContext {
    pub app: App,
    pub session: Session,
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

impl RequestContext {
    /// None if nobody is signed in. A team that the account is not in is not found.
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
