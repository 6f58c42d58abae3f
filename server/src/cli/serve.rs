use std::{net::SocketAddr, process::ExitCode};

use anyhow::Result;
use domain::{base::PublicUrl, catalog::search_model};
use ipnet::IpNet;
use tokio::signal::unix::{SignalKind, signal};
use tracing::level_filters::LevelFilter;
use types::search::SearchModelState;

use super::{SearchModelArgs, SignOnArgs, StoreArgs, proxy::ProxyArgs};
use crate::{Server, observe};

#[derive(clap::Parser, Clone)]
pub struct ServeArgs {
    /// The address to listen on
    #[arg(long, env = "DOORPLATE_LISTEN", value_name = "IP:PORT", default_value = "127.0.0.1:3000")]
    pub listen: SocketAddr,

    /// The origin that partners reach; needed unless the listen address is loopback
    #[arg(long, env = "DOORPLATE_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<PublicUrl>,

    #[command(flatten)]
    pub store: StoreArgs,

    #[command(flatten)]
    pub search: SearchModelArgs,

    #[command(flatten)]
    pub sign_on: SignOnArgs,

    /// Private networks in which members may set up models and counterparties
    #[arg(long, env = "DOORPLATE_ALLOW_OUTBOUND", value_name = "CIDR,…", value_delimiter = ',', value_parser = network)]
    pub allow_outbound: Vec<IpNet>,

    #[command(flatten)]
    pub proxy: ProxyArgs,

    /// How long a model provider may send nothing before the turn fails
    #[arg(long, env = "DOORPLATE_MODEL_TIMEOUT_SECONDS", value_name = "N", default_value_t = 300)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=600))]
    pub model_timeout_seconds: u64,

    /// Proxies whose X-Forwarded-For names the client
    #[arg(long, env = "DOORPLATE_TRUSTED_PROXIES", value_name = "CIDR,…", value_delimiter = ',', value_parser = network)]
    pub trusted_proxies: Vec<IpNet>,

    /// The most connections that are open at once
    #[arg(long, env = "DOORPLATE_MAX_CONNECTIONS", value_name = "N", default_value_t = 20_000)]
    pub max_connections: u32,

    /// The most that requests, running tasks and unread replies hold at once; a caller gets 40% of it, and a team 70%
    #[arg(long, env = "DOORPLATE_IN_FLIGHT_MIB", value_name = "N", default_value_t = 160)]
    #[arg(value_parser = clap::value_parser!(u32).range(160..))]
    pub in_flight_mib: u32,

    /// On SQLite, the free disk space at which messages are refused; a tenth of the disk, up to 256, unless given
    #[arg(long, env = "DOORPLATE_KEEP_FREE_MIB", value_name = "N")]
    pub keep_free_mib: Option<u32>,

    /// How long running turns get to finish after SIGTERM
    #[arg(long, env = "DOORPLATE_GRACE_SECONDS", value_name = "N", default_value_t = 25)]
    pub grace_seconds: u64,

    /// Where to serve Prometheus metrics, at /metrics; nowhere unless given
    #[arg(long, env = "DOORPLATE_METRICS_LISTEN", value_name = "IP:PORT")]
    pub metrics_listen: Option<SocketAddr>,

    /// error, warn, info, or debug for a line per card read and door call as well
    #[arg(long, env = "DOORPLATE_LOG_LEVEL", value_name = "LEVEL", default_value = "info")]
    pub log_level: LevelFilter,
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    let single = || text.parse::<std::net::IpAddr>().map(IpNet::from);
    text.parse().or_else(|_| single()).map_err(|_| "expected an address or a network, such as 10.0.0.0/8")
}

pub(super) async fn run(args: ServeArgs) -> Result<ExitCode> {
    observe::start_log(args.log_level);
    let traces = observe::start_traces();
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    rlimit::increase_nofile_limit(u64::MAX)?;

    let server = Server::start(args).await?;
    println!("Doorplate is at {}", server.app.settings.public_url);
    if let Some(address) = domain::catalog::setup::open(&server.app).await? {
        println!("Create the first account at {address}");
    }
    if matches!(search_model::state(&server.app), SearchModelState::Missing { .. }) {
        let folder = server.app.settings.search_model.display();
        tracing::info!(%folder, "no search model, so skills are searched by words alone; see download-search-model");
    }
    if let Some(address) = server.metrics_address {
        println!("Metrics are at http://{address}/metrics");
    }

    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
    let stopped = server.stop().await;
    traces.flush().await;
    stopped?;
    Ok(ExitCode::SUCCESS)
}
