//! A task as Doorplate holds it, between its row and its shape in the protocol.

use std::borrow::Cow;

use a2a::{Artifact, Message, Part, Role, Status, Task, parts_to_text};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use types::{
    ConversationId, ReplicaId, TaskId, Timestamp,
    tasks::{Remark, TaskState, TaskView},
};

use crate::{
    Error, Result,
    engines::{Exchange, Usage},
    store::{json_text::JsonText, rows::task},
};

pub const ANSWER_ARTIFACT: &str = "answer";
/// Worded as a failure, because some clients show it where the answer would be.
const FAILURE_NOTICE: &str = "The agent failed to answer this message. Please try again later.";

/// A digest of a task's opening message, which is the same for a retry.
pub(crate) type RetryKey = [u8; 16];

/// The id of the artifact that holds the answer's `index`th JSON part.
pub fn data_artifact(index: usize) -> String {
    format!("data-{}", index + 1)
}

/// The fields are those of [`task::Model`], parsed.
#[derive(Clone, Debug)]
pub struct TaskRecord {
    pub id: TaskId,
    pub conversation: ConversationId,
    pub context_id: String,
    pub state: TaskState,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub(crate) usage: Usage,
    pub notice: Option<String>,
    pub cause: Option<String>,
    pub(crate) engine_state: Option<String>,
    pub history: Vec<Message>,
    pub answer: String,
    pub data: Vec<Value>,
    pub remarks: Vec<Remark>,
}

impl TaskRecord {
    pub(super) fn opening(conversation: ConversationId, context_id: String, message: Message) -> Self {
        let now = Timestamp::now();
        Self {
            id: TaskId::generate(),
            conversation,
            context_id,
            state: TaskState::Working,
            created_at: now,
            updated_at: now,
            usage: Usage::default(),
            notice: None,
            cause: None,
            engine_state: None,
            history: vec![message],
            answer: String::new(),
            data: Vec::new(),
            remarks: Vec::new(),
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
            notice: self.notice.clone(),
            cause: self.cause.clone(),
            engine_state: self.engine_state.clone(),
            history: JsonText::new(&self.history)?,
            answer: self.answer.clone(),
            answer_data: json_list(&self.data)?,
            remarks: json_list(&self.remarks)?,
        })
    }

    /// Takes a task that waits for input back to work. Its question and the `reply` enter the history.
    pub(super) fn resume(&mut self, reply: Message) {
        self.history.extend(self.notice_message().into_iter().chain([reply]));
        (self.state, self.notice, self.updated_at) = (TaskState::Working, None, Timestamp::now());
    }

    /// The caller is told only that it failed. `cause` is for the team.
    pub(super) fn fail(&mut self, cause: &str) {
        (self.state, self.updated_at) = (TaskState::Failed, Timestamp::now());
        (self.notice, self.cause) = (Some(FAILURE_NOTICE.into()), Some(storable(cause).into_owned()));
    }

    /// What the team sees of the task.
    pub(crate) fn into_view(self) -> TaskView {
        let Self { context_id: thread, state, created_at, answer, data, remarks, notice, cause, .. } = self;
        let Usage { input_tokens, output_tokens, estimated, .. } = self.usage;
        TaskView {
            thread,
            state,
            created_at,
            answer,
            data,
            remarks,
            notice,
            cause,
            input_tokens,
            output_tokens,
            estimated,
        }
    }

    /// The task as its caller sees it: without remarks, cause or spend.
    pub fn task(&self) -> Task {
        let artifact = |id: String, part| Artifact { name: Some(id.clone()), artifact_id: id, parts: vec![part] };
        let text = (!self.answer.is_empty()).then(|| artifact(ANSWER_ARTIFACT.into(), Part::text(&self.answer)));
        let data = self.data.iter().enumerate().map(|(n, data)| artifact(data_artifact(n), Part::data(data.clone())));
        self.task_with(self.status(), text.into_iter().chain(data).collect())
    }

    /// The task as it was when it was submitted.
    pub(super) fn submitted(&self) -> Task {
        let status = Status { state: a2a::TaskState::Submitted, message: None, timestamp_ms: Some(self.created_at.0) };
        self.task_with(status, Vec::new())
    }

    fn task_with(&self, status: Status, artifacts: Vec<Artifact>) -> Task {
        Task {
            id: self.id.to_string(),
            context_id: self.context_id.clone(),
            status,
            artifacts,
            history: self.history.iter().map(|message| self.addressed(message.clone())).collect(),
            metadata: Some(json!({ "conversationId": self.conversation })),
        }
    }

    pub fn status(&self) -> Status {
        let state = match self.state {
            TaskState::Working => a2a::TaskState::Working,
            TaskState::InputRequired => a2a::TaskState::InputRequired,
            TaskState::Completed => a2a::TaskState::Completed,
            TaskState::Failed => a2a::TaskState::Failed,
            TaskState::Canceled => a2a::TaskState::Canceled,
        };
        let message = self.notice_message().map(|message| self.addressed(message));
        Status { state, message, timestamp_ms: Some(self.updated_at.0) }
    }

    fn notice_message(&self) -> Option<Message> {
        let id = || format!("{}-{}", self.id, self.history.len());
        self.notice.as_ref().map(|notice| Message::new(id(), Role::Agent, vec![Part::text(notice)]))
    }

    fn addressed(&self, message: Message) -> Message {
        Message { task_id: Some(self.id.to_string()), context_id: Some(self.context_id.clone()), ..message }
    }

    /// What the caller said in this task, as text, with JSON parts spelled out.
    pub(super) fn asked(&self) -> String {
        let said = self.history.iter().filter(|message| message.role == Role::User);
        said.map(|message| parts_to_text(&message.parts, Value::to_string)).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn into_exchange(self) -> Exchange {
        Exchange { asked: self.asked(), answered: self.answer }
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
            notice: row.notice,
            cause: row.cause,
            engine_state: row.engine_state,
            history: row.history.parse()?,
            answer: row.answer,
            data: parsed_list(row.answer_data)?,
            remarks: parsed_list(row.remarks)?,
        })
    }
}

/// None for an empty list.
fn json_list<T: Serialize>(items: &Vec<T>) -> Result<Option<JsonText<Vec<T>>>> {
    (!items.is_empty()).then(|| JsonText::new(items)).transpose()
}

fn parsed_list<T: DeserializeOwned>(json: Option<JsonText<Vec<T>>>) -> Result<Vec<T>> {
    json.map_or(Ok(Vec::new()), |json| json.parse())
}

/// PostgreSQL cannot store a NUL.
pub(crate) fn storable(text: &str) -> Cow<'_, str> {
    if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() }
}
