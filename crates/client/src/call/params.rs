//! What a call sends, and its body.

use a2a::{
    Json, Message, Revision,
    wire::{LargeFiles, Spelled},
};
use futures::{StreamExt, stream};
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use reqwest::{Body, RequestBuilder};
use serde::Serialize;
use serde_json::{Value, json};

/// A message, with what its request says beside it.
#[derive(Debug, Clone, Default)]
pub struct Outgoing {
    pub message: Message,
    pub metadata: Option<Json>,
    /// Empty for any.
    pub accepted_output_modes: Vec<String>,
}

impl From<Message> for Outgoing {
    fn from(message: Message) -> Self {
        Self { message, ..Self::default() }
    }
}

/// A method's parameters. What the caller wrote is borrowed, since it can be large.
#[derive(Serialize)]
pub(super) struct Params<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Spelled<'a, Message>>,
    #[serde(flatten)]
    pub members: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<&'a Json>,
    #[serde(skip)]
    pub files: LargeFiles,
}

impl From<Value> for Params<'_> {
    fn from(members: Value) -> Self {
        Self { message: None, members, metadata: None, files: LargeFiles::default() }
    }
}

/// A message that is ready for any route.
pub(super) struct Sending<'a> {
    outgoing: &'a Outgoing,
    blocking: bool,
    /// The message without its large files, if it has any.
    lightened: Option<(Message, LargeFiles)>,
}

impl<'a> Sending<'a> {
    pub fn of(outgoing: &'a Outgoing, blocking: bool) -> Self {
        let lightened = outgoing.message.parts.iter().any(|part| part.file_bytes() > 0).then(|| {
            let (mut message, mut files) = (outgoing.message.clone(), LargeFiles::default());
            files.take_from(&mut message.parts);
            (message, files)
        });
        Self { outgoing, blocking, lightened }
    }

    pub fn params(&self, revision: Revision) -> Params<'_> {
        let Outgoing { message, metadata, accepted_output_modes } = self.outgoing;
        let mut configuration = match revision {
            Revision::V03 => json!({"blocking": self.blocking}),
            Revision::V10 => json!({"returnImmediately": !self.blocking}),
        };
        // Early 0.2 requires the list even when it is empty.
        if revision == Revision::V03 || !accepted_output_modes.is_empty() {
            configuration["acceptedOutputModes"] = json!(accepted_output_modes);
        }
        let (message, files) = match &self.lightened {
            Some((message, files)) => (message, files.clone()),
            None => (message, LargeFiles::default()),
        };
        let (message, members) = (Some(Spelled(revision, message)), json!({"configuration": configuration}));
        Params { message, members, metadata: metadata.as_ref(), files }
    }
}

pub(super) fn to_json(body: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(body).expect("the model has only text keys")
}

/// Its length is announced, since some servers take no chunks.
pub(super) fn with_body(request: RequestBuilder, json: Vec<u8>, files: LargeFiles) -> RequestBuilder {
    let request = request.header(CONTENT_TYPE, "application/json");
    if files.is_empty() {
        return request.body(json);
    }
    let pieces = files.put_into(json.into());
    request
        .header(CONTENT_LENGTH, pieces.bytes())
        .body(Body::wrap_stream(stream::iter(pieces).map(std::io::Result::Ok)))
}
