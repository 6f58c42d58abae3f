//! From a request's bytes to a call, with every check that needs no database.

use std::borrow::Cow;

use raw_json::View;
use serde::{Deserialize, Deserializer, de::IgnoredAny};
use serde_json::value::RawValue;

use super::{
    error::{RpcError, abridged},
    limits::{MAX_ID_BYTES, MAX_REQUEST_ITEMS, check_shape},
    model::Revision::{self, V03, V10},
    params::{self, ListParams, SendParams},
    push::{self, PushCall, PushMethod},
    reply::{ReplyTo, RequestId},
};

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub reply: ReplyTo,
    pub call: Call,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BadRequest {
    pub reply: ReplyTo,
    pub error: RpcError,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Call {
    Send(SendParams),
    Stream(SendParams),
    Get {
        id: String,
        history_length: Option<u32>,
    },
    Cancel {
        id: String,
    },
    Subscribe {
        id: String,
    },
    List(ListParams),
    /// A fault in it counts only at an agent that sends push notifications.
    Push(Box<Result<PushCall, RpcError>>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Send,
    Stream,
    Get,
    Cancel,
    Subscribe,
    List,
    PushConfig(PushMethod),
    ExtendedCard,
}

const METHODS: &[(&str, Revision, Method)] = &[
    ("SendMessage", V10, Method::Send),
    ("message/send", V03, Method::Send),
    ("SendStreamingMessage", V10, Method::Stream),
    ("message/stream", V03, Method::Stream),
    ("GetTask", V10, Method::Get),
    ("tasks/get", V03, Method::Get),
    ("CancelTask", V10, Method::Cancel),
    ("tasks/cancel", V03, Method::Cancel),
    ("SubscribeToTask", V10, Method::Subscribe),
    ("tasks/resubscribe", V03, Method::Subscribe),
    ("ListTasks", V10, Method::List),
    ("CreateTaskPushNotificationConfig", V10, Method::PushConfig(PushMethod::Set)),
    ("GetTaskPushNotificationConfig", V10, Method::PushConfig(PushMethod::Get)),
    ("DeleteTaskPushNotificationConfig", V10, Method::PushConfig(PushMethod::Delete)),
    ("ListTaskPushNotificationConfigs", V10, Method::PushConfig(PushMethod::List)),
    ("tasks/pushNotificationConfig/set", V03, Method::PushConfig(PushMethod::Set)),
    ("tasks/pushNotificationConfig/get", V03, Method::PushConfig(PushMethod::Get)),
    ("tasks/pushNotificationConfig/list", V03, Method::PushConfig(PushMethod::List)),
    ("tasks/pushNotificationConfig/delete", V03, Method::PushConfig(PushMethod::Delete)),
    ("GetExtendedAgentCard", V10, Method::ExtendedCard),
    ("agent/getAuthenticatedExtendedCard", V03, Method::ExtendedCard),
];

impl Method {
    /// None where the revision has no such method.
    pub fn name(self, revision: Revision) -> Option<&'static str> {
        METHODS.iter().find(|method| (method.1, method.2) == (revision, self)).map(|method| method.0)
    }
}

/// Members stay raw, so that a wrong one can be refused with the request's id.
#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    /// None only if it is absent. A null id is still an id.
    #[serde(borrow, default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<&'a RawValue>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

fn present<'de, D: Deserializer<'de>>(from: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(from).map(Some)
}

impl Call {
    /// The same call for a caller that takes no reply.
    fn unattended(self) -> Self {
        match self {
            Self::Send(params) | Self::Stream(params) => Self::Send(SendParams { blocking: false, ..params }),
            Self::Subscribe { id } => Self::Get { id, history_length: Some(0) },
            other => other,
        }
    }
}

impl Request {
    /// Reads a request body. The method must be one of `version`, the `A2A-Version`. Without that, it picks the revision.
    pub fn parse(body: &[u8], version: Option<&str>) -> Result<Self, BadRequest> {
        let mut reply = ReplyTo::default();
        match read_call(body, version, &mut reply) {
            Ok(call) if reply.is_notification => Ok(Self { reply, call: call.unattended() }),
            Ok(call) => Ok(Self { reply, call }),
            Err(error) => Err(BadRequest { reply, error }),
        }
    }
}

/// Fills in `reply` as it learns more, so that a refusal is addressed as well as it can be.
fn read_call(body: &[u8], version: Option<&str>, reply: &mut ReplyTo) -> Result<Call, RpcError> {
    let envelope = read_envelope(body)?;
    reply.id = read_id(envelope.id)?;
    let name = envelope.method.and_then(text_of);
    let known = METHODS.iter().find(|(known, ..)| Some(*known) == name.as_deref());
    if let Some(&(_, revision, method)) = known {
        reply.revision = revision;
        reply.streaming = matches!(method, Method::Stream | Method::Subscribe);
    }

    if envelope.jsonrpc.and_then(text_of).as_deref() != Some("2.0") {
        return Err(RpcError::invalid_request(r#"jsonrpc must be "2.0"."#));
    }
    let name = name.ok_or(RpcError::invalid_request("method must be a string."))?;
    reply.is_notification = envelope.id.is_none();
    let asked = version.filter(|version| !version.trim().is_empty());
    let asked = asked.map(|version| Revision::from_version(version).ok_or_else(RpcError::version_not_supported));
    let asked = asked.transpose()?;
    let &(_, revision, method) = known.ok_or_else(|| {
        RpcError::method_not_found(format!(
            "There is no method {:?}. To ask a question, use SendMessage (A2A 1.0) or message/send (A2A 0.3).",
            abridged(&name)
        ))
    })?;
    if let Some(asked) = asked.filter(|asked| *asked != revision) {
        return Err(RpcError::method_not_found(format!(
            "A2A {} has no method {name}. Send A2A-Version: {} with it.",
            asked.as_str(),
            revision.as_str()
        )));
    }
    check_shape(body, MAX_REQUEST_ITEMS).map_err(|why| RpcError::invalid_request(format!("The request {why}.")))?;

    let json = envelope.params.map_or("{}", RawValue::get);
    match method {
        Method::Send => params::send(json).map(Call::Send),
        Method::Stream => params::send(json).map(Call::Stream),
        Method::Get => params::task(json).map(|(id, history_length)| Call::Get { id, history_length }),
        Method::Cancel => params::task(json).map(|(id, _)| Call::Cancel { id }),
        Method::Subscribe => params::task(json).map(|(id, _)| Call::Subscribe { id }),
        Method::List => params::list(json).map(Call::List),
        Method::PushConfig(method) => Ok(Call::Push(Box::new(push::call(json, revision, method)))),
        Method::ExtendedCard => Err(RpcError::no_extended_card(revision)),
    }
}

fn read_envelope(body: &[u8]) -> Result<Envelope<'_>, RpcError> {
    let text = str::from_utf8(body).map_err(|error| RpcError::parse(format!("The body is not UTF-8: {error}.")))?;
    let text = text.trim_start_matches('\u{feff}');
    let refuse = |error: serde_json::Error| {
        if error.is_data() {
            RpcError::invalid_request(format!("The request is not valid JSON-RPC: {error}."))
        } else {
            RpcError::parse(format!("The body is not valid JSON: {error}."))
        }
    };
    if text.trim_start().starts_with('{') {
        return serde_json::from_str(text).map_err(refuse);
    }
    serde_json::from_str::<IgnoredAny>(text).map_err(refuse)?;
    Err(RpcError::invalid_request("The request must be one JSON object. Batches are not supported."))
}

fn read_id(id: Option<&RawValue>) -> Result<RequestId, RpcError> {
    let Some(json) = id.map(RawValue::get).filter(|json| *json != "null") else { return Ok(RequestId::default()) };
    if !matches!(json.as_bytes(), [b'"' | b'-' | b'0'..=b'9', ..]) {
        return Err(RpcError::invalid_request("id must be a string, a number or null."));
    }
    if json.len() > MAX_ID_BYTES + r#""""#.len() {
        return Err(RpcError::invalid_request(format!("id is longer than {MAX_ID_BYTES} bytes.")));
    }
    Ok(RequestId(Some(json.into())))
}

fn text_of(value: &RawValue) -> Option<Cow<'_, str>> {
    View::of(value).text()
}
