//! A task as Doorplate holds it, between its row and its shape in the protocol.

use std::{borrow::Cow, collections::BTreeMap};

use a2a::{
    Artifact, Json, Message, Part, Role, Status, Task, merge_metadata,
    plain::{PlainAnswer, parts_to_text},
};
use types::{
    ConversationId, ReplicaId, TaskId, Timestamp,
    tasks::{ArtifactView, ModelDetails, Remark, TaskState, TaskView},
};

use super::files::{self, TaskFiles};
use crate::{
    Error, Result,
    engines::{Exchange, Failure, Usage},
    store::{json_text::JsonText, rows::task},
};

/// Worded as a failure, because some clients show it where the answer would be.
const FAILED: &str = "The agent failed to answer this message.";
const RETRY_ADVICE: &str = " Please try again later.";
/// Ends a stopped answer as a model sees it later. Providers refuse an empty one.
const STOPPED: &str = "[The caller stopped this answer.]";

/// A digest of a task's opening message, which is the same for a retry.
pub(crate) type RetryKey = [u8; 16];

/// The fields are those of [`task::Model`], parsed. In all parts, references stand for the bytes in `files`.
#[derive(Clone, Debug)]
pub struct TaskRecord {
    pub id: TaskId,
    pub conversation: ConversationId,
    pub context_id: String,
    pub state: TaskState,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub(crate) usage: Usage,
    pub(super) status_message: Option<Message>,
    pub cause: Option<String>,
    pub(crate) engine_state: Option<String>,
    pub history: Vec<Message>,
    pub(super) artifacts: Vec<Artifact>,
    pub metadata: Option<Json>,
    pub(super) files: TaskFiles,
    pub remarks: Vec<Remark>,
    pub(super) model_details: Option<Box<ModelDetails>>,
    pub(super) stored_bytes: i64,
}

impl TaskRecord {
    pub(super) fn opening(
        conversation: ConversationId,
        context_id: String,
        message: Message,
        files: TaskFiles,
    ) -> Self {
        let now = Timestamp::now();
        Self {
            id: TaskId::generate(),
            conversation,
            context_id,
            state: TaskState::Working,
            created_at: now,
            updated_at: now,
            usage: Usage::default(),
            status_message: None,
            cause: None,
            engine_state: None,
            history: vec![message],
            artifacts: Vec::new(),
            metadata: None,
            files,
            remarks: Vec::new(),
            model_details: None,
            stored_bytes: 0,
        }
    }

    pub(super) fn row(&self, retry_key: Option<RetryKey>, replica_id: Option<ReplicaId>) -> Result<task::Model> {
        Ok(task::Model {
            id: self.id,
            conversation_id: self.conversation,
            context_id: self.context_id.clone(),
            state: self.state,
            created_at: self.created_at,
            updated_at: self.updated_at,
            input_tokens: self.usage.input_tokens,
            output_tokens: self.usage.output_tokens,
            cost: self.usage.cost,
            estimated: self.usage.estimated,
            retry_key: retry_key.map(Vec::from),
            replica_id,
            status_message: self.status_message.as_ref().map(JsonText::new).transpose()?,
            cause: self.cause.clone(),
            engine_state: self.engine_state.clone(),
            history: JsonText::new(&self.history)?,
            artifacts: JsonText::new(&self.artifacts)?,
            metadata: self.metadata.as_ref().map(JsonText::new).transpose()?,
            file_bytes: i64::try_from(self.files.total_bytes).map_err(Error::internal)?,
            remarks: (!self.remarks.is_empty()).then(|| JsonText::new(&self.remarks)).transpose()?,
            is_indexed: false,
            has_push: false,
            stored_bytes: self.stored_bytes,
            model_details: self.model_details.as_deref().map(JsonText::new).transpose()?,
        })
    }

    /// Takes a task that waits for input back to work. Its question and the `reply` enter the history.
    pub(super) fn resume(&mut self, reply: Message) {
        self.history.extend(self.status_message.take().into_iter().chain([reply]));
        (self.state, self.updated_at) = (TaskState::Working, Timestamp::now());
    }

