use std::{sync::OnceLock, time::Duration};

use anyhow::Result;
use axum::{Router, extract::State, http::header, routing::get};
use domain::{App, reports::silent_doors::SilentDoorGauge};
use metrics_exporter_prometheus::{Matcher, PrometheusBuilder, PrometheusHandle};

const SECONDS: [f64; 12] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0];
const WRITES: [f64; 6] = [1.0, 2.0, 4.0, 16.0, 64.0, 256.0];
const DATABASE_PATIENCE: Duration = Duration::from_secs(2);

static RECORDER: OnceLock<PrometheusHandle> = OnceLock::new();

pub(super) fn is_recording() -> bool {
    RECORDER.get().is_some()
}

/// Starts recording for the whole process, and serves `/metrics`.
pub fn metrics_router() -> Result<Router<App>> {
    let recorder = PrometheusBuilder::new()
        .set_buckets(&WRITES)?
        .set_buckets_for_metric(Matcher::Suffix("_seconds".into()), &SECONDS)?
        .install_recorder()?;
    let recorder = RECORDER.get_or_init(|| recorder);
    // Histograms keep every sample until this folds them into their buckets.
    tokio::spawn(async {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            recorder.run_upkeep();
        }
    });
    let silent_doors = SilentDoorGauge::default();
    let scrape = async move |State(app): State<App>| {
        // While the database is away the gauge keeps its last values, and the other metrics are needed most.
        drop(tokio::time::timeout(DATABASE_PATIENCE, silent_doors.update(&app)).await);
        ([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], recorder.render())
    };
    Ok(Router::new().route("/metrics", get(scrape)).layer(axum::middleware::from_fn(super::remember_route)))
}
