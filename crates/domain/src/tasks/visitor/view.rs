use a2a::{
    Json, Role,
    plain::{PlainAnswer, parts_to_text},
};
use serde::{Deserialize, Serialize};
use types::{
    TaskId,
    conversations::FollowUp,
    tasks::{FileView, Remark, TaskState},
};

use crate::{
    publishing::access::Visitor,
    tasks::{TaskRecord, files},
};

const MOST_SOURCES: usize = 20;

/// A task as its visitor sees it: without cause, spend or metadata, and with remarks only if visibility is open.
pub struct VisitorTurn {
    pub id: TaskId,
    pub state: TaskState,
    /// The visitor's messages, with the agent's questions between them.
    pub messages: Vec<FollowUp>,
    pub answer: String,
    pub data: Vec<Json>,
    /// A closing message, a question, or that it failed.
    pub notice: Option<String>,
    pub sources: Vec<Source>,
    pub files: Vec<FileView>,
    pub remarks: Vec<Remark>,
}

#[derive(Deserialize, Serialize)]
pub struct Source {
    pub title: String,
    pub url: Option<String>,
}

impl VisitorTurn {
    pub fn of(record: &TaskRecord, visitor: &Visitor) -> Self {
        let PlainAnswer { text: answer, data } = PlainAnswer::of(&record.artifacts);
        let messages = record.history.iter().map(|message| FollowUp {
            from_agent: message.role == Role::Agent,
            text: parts_to_text(&message.parts).into_owned(),
        });
        Self {
            id: record.id,
            state: record.state,
            messages: messages.collect(),
            answer,
            data,
            notice: record.status_message.as_ref().map(|message| parts_to_text(&message.parts).into_owned()),
            sources: record.metadata.as_ref().map(sources).unwrap_or_default(),
            files: files::views(record.parts()),
            remarks: if visitor.sees_remarks() { record.remarks.clone() } else { Vec::new() },
        }
    }

    /// About the size of its texts.
    pub fn bytes(&self) -> usize {
        let messages = self.messages.iter().map(|message| message.text.len());
        let remarks = self.remarks.iter().map(|(Remark::Reasoning { text } | Remark::Tool { name: text })| text.len());
        let rest = [&self.answer].into_iter().chain(&self.notice).map(String::len);
        messages.chain(remarks).chain(rest).chain(self.data.iter().map(|data| data.as_str().len())).sum()
    }
}

/// An upstream agent may put anything under this name.
fn sources(metadata: &Json) -> Vec<Source> {
    #[derive(Deserialize)]
    struct Metadata {
        sources: Vec<Source>,
    }
    let found = serde_json::from_str::<Metadata>(metadata.as_str());
    found.into_iter().flat_map(|found| found.sources).take(MOST_SOURCES).collect()
}
