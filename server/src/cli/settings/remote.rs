//! The two calls to a server's management API.

use std::time::Duration;

use a2a_client::trust::origin_of;
use anyhow::{Context, Result, anyhow, bail};
use bytes::Bytes;
use clap::Args;
use http::{HeaderValue, Method, header};
use outbound::Policy;
use serde::de::DeserializeOwned;
use serde_json::Value;
use types::settings_files::{ApplyOptions, SettingsFiles, SettingsPlan};
use url::Url;

/// Longer than the server takes for the largest upload.
const TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Args)]
pub struct Remote {
    /// The server's address, such as https://agents.example.com
    #[arg(long, value_name = "URL", env = "DOORPLATE_SERVER")]
    server: Url,
    /// A management token, which also chooses the team
    #[arg(long, env = "DOORPLATE_TOKEN", hide_env_values = true)]
    token: String,
}

impl Remote {
    pub async fn export(&self) -> Result<SettingsFiles> {
        self.call(Method::GET, "/settings/export", None).await
    }

    pub async fn apply(&self, zip: Bytes, options: &ApplyOptions) -> Result<SettingsPlan> {
        self.call(Method::POST, &format!("/settings/apply?{}", serde_urlencoded::to_string(options)?), Some(zip)).await
    }

    async fn call<T: DeserializeOwned>(&self, method: Method, address: &str, zip: Option<Bytes>) -> Result<T> {
        let client = Policy::anywhere().client_for(&self.server).context("--server")?;
        let (origin, bearer) = (origin_of(&self.server), format!("Bearer {}", self.token.trim()));
        let mut bearer = HeaderValue::try_from(bearer).map_err(|_| anyhow!("the token must be one line of ASCII"))?;
        bearer.set_sensitive(true);
        let mut request = client.request(method, self.server.join(address)?).timeout(TIMEOUT);
        request = request.header(header::AUTHORIZATION, bearer);
        if let Some(zip) = zip {
            request = request.header(header::CONTENT_TYPE, "application/zip").body(zip);
        }
        let no_reply = || format!("no reply from {origin}");
        let reply = request.send().await.map_err(|error| error.without_url()).with_context(no_reply)?;
        let status = reply.status();
        let body = reply.bytes().await.map_err(|error| error.without_url()).with_context(no_reply)?;
        if status.is_success() {
            return serde_json::from_slice(&body).with_context(|| format!("{origin} does not reply like Doorplate"));
        }
        let problem: Value = serde_json::from_slice(&body).unwrap_or_default();
        match problem["detail"].as_str() {
            _ if status == 404 => bail!("{origin} is no Doorplate, or one that is too old for this command"),
            _ if status.is_redirection() => bail!("{origin} redirects; give the address that it leads to"),
            Some(detail) => bail!("{detail}"),
            None => bail!("{origin} replied with {status}"),
        }
    }
}
