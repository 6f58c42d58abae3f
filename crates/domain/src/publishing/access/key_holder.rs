use std::sync::Arc;

use types::{AgentId, Timestamp};

use super::{
    DoorRefusal, Partner,
    partner::{find, is_key_of, judge_key, parse_key},
};
use crate::{
    Error, Result,
    publishing::{Publishing, cache::KnownPartner},
    store::{in_flight::Claim, last_used::Used, secrets::SecretHash},
};

/// Someone who presented a good key, for no agent in particular. They may read what is that partner's own.
#[derive(Clone)]
pub struct KeyHolder {
    pub(crate) known: Arc<KnownPartner>,
    secret: SecretHash,
}

impl KeyHolder {
    pub async fn check(app: &Publishing, key: Option<&str>) -> Result<Self, DoorRefusal> {
        let credential = parse_key(key)?;
        let holder = Self::check_halves(app, credential.public_half, credential.secret_hash).await?;
        app.last_used.note(Used::Partner(holder.known.row.id), Timestamp::now());
        Ok(holder)
    }

    pub(crate) async fn check_halves(
        app: &Publishing,
        public_half: &str,
        secret: SecretHash,
    ) -> Result<Self, DoorRefusal> {
        let found = find(app, None, public_half, AgentId::NIL).await?;
        Ok(Self { known: judge_key(found.known, |row| is_key_of(row, secret))?, secret })
    }

    pub(crate) fn has_latest_key(&self) -> bool {
        self.secret.matches(&self.known.row.secret_hash)
    }

    /// As [`Partner::claim`], from the same share.
    pub fn claim(&self, app: &Publishing) -> Result<Claim> {
        self.known.claim(app)
    }

    /// The partner at one of its agents, on whichever channel is open. Any other agent is not found.
    pub async fn at(&self, app: &Publishing, agent: AgentId) -> Result<Partner> {
        match find(app, None, &self.known.row.public_half, agent).await?.admit(self.secret) {
            Ok(partner) => Ok(partner),
            Err(DoorRefusal::Failed(error)) => Err(error),
            Err(_) => Err(Error::not_found("agent")),
        }
    }
}
