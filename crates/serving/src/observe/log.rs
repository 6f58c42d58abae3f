use std::fmt;

use serde_json::{Map, Value};
use tracing::{Event, Subscriber, field::Field, level_filters::LevelFilter};
use tracing_subscriber::{
    field::Visit,
    filter::Targets,
    fmt::{FmtContext, FormatEvent, FormatFields, format::Writer},
    prelude::*,
    registry::LookupSpan,
};
use types::Timestamp;

use super::request::RequestId;

/// Writes one JSON object a line to standard error.
pub fn start_log(level: LevelFilter) {
    // Libraries stay silent at every level: theirs are the lines that would hold a key or a session id.
    let own_crates =
        Targets::new().with_target("doorplate", level).with_target("app::", level).with_target("a2a_client", level);
    let lines = tracing_subscriber::fmt::layer().event_format(JsonLine).with_writer(std::io::stderr);
    tracing_subscriber::registry().with(lines).with(own_crates).init();
    std::panic::set_hook(Box::new(|panic| tracing::error!(%panic, "panicked")));
}

/// Takes the request id from the task, where the library's JSON format would need a span on every request.
struct JsonLine;

impl<S, N> FormatEvent<S, N> for JsonLine
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, _: &FmtContext<'_, S, N>, mut writer: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        let mut line = Fields(Map::new());
        line.0.insert("time".into(), Timestamp::now().to_string().into());
        line.0.insert("level".into(), event.metadata().level().as_str().to_ascii_lowercase().into());
        line.0.extend(RequestId::current().map(|id| ("request_id".into(), id.to_string().into())));
        event.record(&mut line);
        writeln!(writer, "{}", Value::Object(line.0))
    }
}

struct Fields(Map<String, Value>);

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.0.insert(field.name().into(), format!("{value:?}").into());
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.insert(field.name().into(), value.into());
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.0.insert(field.name().into(), value.into());
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.0.insert(field.name().into(), value.into());
    }
}
