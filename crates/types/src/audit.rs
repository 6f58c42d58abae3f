use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{AuditId, Timestamp, UserId};

/// The way by which a change came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(sea_orm::EnumIter, sea_orm::DeriveActiveEnum, utoipa::ToSchema))]
#[cfg_attr(feature = "server", sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Cabinet,
    Api,
    Cli,
    /// A background job.
    System,
    /// A partner, at its own page.
    Partner,
}

/// Who did what to which thing, and when. Names are as they were at the time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct AuditLine {
    pub id: AuditId,
    pub at: Timestamp,
    /// An email, a partner's name, `command line`, or `Doorplate` for a background job.
    pub actor: String,
    pub actor_id: Option<UserId>,
    pub via: Via,
    /// Reads `thing.verb`, such as `link.revoked`.
    pub action: String,
    /// The name of the thing that changed.
    pub subject: String,
    pub subject_id: Uuid,
    pub detail: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct AuditFilter {
    /// Keeps what this account did.
    pub actor: Option<UserId>,
    /// Keeps one action, such as `link.revoked`, or all actions on a kind of thing, such as `link`.
    pub action: Option<String>,
    /// Keeps what was done to the thing with this id.
    pub subject: Option<Uuid>,
    /// Keeps what came this way.
    pub via: Option<Via>,
    /// Keeps what happened at or after this time.
    pub since: Option<Timestamp>,
    /// Keeps what happened before this time.
    pub until: Option<Timestamp>,
}
