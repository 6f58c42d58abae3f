//! Where OAuth is served, and its one scope.

pub const AUTHORIZE_PATH: &str = "/oauth/authorize";
pub const TOKEN_PATH: &str = "/oauth/token";
pub const REGISTER_PATH: &str = "/oauth/register";
pub const REVOKE_PATH: &str = "/oauth/revoke";
pub const SERVER_METADATA_PATH: &str = "/.well-known/oauth-authorization-server";
/// An agent's own path follows it.
pub const RESOURCE_METADATA_PATH: &str = "/.well-known/oauth-protected-resource";
/// Every token has it, whatever was asked for. Some clients cannot do without one.
pub const SCOPE: &str = "agents";
