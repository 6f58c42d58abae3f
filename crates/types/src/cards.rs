use serde::{Deserialize, Serialize};

use crate::Timestamp;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct IssuedLink {
    /// Shown this once: only a hash of its secret is kept.
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct LiveLink {
    pub created_at: Timestamp,
    pub last_read_at: Option<Timestamp>,
}
