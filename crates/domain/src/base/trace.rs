//! OpenTelemetry spans. Each is handed to its children, and until [`start`] none takes any work.
//!
//! No span may hold a message's text or a secret.

use std::{
    borrow::Cow,
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use http::{HeaderMap, HeaderValue};
use opentelemetry::{
    Context,
    global::BoxedTracer,
    propagation::TextMapPropagator,
    trace::{Status, TraceContextExt, Tracer},
};
pub(crate) use opentelemetry::{KeyValue, trace::SpanKind};

/// The headers of W3C Trace Context.
pub const HEADERS: [&str; 2] = ["traceparent", "tracestate"];

struct Tracing {
    tracer: BoxedTracer,
    propagator: Box<dyn TextMapPropagator + Send + Sync>,
}

static TRACING: OnceLock<Tracing> = OnceLock::new();

/// Turns spans on for the whole process.
pub fn start(tracer: BoxedTracer, propagator: impl TextMapPropagator + Send + Sync + 'static) {
    TRACING.get_or_init(|| Tracing { tracer, propagator: Box::new(propagator) });
}

pub fn is_on() -> bool {
    TRACING.get().is_some()
}

/// It ends with its last clone, or at [`Span::end`].
#[derive(Clone, Default)]
pub struct Span(Option<Arc<Context>>);

/// A span's name and first attributes.
pub(crate) type Description = (Cow<'static, str>, Vec<KeyValue>);

impl Span {
    /// The first of a request, in the trace that its `headers` name or else in a new one.
    pub(crate) fn serving(headers: &HeaderMap, describe: impl FnOnce() -> Description) -> Self {
        let Some(Tracing { propagator, .. }) = TRACING.get() else { return Self(None) };
        let joined =
            |name| Vec::from_iter(headers.get_all(name).iter().filter_map(|value| value.to_str().ok())).join(",");
        let given = HashMap::from(HEADERS.map(|name| (name.to_owned(), joined(name))));
        Self::under(&propagator.extract_with_context(&Context::new(), &given), SpanKind::Server, describe())
    }

    /// A step within this span.
    pub(crate) fn step(&self, name: &'static str) -> Self {
        self.child(SpanKind::Internal, || (name.into(), Vec::new()))
    }

    pub(crate) fn child(&self, kind: SpanKind, describe: impl FnOnce() -> Description) -> Self {
        self.0.as_ref().map_or(Self(None), |parent| Self::under(parent, kind, describe()))
    }

    fn under(parent: &Context, kind: SpanKind, (name, attributes): Description) -> Self {
        Self(TRACING.get().map(|Tracing { tracer, .. }| {
            let builder = tracer.span_builder(name).with_kind(kind).with_attributes(attributes);
            Arc::new(Context::new().with_span(builder.start_with_context(tracer, parent)))
        }))
    }

    pub(crate) fn set<const N: usize>(&self, attributes: impl FnOnce() -> [KeyValue; N]) {
        if let Some(context) = &self.0 {
            context.span().set_attributes(attributes());
        }
    }

    /// `kind` is one of a few fixed words. `cause` must quote nobody.
    pub(crate) fn fail(&self, kind: &'static str, cause: impl FnOnce() -> String) {
        if let Some(context) = &self.0 {
            context.span().set_attribute(KeyValue::new("error.type", kind));
            context.span().set_status(Status::error(cause()));
        }
    }

    pub(crate) fn end(&self) {
        self.0.iter().for_each(|context| context.span().end());
    }

    /// Names this span as the parent of a request's. With tracing off, the headers stay as they are.
    pub(crate) fn pass_on(&self, headers: &mut HeaderMap) {
        let Some((context, Tracing { propagator, .. })) = self.0.as_ref().zip(TRACING.get()) else { return };
        let mut written = HashMap::new();
        propagator.inject_context(context, &mut written);
        for name in HEADERS {
            headers.remove(name);
            if let Some(Ok(value)) = written.remove(name).filter(|value| !value.is_empty()).map(HeaderValue::try_from) {
                headers.insert(name, value);
            }
        }
    }
}
