use domain::{
    App, Claim,
    publishing::access::{DoorRefusal, Partner},
};
use futures::future::BoxFuture;

use crate::connections::Keyed;

/// A partner's permission, kept up to date for as long as its reply is open, with what that request holds.
pub struct WatchedAccess {
    pub app: App,
    pub partner: Partner,
    pub claim: Claim,
    recheck: Option<BoxFuture<'static, Result<Partner, DoorRefusal>>>,
}

impl WatchedAccess {
    pub fn new(app: App, partner: Partner, claim: Claim, connection: Option<Keyed>) -> Self {
        claim.keep(connection);
        Self { app, partner, claim, recheck: None }
    }

    /// Waits until the key or the door no longer lets the partner in. Dropping it loses no progress.
    pub async fn ended(&mut self) -> DoorRefusal {
        loop {
            let recheck = self.recheck.get_or_insert_with(|| {
                let (app, partner) = (self.app.clone(), self.partner.clone());
                Box::pin(async move { partner.recheck(&app).await })
            });
            let outcome = recheck.await;
            self.recheck = None;
            match outcome {
                Ok(partner) => self.partner = partner,
                Err(refusal) => return refusal,
            }
        }
    }
}
