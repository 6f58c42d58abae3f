use std::{fs::File, net::SocketAddr, time::Duration};

use anyhow::{Context, Result};
use axum::Router;
use domain::{
    App,
    base::{PublicUrl, Settings},
};
use serving::{Listener, Serving};

use crate::{cli::ServeArgs, observe, routes};

const MAX_SCRAPERS: u32 = 32;

/// A replica that is listening.
pub struct Server {
    pub app: App,
    pub address: SocketAddr,
    pub metrics_address: Option<SocketAddr>,
    metrics: Option<Serving>,
    serving: Serving,
    grace: Duration,
    _database_lock: Option<File>,
}

impl Server {
    pub async fn start(args: ServeArgs) -> Result<Self> {
        let sign_on = args.sign_on.settings()?;
        let listener = Listener::bind(args.listen).with_context(|| format!("cannot listen on {}", args.listen))?;
        let address = listener.address()?;
        let public_url = args.public_url.or_else(|| PublicUrl::of_loopback(address)).with_context(|| {
            format!("{address} is not a loopback address, so set --public-url to the address that partners use")
        })?;

        let metrics = args.metrics_listen.map(bind_metrics).transpose()?;

        let database_lock = args.store.lock()?;
        let db = args.store.open_db().await?;
        let vault = args.store.open_vault(&db).await?;
        let model_timeout = Duration::from_secs(args.model_timeout_seconds);
        let (search_model, model_hub) = (args.search.folder(&args.store.data_dir), args.search.model_hub);
        let settings = Settings {
            public_url,
            allow_outbound: args.allow_outbound,
            outbound_proxy: args.proxy.proxy()?,
            model_timeout,
            search_model,
            model_hub,
            sign_on,
            in_flight_bytes: (args.in_flight_mib as usize) << 20,
            max_connections: args.max_connections as usize,
            keep_free_bytes: args.keep_free_mib.map(|mib| i64::from(mib) << 20),
        };
        let app = App::start(db, vault, settings).await?;

        let metrics_address = metrics.as_ref().map(|(listener, _)| listener.address()).transpose()?;
        let metrics =
            metrics.map(|(listener, routes)| listener.serve(routes.with_state(app.clone()), MAX_SCRAPERS, Vec::new()));
        let serving = listener.serve_app(&app, routes::others(&app), args.max_connections, args.trusted_proxies);
        let grace = Duration::from_secs(args.grace_seconds);
        Ok(Self { app, address, metrics_address, metrics, serving, grace, _database_lock: database_lock })
    }

    /// Turns `/readyz` red and keeps listening while running turns finish, so that their callers get the answers.
    pub async fn stop(self) -> Result<()> {
        self.app.drain(self.grace).await;
        self.serving.stop().await;
        if let Some(metrics) = self.metrics {
            metrics.stop().await;
        }
        Ok(self.app.stop().await?)
    }
}

/// Recording begins here, so that it misses nothing of the start.
fn bind_metrics(address: SocketAddr) -> Result<(Listener, Router<App>)> {
    let listener = Listener::bind(address).with_context(|| format!("cannot listen for metrics on {address}"))?;
    Ok((listener, observe::metrics_router()?))
}
