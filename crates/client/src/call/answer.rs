//! A turn's events, added up.

use a2a::TaskState;
use serde_json::Value;

use super::CallEvent;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    /// Unknown until the turn ends.
    pub state: TaskState,
    pub text: String,
    pub data: Vec<Value>,
    /// The question that the agent asks, or why it failed.
    pub note: Option<String>,
    pub remarks: Vec<String>,
    pub context_id: Option<String>,
    pub task_id: Option<String>,
}

impl Answer {
    pub fn add(&mut self, event: CallEvent) {
        match event {
            CallEvent::Began { task_id, context_id } => (self.task_id, self.context_id) = (task_id, context_id),
            CallEvent::Text(piece) => self.text.push_str(&piece),
            CallEvent::Data(data) => self.data.push(data),
            CallEvent::End(ending) => (self.state, self.note) = (ending.state, ending.note),
            other => self.remarks.extend(other.as_remark()),
        }
    }
}

impl CallEvent {
    /// The event in words, if it is shown beside the answer rather than in it.
    pub fn as_remark(&self) -> Option<String> {
        match self {
            Self::Remark(remark) => Some(remark.clone()),
            Self::Tool(name) => Some(format!("Used the tool {name}.")),
            Self::File(file) => Some(format!("Sent {file}, which is not shown.")),
            _ => None,
        }
    }
}
