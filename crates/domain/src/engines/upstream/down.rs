//! What comes down: all that the agent answered, except its whereabouts, its metadata and the text of its failures.

use std::collections::HashMap;

use a2a::{ArtifactUpdate, Content, Message, Part, Revision, plain::parts_to_text};
use a2a_client::{
    call::{Client, FinalStatus},
    marks,
};
use serde_json::Value;
use types::tasks::TaskState;

use super::{Upstream, up::retain};
use crate::engines::{Ending, Failure, Output};

const LONGEST_CAUSE: usize = 1_000;

/// Serves one turn.
pub(super) struct Descent<'a> {
    engine: &'a Upstream,
    client: Client,
    output: &'a dyn Output,
    /// By the agent's address. A polled task repeats its files.
    served: HashMap<String, Content>,
}

impl<'a> Descent<'a> {
    pub fn new(engine: &'a Upstream, client: Client, output: &'a dyn Output) -> Self {
        Self { engine, client, output, served: HashMap::new() }
    }

    pub async fn artifact(&mut self, mut update: ArtifactUpdate) -> Result<(), Failure> {
        let artifact = &mut update.artifact;
        self.sift(&mut artifact.parts, &mut artifact.metadata, &mut artifact.extensions).await?;
        self.output.artifact(update);
        Ok(())
    }

    pub fn task_metadata(&self, metadata: Value) {
        let mut metadata = Some(metadata);
        retain(&mut metadata, |key, _| self.passes(key));
        metadata.into_iter().for_each(|metadata| self.output.metadata(metadata));
    }

    pub async fn ending(mut self, FinalStatus { state, message }: FinalStatus) -> Result<Ending, Failure> {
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
        let said = message.as_ref().map(|message| parts_to_text(&message.parts, Value::to_string)).unwrap_or_default();
        let said: String = said.chars().take(LONGEST_CAUSE).collect();
        let cause = format!("The counterparty's task ended as {}. {said}", state.name(Revision::V03));
        // A demand for authentication is the team's to meet, and may name the counterparty's addresses.
        let passes = self.engine.options.pass_failures && state == a2a::TaskState::Failed;
        Ok(Failure { message: self.message(message.filter(|_| passes)).await?, ..Failure::lasting(cause.trim_end()) })
    }

    async fn message(&mut self, message: Option<Message>) -> Result<Option<Box<Message>>, Failure> {
        let Some(Message { mut parts, mut metadata, mut extensions, .. }) = message else { return Ok(None) };
        self.sift(&mut parts, &mut metadata, &mut extensions).await?;
        Ok(Some(Box::new(Message { parts, metadata, extensions, ..Message::default() })))
    }

    async fn sift(
        &mut self,
        parts: &mut [Part],
        metadata: &mut Option<Value>,
        extensions: &mut Vec<String>,
    ) -> Result<(), Failure> {
        retain(metadata, |key, _| self.passes(key));
        extensions.retain(|uri| self.passes(uri));
        for part in parts {
            let is_question = marks::is_call_to_caller(part);
            retain(&mut part.metadata, |key, value| self.passes(key) || (is_question && marks::is_mark(key, value)));
            if let Content::Url(address) = &part.content
                && let Some(served) = Box::pin(self.serve(address)).await?
            {
                part.content = served;
            }
        }
        Ok(())
    }

    /// An extension keeps its metadata under its URI.
    fn passes(&self, key: &str) -> bool {
        self.engine.options.pass_metadata || self.engine.extensions.iter().any(|uri| key.starts_with(uri))
    }

    /// None for an address that is not the agent's own.
    async fn serve(&mut self, address: &str) -> Result<Option<Content>, Failure> {
        let Some(url) = self.client.own_address(address) else { return Ok(None) };
        if !self.served.contains_key(address) {
            let bytes = self.client.download(&url).await.map_err(|error| Failure {
                may_pass: error.is_transient(),
                ..Failure::lasting(format!("A file in the counterparty's answer could not be fetched: {error}."))
            })?;
            self.served.insert(address.into(), self.output.serve_file(bytes));
        }
        Ok(self.served.get(address).cloned())
    }
}
