//! Sending spans to an OpenTelemetry collector, as the standard `OTEL_` variables say.

use std::{
    env,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use domain::base::trace;
use opentelemetry::{InstrumentationScope, KeyValue, global::BoxedTracer, trace::TracerProvider};
use opentelemetry_sdk::{
    Resource,
    error::OTelSdkResult,
    propagation::TraceContextPropagator,
    resource::{EnvResourceDetector, ResourceDetector},
    trace::{SdkTracerProvider, SpanData, SpanExporter},
};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub struct Traces(Option<SdkTracerProvider>);

impl Traces {
    /// Sends what is left, within five seconds.
    pub async fn flush(self) {
        if let Some(provider) = self.0 {
            drop(tokio::task::spawn_blocking(move || provider.shutdown()).await);
        }
    }
}

/// A cluster often sets these variables for all its programs, so a value that cannot be followed does not stop the server.
pub fn start_traces() -> Traces {
    let exporter = exporter().inspect_err(|cause| tracing::error!(cause, "no traces are sent")).ok().flatten();
    Traces(exporter.map(|exporter| {
        let exporter = ReportingExporter { exporter, is_failing: AtomicBool::new(false) };
        let provider = SdkTracerProvider::builder().with_resource(resource()).with_batch_exporter(exporter).build();
        let tracer =
            provider.tracer_with_scope(InstrumentationScope::builder("doorplate").with_version(VERSION).build());
        trace::start(BoxedTracer::new(Box::new(tracer)), TraceContextPropagator::new());
        provider
    }))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_ascii_lowercase()).filter(|value| !value.is_empty())
}

fn exporter() -> Result<Option<opentelemetry_otlp::SpanExporter>, &'static str> {
    let setting = |name| {
        variable(&format!("OTEL_EXPORTER_OTLP_TRACES_{name}"))
            .or_else(|| variable(&format!("OTEL_EXPORTER_OTLP_{name}")))
    };
    let is_wanted = match variable("OTEL_TRACES_EXPORTER") {
        Some(names) => names.split(',').any(|name| name.trim() == "otlp"),
        None => setting("ENDPOINT").is_some(),
    };
    if !is_wanted || variable("OTEL_SDK_DISABLED").is_some_and(|value| value == "true") {
        return Ok(None);
    }
    if setting("PROTOCOL").is_some_and(|protocol| protocol != "http/protobuf") {
        return Err("OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf, which a collector usually takes on port 4318");
    }
    // The library's complaint would repeat the value, and an endpoint can hold a secret.
    let built = opentelemetry_otlp::SpanExporter::builder().with_http().build();
    built
        .map(Some)
        .map_err(|_| "OTEL_EXPORTER_OTLP_ENDPOINT must be a URL, and OTEL_EXPORTER_OTLP_COMPRESSION gzip or unset")
}

fn resource() -> Resource {
    let resource = Resource::builder().with_attribute(KeyValue::new("service.version", VERSION));
    let is_named = variable("OTEL_SERVICE_NAME").is_some()
        || EnvResourceDetector::new().detect().get(&"service.name".into()).is_some();
    if is_named { resource.build() } else { resource.with_service_name("doorplate").build() }
}

/// Logs when sending begins to fail, since the library's own log is off.
#[derive(Debug)]
struct ReportingExporter {
    exporter: opentelemetry_otlp::SpanExporter,
    is_failing: AtomicBool,
}

impl SpanExporter for ReportingExporter {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let sent = self.exporter.export(batch).await;
        match (self.is_failing.swap(sent.is_err(), Relaxed), &sent) {
            (false, Err(error)) => tracing::warn!(%error, "the collector takes no traces"),
            (true, Ok(())) => tracing::info!("the collector takes traces again"),
            _ => {}
        }
        sent
    }

    fn shutdown_with_timeout(&self, timeout: Duration) -> OTelSdkResult {
        self.exporter.shutdown_with_timeout(timeout)
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}
