//! The proxy for calls to the outside.

use anyhow::{Context, Result};
use outbound::Proxy;
use secrecy::{ExposeSecret, SecretString};

#[derive(clap::Args, Clone)]
pub struct ProxyArgs {
    /// An HTTP proxy for all calls to the outside: http://[USER:PASSWORD@]HOST:PORT
    #[arg(long, env = "DOORPLATE_OUTBOUND_PROXY", value_name = "URL", hide_env_values = true)]
    outbound_proxy: Option<SecretString>,

    /// Host names and networks that are called without the proxy, written as in NO_PROXY
    #[arg(
        long,
        env = "DOORPLATE_OUTBOUND_DIRECT",
        value_name = "HOST,…",
        default_value = "",
        hide_default_value = true
    )]
    outbound_direct: String,
}

impl ProxyArgs {
    /// Read here and not by clap, whose complaint would repeat the password.
    pub fn proxy(&self) -> Result<Option<Proxy>> {
        let typed = self.outbound_proxy.as_ref().map(ExposeSecret::expose_secret).filter(|url| !url.trim().is_empty());
        let rule = "--outbound-proxy must be http://HOST:PORT or http://USER:PASSWORD@HOST:PORT";
        typed.map(|address| Proxy::new(address, &self.outbound_direct).context(rule)).transpose()
    }
}
