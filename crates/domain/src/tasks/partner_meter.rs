use std::sync::Arc;

use super::{
    Tasks,
    limits::{Meter, Quotas},
};
use crate::publishing::{access::Partner, cache::KnownPartner};

/// Tells what is left of a partner's limits. It reads nothing from the database, so every reply can ask.
pub struct PartnerMeter(Arc<Meter>, Arc<KnownPartner>);

impl PartnerMeter {
    pub fn of(app: &Tasks, partner: &Partner) -> Self {
        Self(app.meters.of(partner.id().0), partner.known.clone())
    }

    pub fn quotas(&self) -> Quotas {
        self.0.quotas(&self.1.limits())
    }
}
