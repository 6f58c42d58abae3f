//! Logs, metrics and traces. They name a request by its route's pattern: a path can hold a link's secret.

mod log;
mod prometheus;
mod request;
mod traces;

pub use log::start_log;
pub use prometheus::metrics_router;
pub use request::{observed, remember_route};
pub use traces::{Traces, start_traces};
