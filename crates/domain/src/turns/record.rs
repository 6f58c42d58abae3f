//! A task as Doorplate holds it, between its row and its shape in the protocol.

use a2a::{Artifact, Message, Part, Role, Status, Task};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use types::{
    ConversationId, ReplicaId, TaskId, Timestamp,
    tasks::{Remark, TaskState},
};

use crate::{
    Error, Result,
    engines::{Exchange, Usage},
    rows::task,
};

pub const ANSWER_ARTIFACT: &str = "answer";

/// The id of the artifact that holds the answer's `index`th JSON part.
pub fn data_artifact(index: usize) -> String {
    format!("data-{}", index + 1)
}

/// The fields are those of [`task::Model`], parsed.
#[derive(Clone, Debug)]
pub struct Record {
    pub id: TaskId,
    pub conversation: ConversationId,
    pub context_id: String,
    pub state: TaskState,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub usage: Usage,
    pub notice: Option<String>,
    pub cause: Option<String>,
    pub(crate) engine_state: Option<String>,
    pub history: Vec<Message>,
    pub answer: String,
    pub data: Vec<Value>,
    pub remarks: Vec<Remark>,
}

impl Record {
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

    pub(super) fn row(&self, retry_key: Option<Vec<u8>>, replica_id: Option<ReplicaId>) -> Result<task::Model> {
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
            retry_key,
            replica_id,
            notice: self.notice.clone(),
            cause: self.cause.clone(),
            engine_state: self.engine_state.clone(),
            history: json_list(&self.history)?.unwrap_or_default(),
            answer: self.answer.clone(),
            answer_data: json_list(&self.data)?,
            remarks: json_list(&self.remarks)?,
        })
    }

    /// The task as its caller sees it: without remarks, cause or spend.
    pub fn task(&self) -> Task {
        let artifact = |id: String, part| Artifact { name: Some(id.clone()), artifact_id: id, parts: vec![part] };
        let text = (!self.answer.is_empty()).then(|| artifact(ANSWER_ARTIFACT.into(), Part::text(&self.answer)));
        let data = self.data.iter().enumerate().map(|(n, data)| artifact(data_artifact(n), Part::data(data.clone())));
        self.task_with(self.status(), text.into_iter().chain(data).collect())
    }

    /// The task as it was at its birth.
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

    pub(super) fn notice_message(&self) -> Option<Message> {
        let id = || format!("{}-{}", self.id, self.history.len());
        self.notice.as_ref().map(|notice| Message::new(id(), Role::Agent, vec![Part::text(notice)]))
    }

    fn addressed(&self, message: Message) -> Message {
        Message { task_id: Some(self.id.to_string()), context_id: Some(self.context_id.clone()), ..message }
    }

    /// What the caller said in this task, as text, with JSON parts spelled out.
    pub fn asked(&self) -> String {
        let said = self.history.iter().filter(|message| message.role == Role::User);
        said.map(spelled_out).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn into_exchange(self) -> Exchange {
        Exchange { asked: self.asked(), answered: self.answer }
    }
}

impl TryFrom<task::Model> for Record {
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
            history: parsed_list(Some(&row.history))?,
            answer: row.answer,
            data: parsed_list(row.answer_data.as_deref())?,
            remarks: parsed_list(row.remarks.as_deref())?,
        })
    }
}

/// A message as text, JSON parts included.
pub(crate) fn spelled_out(message: &Message) -> String {
    let texts = message.parts.iter().filter_map(|part| match &part.content {
        a2a::Content::Text(text) => Some(text.clone()),
        a2a::Content::Data(data) => Some(data.to_string()),
        a2a::Content::File(_) => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

fn json_list<T: Serialize>(items: &[T]) -> Result<Option<String>> {
    (!items.is_empty()).then(|| serde_json::to_string(items)).transpose().map_err(Error::internal)
}

fn parsed_list<T: DeserializeOwned>(json: Option<&str>) -> Result<Vec<T>> {
    json.map_or(Ok(Vec::new()), serde_json::from_str).map_err(Error::internal)
}
