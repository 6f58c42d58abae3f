use std::sync::Arc;

use types::{AgentId, Timestamp};

use super::{
    DoorRefusal, Partner,
    partner::{find, judge_key, unreadable},
    proof::{Proof, TokenBounds},
};
use crate::{
    Error, Result,
    base::ClientAddress,
    publishing::{Publishing, cache::KnownPartner},
    store::{in_flight::Claim, last_used::Used, secrets::SecretHash},
};

/// Someone who presented a good key, for no agent in particular. They may read what is that partner's own.
#[derive(Clone)]
pub struct KeyHolder {
    pub(crate) known: Arc<KnownPartner>,
    proof: Proof,
}

impl KeyHolder {
    /// A token will not do: it could otherwise sign in, and rotate the key.
    pub async fn check(app: &Publishing, key: Option<&str>, from: ClientAddress) -> Result<Self, DoorRefusal> {
        let (public_half, proof) = Proof::of_key(key, from).map_err(unreadable)?;
        let holder = Self::check_halves(app, public_half, proof.secret, from).await?;
        app.last_used.note(Used::Partner(holder.known.row.id), Timestamp::now());
        Ok(holder)
    }

    pub(crate) async fn check_halves(
        app: &Publishing,
        public_half: &str,
        secret: SecretHash,
        from: ClientAddress,
    ) -> Result<Self, DoorRefusal> {
        let found = find(app, None, public_half, AgentId::NIL).await?;
        let proof = Proof { secret, from, token: None };
        Ok(Self { known: judge_key(found.known, Some(&proof))?, proof })
    }

    pub(crate) fn new_token(&self, app: &Publishing, bounds: TokenBounds) -> Result<String> {
        self.proof.new_token(&app.vault, &self.known, bounds)
    }

    pub(crate) fn has_latest_key(&self) -> bool {
        self.proof.secret.matches(&self.known.row.secret_hash)
    }

    /// As [`Partner::claim`], from the same share.
    pub fn claim(&self, app: &Publishing) -> Result<Claim> {
        self.known.claim(app)
    }

    /// The partner at one of its agents, on whichever channel is open. Any other agent is not found.
    pub async fn at(&self, app: &Publishing, agent: AgentId) -> Result<Partner> {
        match find(app, None, &self.known.row.public_half, agent).await?.admit(Some(self.proof)) {
            Ok(partner) => Ok(partner),
            Err(DoorRefusal::Failed(error)) => Err(error),
            Err(_) => Err(Error::not_found("agent")),
        }
    }
}