    /// Ends the turn in `state`, with what the agent says of it.
    pub(super) fn end(&mut self, state: TaskState, message: Option<Message>) {
        (self.state, self.updated_at) = (state, Timestamp::now());
        self.status_message = message.map(|mut message| {
            self.files.take_from(&mut message.parts);
            Message { message_id: format!("{}-{}", self.id, self.history.len()), role: Role::Agent, ..message }
        });
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        tracing::warn!(task = %self.id, conversation = %self.conversation, cause = failure.gist(), "a turn failed");
        let Failure { cause, may_pass, message, .. } = failure;
        let notice = || Part::text(format!("{FAILED}{}", if may_pass { RETRY_ADVICE } else { "" }));
        let message = message.map_or_else(|| Message { parts: vec![notice()], ..Message::default() }, |told| *told);
        self.end(TaskState::Failed, Some(message));
        self.cause = Some(storable(&cause).into_owned());
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = &Part> {
        let in_messages = self.history.iter().chain(&self.status_message).flat_map(|message| &message.parts);
        self.artifacts.iter().flat_map(|artifact| &artifact.parts).chain(in_messages)
    }

    /// What counts towards the limit on a task's files: those that are stored, or those in its parts if that is more.
    pub(super) fn file_bytes(&self) -> usize {
        self.files.total_bytes.max(files::inline_bytes(self.parts()))
    }

    /// What the team sees of the task.
    pub(crate) fn into_view(self) -> TaskView {
        let files_from = |role| {
            let messages = self.history.iter().chain(&self.status_message).filter(|message| message.role == role);
            files::views(messages.flat_map(|message| &message.parts))
        };
        let PlainAnswer { text: answer, data } = PlainAnswer::of(&self.artifacts);
        let Usage { input_tokens, output_tokens, estimated, .. } = self.usage;
        TaskView {
            files_from_caller: files_from(Role::User),
            files_from_agent: files_from(Role::Agent),
            artifacts: self.artifacts.into_iter().map(artifact_view).collect(),
            notice: self.status_message.map(|message| parts_to_text(&message.parts).into_owned()),
            thread: self.context_id,
            state: self.state,
            created_at: self.created_at,
            answer,
            data,
            remarks: self.remarks,
            cause: self.cause,
            input_tokens,
            output_tokens,
            estimated,
            model: self.model_details.map(|details| *details).unwrap_or_default(),
        }
    }

    /// The task as its caller sees it: without remarks, cause or spend.
    pub fn task(&self) -> Task {
        let mut task = self.task_with(self.status(), self.metadata.clone());
        task.artifacts = self.artifacts_for_caller();
        task
    }

    pub fn artifacts_for_caller(&self) -> Vec<Artifact> {
        let mut artifacts = self.artifacts.clone();
        artifacts.iter_mut().for_each(|artifact| self.files.put_into(&mut artifact.parts));
        artifacts
    }

    /// The task as it was when it was submitted.
    pub(super) fn submitted(&self) -> Task {
        self.task_with(
            Status { state: a2a::TaskState::Submitted, message: None, timestamp_ms: Some(self.created_at.0) },
            None,
        )
    }

    fn task_with(&self, status: Status, mut metadata: Option<Json>) -> Task {
        merge_metadata(&mut metadata, Some(Json::of(&BTreeMap::from([("conversationId", self.conversation)]))));
        Task {
            id: self.id.to_string(),
            context_id: self.context_id.clone(),
            status,
            artifacts: Vec::new(),
            history: self.history.iter().map(|message| self.addressed(message)).collect(),
            metadata,
        }
    }

    pub fn status(&self) -> Status {
        let message = self.status_message.as_ref().map(|message| self.addressed(message));
        Status { state: protocol_state(self.state), message, timestamp_ms: Some(self.updated_at.0) }
    }

    fn addressed(&self, message: &Message) -> Message {
        let mut message = message.clone();
        (message.task_id, message.context_id) = (Some(self.id.to_string()), Some(self.context_id.clone()));
        self.files.put_into(&mut message.parts);
        message
    }

    /// What the caller said in this task, as text, with JSON parts spelled out.
    pub(crate) fn asked(&self) -> String {
        let said = self.history.iter().filter(|message| message.role == Role::User);
        said.map(|message| parts_to_text(&message.parts)).collect::<Vec<_>>().join("\n")
    }

    /// The caller's files are only named.
    pub(super) fn into_exchange(self) -> Exchange {
        let mut answered = PlainAnswer::of(&self.artifacts).text;
        if self.state == TaskState::Canceled {
            answered = format!("{answered} {STOPPED}").trim_start().into();
        }
        let mut asked = self.asked();
        for file in self.history.iter().flat_map(|message| &message.parts).filter(|part| part.is_file()) {
            let name = file.filename.as_deref().unwrap_or("A file");
            asked.extend(["\n[", name, " came with this message, and is no longer shown.]"]);
        }
        let reasoning = self.remarks.into_iter().filter_map(|remark| match remark {
            Remark::Reasoning { text } => Some(text),
            Remark::Tool { .. } => None,
        });
        Exchange { asked, answered, reasoning: reasoning.collect() }
    }
}

impl TryFrom<task::Model> for TaskRecord {
    type Error = Error;

    fn try_from(row: task::Model) -> Result<Self> {
        let (input_tokens, output_tokens) = (row.input_tokens, row.output_tokens);
        Ok(Self {
            id: row.id,
            conversation: row.conversation_id,
            context_id: row.context_id,
            state: row.state,
            created_at: row.created_at,
            updated_at: row.updated_at,
            usage: Usage { input_tokens, output_tokens, cost: row.cost, estimated: row.estimated },
            status_message: row.status_message.as_ref().map(JsonText::parse).transpose()?,
            cause: row.cause,
            stored_bytes: row.stored_bytes,
            engine_state: row.engine_state,
            history: row.history.parse()?,
            artifacts: row.artifacts.parse()?,
            metadata: row.metadata.as_ref().map(JsonText::parse).transpose()?,
            files: TaskFiles::stored_with(usize::try_from(row.file_bytes).map_err(Error::internal)?),
            remarks: row.remarks.as_ref().map(JsonText::parse).transpose()?.unwrap_or_default(),
            model_details: row.model_details.as_ref().map(JsonText::parse).transpose()?.map(Box::new),
        })
    }
}

pub(super) fn protocol_state(state: TaskState) -> a2a::TaskState {
    match state {
        TaskState::Working => a2a::TaskState::Working,
        TaskState::InputRequired => a2a::TaskState::InputRequired,
        TaskState::Completed => a2a::TaskState::Completed,
        TaskState::Failed => a2a::TaskState::Failed,
        TaskState::Canceled => a2a::TaskState::Canceled,
        TaskState::Rejected => a2a::TaskState::Rejected,
    }
}

fn artifact_view(artifact: Artifact) -> ArtifactView {
    let (PlainAnswer { text, data }, files) =
        (PlainAnswer::of(std::slice::from_ref(&artifact)), files::views(&artifact.parts));
    ArtifactView { id: artifact.artifact_id, name: artifact.name, description: artifact.description, text, data, files }
}

/// PostgreSQL cannot store a NUL.
pub(crate) fn storable(text: &str) -> Cow<'_, str> {
    if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() }
}
