//! Push notifications and alerts on their way, and the webhook that a team's alerts go to.

use serde::{Deserialize, Serialize};

use crate::{DeliveryId, Timestamp};

/// One push notification to one receiver, or one alert.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Delivery {
    pub id: DeliveryId,
    /// The state that a push notification tells of, or an alert's type.
    pub event: String,
    /// An alert's words.
    pub text: Option<String>,
    /// Of the receiver's address, whose path can be a secret.
    pub origin: String,
    pub state: DeliveryState,
    pub created_at: Timestamp,
    /// Null unless it is waiting.
    pub next_attempt_at: Option<Timestamp>,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(sea_orm::EnumIter, sea_orm::DeriveActiveEnum, utoipa::ToSchema))]
#[cfg_attr(feature = "server", sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
pub enum DeliveryState {
    Waiting,
    Delivered,
    /// The receiver answered 410, or took none of three days' attempts.
    Failed,
    /// It may no longer be sent. Its last attempt says why.
    Dropped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Attempt {
    pub began_at: Timestamp,
    /// Null while it is under way, and if its server crashed.
    pub millis: Option<i64>,
    /// The receiver's HTTP status.
    pub status: Option<i32>,
    /// Why there is no status.
    pub error: Option<String>,
}

/// Where a team's alerts go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Webhook {
    /// The rest of the address can be a secret, and is never shown.
    pub origin: String,
    pub created_at: Timestamp,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct SavedWebhook {
    #[serde(flatten)]
    pub webhook: Webhook,
    /// Signs each alert. Shown this once, and null where the secret stays as it was.
    pub secret: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"url": "https://hooks.example.com/doorplate"}))))]
#[serde(deny_unknown_fields)]
pub struct WebhookAddress {
    #[cfg_attr(feature = "server", schema(min_length = 1, max_length = 2000))]
    pub url: String,
}
