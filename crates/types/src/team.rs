use serde::{Deserialize, Serialize};

use crate::{AgentId, InvitationId, TeamId, Timestamp, UserId, patch::clearable};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(sea_orm::EnumIter, sea_orm::DeriveActiveEnum, utoipa::ToSchema))]
#[cfg_attr(feature = "server", sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case"))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Admin,
    Member,
    /// Changes nothing and reads no conversation.
    Viewer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Team {
    pub id: TeamId,
    pub name: String,
    /// How long tasks are kept; null keeps them for ever.
    pub retention_days: Option<i64>,
    /// Whether members must come through single sign-on.
    pub requires_sign_on: bool,
    pub created_at: Timestamp,
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"name": "Logistics"}))))]
#[serde(deny_unknown_fields)]
pub struct TeamPatch {
    #[cfg_attr(feature = "server", schema(min_length = 1, max_length = 200))]
    pub name: Option<String>,
    /// Older tasks are erased, and their spend is kept. Null keeps them for ever.
    #[serde(default, deserialize_with = "clearable", skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", schema(value_type = Option<i64>, minimum = 1, maximum = 36_500))]
    pub retention_days: Option<Option<i64>>,
    /// Shuts out sign-ins by password, and the tokens of members who have not connected single sign-on. Only an admin
    /// whom it would not shut out can turn it on.
    pub requires_sign_on: Option<bool>,
}

/// Whom a sign-in or a token acts as.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Me {
    pub id: UserId,
    pub email: String,
    pub role: Role,
    /// Whether this account decides for the whole server.
    pub is_operator: bool,
    pub team: Team,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct TeamMember {
    pub id: UserId,
    pub email: String,
    pub role: Role,
    pub is_operator: bool,
    /// Whether their account is connected to single sign-on.
    pub has_sign_on: bool,
    /// Whether their password needs the code of an authenticator app.
    pub has_authenticator: bool,
    /// How many of the team's agents they own.
    pub agent_count: i64,
    pub joined_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"role": "member"}))))]
#[serde(deny_unknown_fields)]
pub struct MemberPatch {
    pub role: Role,
}

/// What would end if a member left the team.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Departure {
    /// Their agents that answer now, and would stop unless handed to another member.
    pub doors: Vec<OpenDoor>,
    /// How many of their management tokens would end.
    pub tokens: u64,
    /// The last admin can neither leave nor be removed.
    pub is_last_admin: bool,
    /// Nor can the operator, while this is the only team in which they are more than a viewer.
    pub is_operators_last_team: bool,
}

/// Who is to decide for the whole server.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"member": "0194a7c2-5b1e-7d40-9f3a-6c2e8b1d4a57"}))))]
#[serde(deny_unknown_fields)]
pub struct Operator {
    pub member: UserId,
}

/// What would be erased with the team, besides its audit and its spend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct TeamDeletion {
    /// Why the team cannot be deleted yet; null if it can.
    pub obstacle: Option<String>,
    pub skills: i64,
    pub partners: i64,
    pub connections: i64,
    pub counterparties: i64,
    pub tasks: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct OpenDoor {
    pub agent: AgentId,
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Removal {
    /// The member who takes over their agents, so that no door stops.
    pub hand_to: Option<UserId>,
}

/// An invitation that nobody has used yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Invitation {
    pub id: InvitationId,
    pub role: Role,
    /// The only email that may use it; null if any may.
    pub email: Option<String>,
    /// The email of the admin who issued it.
    pub invited_by: String,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct IssuedInvitation {
    #[serde(flatten)]
    pub invitation: Invitation,
    /// Shown this once: only a hash of its secret is kept. It works for one person.
    pub url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "server", schema(examples(json!({"email": "colleague@example.com"}))))]
#[serde(deny_unknown_fields)]
pub struct NewInvitation {
    /// `member` unless given.
    pub role: Option<Role>,
    /// Lets only this email use the invitation. No mail is sent.
    #[cfg_attr(feature = "server", schema(max_length = 254))]
    pub email: Option<String>,
    /// How long it can be used; a week unless given.
    #[cfg_attr(feature = "server", schema(minimum = 1, maximum = 2_592_000))]
    pub expires_in_seconds: Option<i64>,
}

/// What the holder of an invitation learns before accepting it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InvitationPreview {
    pub team_name: String,
    pub requires_sign_on: bool,
    pub invitation: Invitation,
}
