//! What comes down: all that the agent answered, except its whereabouts, its metadata and the text of its failures.

use std::{collections::HashMap, time::Duration};

use a2a::{ArtifactUpdate, Content, Json, Message, Part, Revision, plain::parts_to_text, retain_metadata};
use a2a_client::{
    call::{CallError, Client, FinalStatus, Seen},
    marks,
};
use bytes::Bytes;
use types::tasks::TaskState;
use url::Url;

use super::Upstream;
use crate::engines::{Ending, FILE_SCHEME, Failure, Output};

const LONGEST_CAUSE: usize = 1_000;
/// Of the files that are fetched for one task.
const MOST_ADDRESSES: usize = 1_000;
const LONGEST_ADDRESS: usize = 8_192;
/// In seconds, before each further try at a file.
const PAUSES: [u64; 5] = [1, 2, 4, 8, 15];

/// Serves one turn.
pub(super) struct AnswerRelay<'a> {
    engine: &'a Upstream,
    client: Client,
    output: &'a dyn Output,
    /// As in [`super::UpstreamTask`].
    pub served: HashMap<String, String>,
}

impl<'a> AnswerRelay<'a> {
    pub fn new(engine: &'a Upstream, client: Client, served: HashMap<String, String>, output: &'a dyn Output) -> Self {
        Self { engine, client, output, served }
    }

    pub async fn artifact(&mut self, mut update: ArtifactUpdate, seen: Seen) -> Result<(), Failure> {
        let artifact = &mut update.artifact;
        self.sift(&mut artifact.parts, &mut artifact.metadata, &mut artifact.extensions, seen).await?;
        if seen == Seen::InUpdate {
            self.output.artifact(update)
        } else {
            self.output.artifact_copy(update)
        }
        Ok(())
    }

    pub async fn settle(&self) {
        self.output.memory().settle(self.output.gained_bytes()).await;
    }

    pub fn task_metadata(&self, metadata: Json) {
        let mut metadata = Some(metadata);
        retain_metadata(&mut metadata, |key, _| self.passes(key));
        metadata.into_iter().for_each(|metadata| self.output.metadata(metadata));
    }

    pub async fn ending(&mut self, FinalStatus { state, message }: FinalStatus) -> Result<Ending, Failure> {
        let state = match state {
            a2a::TaskState::Completed => TaskState::Completed,
            a2a::TaskState::InputRequired => TaskState::InputRequired,
            a2a::TaskState::Rejected => TaskState::Rejected,
            a2a::TaskState::Canceled => TaskState::Canceled,
            _ => return Err(self.failure(state, message).await?),
        };
        Ok(Ending { state, message: self.message(message).await? })
    }

    async fn failure(&mut self, state: a2a::TaskState, message: Option<Message>) -> Result<Failure, Failure> {
        let said = message.as_ref().map(|message| parts_to_text(&message.parts)).unwrap_or_default();
        let said: String = said.chars().take(LONGEST_CAUSE).collect();
        let ended = format!("The counterparty's task ended as {}.", state.name(Revision::V03));
        let failure = Failure::quoting(format!("{ended} {said}").trim_end(), ended);
        // A demand for authentication is the team's to meet, and may name the counterparty's addresses.
        let passes = self.engine.options.pass_failures && state == a2a::TaskState::Failed;
        Ok(Failure { message: self.message(message.filter(|_| passes)).await?, ..failure })
    }

    async fn message(&mut self, message: Option<Message>) -> Result<Option<Box<Message>>, Failure> {
        let Some(Message { mut parts, mut metadata, mut extensions, .. }) = message else { return Ok(None) };
        self.sift(&mut parts, &mut metadata, &mut extensions, Seen::InUpdate).await?;
        Ok(Some(Box::new(Message { parts, metadata, extensions, ..Message::default() })))
    }

    async fn sift(
        &mut self,
        parts: &mut [Part],
        metadata: &mut Option<Json>,
        extensions: &mut Vec<String>,
        seen: Seen,
    ) -> Result<(), Failure> {
        retain_metadata(metadata, |key, _| self.passes(key));
        extensions.retain(|uri| self.passes(uri));
        for part in parts {
            let is_question = marks::is_call_to_caller(part);
            retain_metadata(&mut part.metadata, |key, value| {
                self.passes(key) || (is_question && marks::is_mark(key, value))
            });
            if let Content::Url(address) = &part.content
                && let Some(served) = Box::pin(self.serve(address, seen)).await?
            {
                part.content = Content::Url(served);
                self.settle().await;
            }
        }
        Ok(())
    }

    /// An extension keeps its metadata under its URI.
    fn passes(&self, key: &str) -> bool {
        self.engine.options.pass_metadata || self.engine.extensions.iter().any(|uri| key.starts_with(uri))
    }

    /// None for an address that is not the agent's own. What is at an address can change, so a file is fetched anew
    /// whenever it is sent anew, and once more when the task rests.
    async fn serve(&mut self, address: &str, seen: Seen) -> Result<Option<String>, Failure> {
        if address.starts_with(FILE_SCHEME) {
            return Err(Failure::lasting(format!("A file in the counterparty's answer has a {FILE_SCHEME} address.")));
        }
        let Some(url) = self.client.own_address(address) else { return Ok(None) };
        if address.len() > LONGEST_ADDRESS
            || (self.served.len() >= MOST_ADDRESSES && !self.served.contains_key(address))
        {
            let limit = format!("more than {MOST_ADDRESSES} addresses, or at one of over {LONGEST_ADDRESS} bytes");
            return Err(Failure::lasting(format!("The counterparty's answer has files at {limit}.")));
        }
        let known = self.served.get(address).filter(|_| seen != Seen::InUpdate).cloned();
        if known.is_some() && seen == Seen::InWorkingTask {
            return Ok(known);
        }
        match self.download(&url).await {
            Ok(bytes) => self.served.insert(address.into(), self.output.serve_file(bytes)),
            // The address has expired since.
            Err(error) if known.is_some() && !error.is_transient() => return Ok(known),
            Err(error) => {
                let cause = |error| format!("A file in the counterparty's answer could not be fetched: {error}.");
                let failure = Failure::quoting(cause(error.to_string()), cause(error.gist()));
                return Err(Failure { may_pass: error.is_transient(), ..failure });
            }
        };
        Ok(self.served.get(address).cloned())
    }

    async fn download(&self, url: &Url) -> Result<Bytes, CallError> {
        for seconds in PAUSES {
            match self.client.download(url).await {
                Err(error) if error.is_transient() => tokio::time::sleep(Duration::from_secs(seconds)).await,
                outcome => return outcome,
            }
        }
        self.client.download(url).await
    }
}
