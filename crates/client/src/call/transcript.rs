//! From the many ways in which agents report a turn to one: each piece of the answer once, in order.

use std::collections::{HashMap, VecDeque};

use a2a::{Artifact, Content, Event, File, FileSource, Message, Part, Role, Status, TaskState};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub enum CallEvent {
    /// The agent's own ids for this turn, as soon as they are known.
    Began {
        task_id: Option<String>,
        context_id: Option<String>,
    },
    /// The next piece of the answer.
    Text(String),
    Data(Value),
    File(File),
    /// What the agent says while it works.
    Remark(String),
    /// The name of a tool that it uses. Neither the tool's input nor its result is ever reported.
    Tool(String),
    End(FinalStatus),
}

impl CallEvent {
    /// Roughly the bytes that keeping it takes.
    pub(super) fn weight(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Remark(text) | Self::Tool(text) => text.len() + size_of::<String>(),
            Self::Data(data) => data.to_string().len() + size_of::<Value>(),
            Self::File(File { source: FileSource::Url(text) | FileSource::Base64(text), .. }) => {
                text.len() + size_of::<File>()
            }
            Self::Began { .. } | Self::End(_) => 0,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FinalStatus {
    /// Terminal or interrupted.
    pub state: TaskState,
    /// The question that the agent asks, or why it failed.
    pub note: Option<String>,
}

/// Between texts that were not written as one.
const PARAGRAPH: &str = "\n\n";

#[derive(Default)]
pub(super) struct Transcript {
    ready: VecDeque<CallEvent>,
    task_id: Option<String>,
    has_begun: bool,
    has_ended: bool,
    has_answered: bool,
    artifacts: HashMap<String, Reported>,
    /// The artifact that the last text came from.
    writing: Option<String>,
    last_remark: Option<Message>,
    /// A waiting state in a stream's snapshot of a task, which may date from before this turn.
    waiting: Option<Status>,
}

/// How much of an artifact has been reported.
#[derive(Default)]
struct Reported {
    text: String,
    others: Vec<Part>,
}

impl Transcript {
    pub fn next_event(&mut self) -> Option<CallEvent> {
        self.ready.pop_front()
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn task_id(&self) -> Option<&str> {
        self.task_id.as_deref()
    }

    /// Takes these artifacts as already reported.
    pub fn skip(&mut self, artifacts: Vec<Artifact>) {
        artifacts.into_iter().for_each(|artifact| self.artifact(artifact, false));
        *self = Self { artifacts: std::mem::take(&mut self.artifacts), ..Self::default() };
    }

    pub fn read(&mut self, event: Event, is_streamed: bool) {
        match event {
            // Inside a task's stream, a bare message is a remark.
            Event::Message(message) if self.task_id.is_some() => self.remark(message),
            Event::Message(message) => {
                self.begin(String::new(), message.context_id.clone().unwrap_or_default());
                self.status(Status { state: TaskState::Completed, message: Some(message), timestamp_ms: None });
            }
            Event::Task(mut task) => {
                self.begin(task.id, task.context_id);
                task.artifacts.into_iter().for_each(|artifact| self.artifact(artifact, false));
                if task.status.state == TaskState::Completed && self.last_remark.is_none() {
                    self.last_remark = task.history.pop().filter(|message| message.role == Role::Agent);
                }
                if is_streamed && task.status.state.is_interrupted() {
                    self.waiting = Some(task.status);
                } else {
                    self.status(task.status);
                }
            }
            Event::Status { task_id, context_id, status } => {
                self.begin(task_id, context_id);
                self.status(status);
            }
            Event::Artifact { task_id, context_id, artifact, append, .. } => {
                self.begin(task_id, context_id);
                self.artifact(artifact, append);
            }
        }
    }

    pub fn stream_closed(&mut self) {
        if let Some(status) = self.waiting.take() {
            self.status(status);
        }
    }

    fn begin(&mut self, task_id: String, context_id: String) {
        if !std::mem::replace(&mut self.has_begun, true) {
            let [task_id, context_id] = [task_id, context_id].map(|id| (!id.is_empty()).then_some(id));
            self.task_id.clone_from(&task_id);
            self.ready.push_back(CallEvent::Began { task_id, context_id });
        }
    }

    fn status(&mut self, Status { state, message, .. }: Status) {
        self.waiting = None;
        let message = message.filter(|message| message.role == Role::Agent);
        if !state.is_terminal() && !state.is_interrupted() {
            return message.into_iter().for_each(|message| self.remark(message));
        }

        let mut note = None;
        if state == TaskState::Completed && !self.has_answered {
            // Without an artifact, the answer is the agent's last word. Data in a working message may be a tool's.
            let last_words = self.last_remark.take().into_iter().flat_map(|remark| remark.parts);
            let texts = last_words.filter(|part| part.as_text().is_some()).collect();
            let parts = message.map_or(texts, |message| message.parts);
            self.artifact(Artifact { artifact_id: super::fresh_id(), name: None, parts }, false);
        } else if let Some(message) = message.filter(|_| state != TaskState::Completed) {
            let parts = message.parts.into_iter().filter(|part| matches!(kind_of(part), Kind::Content));
            let (texts, others): (Vec<_>, Vec<_>) = parts.partition(|part| part.as_text().is_some());
            note = Some(Vec::from_iter(texts.iter().filter_map(Part::as_text)).join("\n"));
            // A question may come with a form to fill in.
            others.into_iter().filter(|_| state.is_interrupted()).for_each(|part| self.other(part));
        }
        self.ready.push_back(CallEvent::End(FinalStatus { state, note: note.filter(|note| !note.is_empty()) }));
        self.has_ended = true;
    }

    fn remark(&mut self, message: Message) {
        // Polling shows the same status again and again.
        if self.last_remark.as_ref() == Some(&message) {
            return;
        }
        for part in &message.parts {
            match (kind_of(part), part.as_text()) {
                (Kind::Work(event), _) => self.ready.extend(event),
                (Kind::Content, text) => self.ready.extend(text.map(|text| CallEvent::Remark(text.to_owned()))),
            }
        }
        self.last_remark = Some(message);
    }

    fn artifact(&mut self, Artifact { artifact_id, parts, .. }: Artifact, append: bool) {
        let mut reported = self.artifacts.remove(&artifact_id).unwrap_or_default();
        let (mut text, mut others) = (String::new(), Vec::new());
        for part in parts {
            match (kind_of(&part), &part.content) {
                (Kind::Content, Content::Text(piece)) => text.push_str(piece),
                _ => others.push(part),
            }
        }

        // An artifact that is sent whole mostly repeats what was streamed. What is out cannot be taken back, so one
        // that says something else follows as a new paragraph.
        let mut continues = self.writing.as_ref() == Some(&artifact_id);
        if !append {
            if let Some(rest) = text.strip_prefix(&reported.text) {
                text = rest.to_owned();
            } else if reported.text.trim_start().starts_with(text.trim()) {
                text.clear();
            } else {
                (reported.text, continues) = (String::new(), false);
            }
            let repeated = others.iter().zip(&reported.others).take_while(|(new, old)| new == old).count();
            reported.others.truncate(repeated);
            others.drain(..repeated);
        }

        if !text.is_empty() {
            reported.text.push_str(&text);
            let is_new_paragraph = self.writing.replace(artifact_id.clone()).is_some() && !continues;
            self.ready.push_back(CallEvent::Text(if is_new_paragraph { format!("{PARAGRAPH}{text}") } else { text }));
            self.has_answered = true;
        }
        reported.others.extend(others.iter().cloned());
        others.into_iter().for_each(|part| self.other(part));
        self.artifacts.insert(artifact_id, reported);
    }

    fn other(&mut self, part: Part) {
        if let Kind::Work(event) = kind_of(&part) {
            return self.ready.extend(event);
        }
        self.has_answered = true;
        self.ready.push_back(match part.content {
            Content::Text(text) => CallEvent::Text(text),
            Content::Data(data) => CallEvent::Data(data),
            Content::File(file) => CallEvent::File(*file),
        });
    }
}

enum Kind {
    Content,
    /// Part of the agent's work, and what may be told of it.
    Work(Option<CallEvent>),
}

/// A2A has no mark for reasoning or tool use, so this knows Google ADK's and Doorplate's.
fn kind_of(part: &Part) -> Kind {
    let mark = |name| part.metadata.as_ref().map_or(&Value::Null, |metadata| &metadata[name]);
    let text = |value: &Value| value.as_str().map(str::to_owned);
    match &part.content {
        Content::Text(thought) if mark("adk_thought") == true => Kind::Work(Some(CallEvent::Remark(thought.clone()))),
        Content::Data(data) if mark("adk_type") == "function_call" || data["remark"] == "tool" => {
            Kind::Work(text(&data["name"]).map(CallEvent::Tool))
        }
        Content::Data(data) if data["remark"] == "reasoning" => Kind::Work(text(&data["text"]).map(CallEvent::Remark)),
        Content::Data(_) if mark("adk_type").is_string() => Kind::Work(None),
        _ => Kind::Content,
    }
}
