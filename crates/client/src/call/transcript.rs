//! From the many ways in which agents report a turn to one: artifacts, remarks and a final status, without the work.

use std::collections::{HashMap, VecDeque};

use a2a::{Artifact, ArtifactUpdate, Event, Message, Part, Role, Status, Task, TaskState, artifacts::ANSWER};
use serde_json::Value;

use crate::marks::{self, Work};

#[derive(Debug, Clone, PartialEq)]
pub enum CallEvent {
    /// The agent's own ids for this turn, as soon as they are known.
    Began {
        task_id: Option<String>,
        context_id: Option<String>,
    },
    /// It may repeat what earlier updates said; [`a2a::artifacts::apply`] takes care of that.
    Artifact(ArtifactUpdate),
    /// More of the task's metadata.
    Metadata(Value),
    /// What the agent says while it works.
    Remark(String),
    /// The name of a tool that it uses. Neither the tool's input nor its result is ever reported.
    Tool(String),
    End(FinalStatus),
}

#[derive(Debug, Clone, PartialEq)]
pub struct FinalStatus {
    /// Terminal or interrupted.
    pub state: TaskState,
    /// The closing message, the question, or why the task failed.
    pub message: Option<Message>,
}

/// Whether an event is the next of an unbroken stream, or the task as it was when asked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    Stream,
    Snapshot,
}

/// Working messages beyond this cannot be the answer, and are not kept.
const MOST_WORKING_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Transcript {
    ready: VecDeque<CallEvent>,
    task_id: Option<String>,
    has_begun: bool,
    has_ended: bool,
    /// Whether the task had artifacts before this turn.
    had_artifacts: bool,
    /// Artifacts from before this turn that are not to be reported again.
    skipped: Vec<Artifact>,
    artifacts: HashMap<String, Reported>,
    /// How many bare messages made up the answer of an agent that opened no task.
    messages: usize,
    last_working: Option<Message>,
    /// The text of the working messages since the last tool use, which is the answer if no other comes.
    working_text: String,
    /// Whether working messages may have been missed.
    has_gaps: bool,
    /// A waiting state in a stream's snapshot of a task, which may date from before this turn.
    waiting: Option<Status>,
}

#[derive(Default)]
struct Reported {
    has_content: bool,
    work_parts: usize,
}

impl Transcript {
    pub fn new(had_artifacts: bool, skipped: Vec<Artifact>) -> Self {
        Self { had_artifacts, skipped, ..Self::default() }
    }

    /// For a task that is already under way.
    pub fn resuming(task_id: String, had_artifacts: bool) -> Self {
        Self { task_id: Some(task_id), had_artifacts, has_gaps: true, ..Self::default() }
    }

    pub fn next_event(&mut self) -> Option<CallEvent> {
        self.ready.pop_front()
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn task_id(&self) -> Option<&str> {
        self.task_id.as_deref()
    }

    /// Whether all that has come is one message, after which the specification has the stream close.
    pub fn is_one_message(&self) -> bool {
        self.messages == 1 && self.task_id.is_none()
    }

    pub fn read(&mut self, event: Event, source: Source) {
        self.has_gaps |= source == Source::Snapshot;
        match event {
            Event::Message(message) if self.task_id.is_some() => self.working(message),
            Event::Message(message) => self.bare_message(message, source),
            Event::Task(task) => self.snapshot(task, source),
            Event::Status { task_id, context_id, status, metadata } => {
                self.begin(task_id, context_id, metadata);
                self.status(status);
            }
            Event::Artifact { task_id, context_id, update, metadata } => {
                self.begin(task_id, context_id, metadata);
                self.artifact(update);
            }
        }
    }

    /// The agent closed the stream in good order.
    pub fn stream_ended(&mut self) {
        if self.messages > 0 && self.task_id.is_none() {
            self.end(TaskState::Completed, None);
        } else if let Some(status) = self.waiting.take() {
            self.status(status);
        }
    }

    fn begin(&mut self, task_id: String, context_id: String, metadata: Option<Value>) {
        let [task_id, context_id] = [task_id, context_id].map(|id| (!id.is_empty()).then_some(id));
        let names_the_task = self.task_id.is_none() && task_id.is_some();
        if !std::mem::replace(&mut self.has_begun, true) || names_the_task {
            self.task_id = task_id.or(self.task_id.take());
            self.ready.push_back(CallEvent::Began { task_id: self.task_id.clone(), context_id });
        }
        self.ready.extend(metadata.map(CallEvent::Metadata));
    }

    /// Some agents stream their answer as one message for each token.
    fn bare_message(&mut self, message: Message, source: Source) {
        self.begin(String::new(), message.context_id.clone().unwrap_or_default(), None);
        self.messages += 1;
        self.artifact(ArtifactUpdate { artifact: answer_from(message), append: self.messages > 1, last_chunk: false });
        if source == Source::Snapshot {
            self.end(TaskState::Completed, None);
        }
    }

    fn snapshot(&mut self, task: Task, source: Source) {
        self.begin(task.id, task.context_id, task.metadata);
        let last_chunk = task.status.state == TaskState::Completed;
        for artifact in task.artifacts {
            if !self.skipped.contains(&artifact) {
                self.artifact(ArtifactUpdate { artifact, append: false, last_chunk });
            }
        }
        // SDKs keep every working message in the history, so that fills the gaps.
        let said = task.history.rsplit(|message| message.role == Role::User).next().unwrap_or_default();
        if last_chunk && !said.is_empty() && (self.has_gaps || self.working_text.is_empty()) {
            (self.has_gaps, self.working_text) = (false, String::new());
            said.iter().flat_map(|message| &message.parts).for_each(|part| self.note_working_text(part));
        }
        if source == Source::Stream && task.status.state.is_interrupted() {
            self.waiting = Some(task.status);
        } else {
            self.status(task.status);
        }
    }

    fn status(&mut self, Status { state, message, .. }: Status) {
        self.waiting = None;
        let message = message.filter(|message| message.role == Role::Agent);
        if !state.is_terminal() && !state.is_interrupted() {
            return message.into_iter().for_each(|message| self.working(message));
        }
        let message = message.and_then(|mut message| {
            let is_question = |part: &Part| state.is_interrupted() && marks::is_call_to_caller(part);
            message.parts.retain(|part| is_question(part) || !self.report_work(part));
            (!message.parts.is_empty()).then_some(message)
        });
        if state == TaskState::Completed { self.complete(message) } else { self.end(state, message) }
    }

    /// An answer that has no artifact becomes one.
    fn complete(&mut self, closing: Option<Message>) {
        let has_answered = self.artifacts.values().any(|reported| reported.has_content);
        let closing = match closing {
            None if has_answered || self.working_text.is_empty() => None,
            None if self.has_gaps => {
                let cause = "It gave its answer only in working statuses, and some of those were missed.";
                return self.end(TaskState::Failed, Some(Message::new("", Role::Agent, vec![Part::text(cause)])));
            }
            None => Some(Message::new("", Role::Agent, vec![Part::text(std::mem::take(&mut self.working_text))])),
            closing => closing,
        };
        match closing {
            Some(answer) if !has_answered && !self.had_artifacts => {
                self.artifact(ArtifactUpdate::whole(answer_from(answer)));
                self.end(TaskState::Completed, None);
            }
            closing => self.end(TaskState::Completed, closing),
        }
    }

    fn end(&mut self, state: TaskState, message: Option<Message>) {
        self.ready.push_back(CallEvent::End(FinalStatus { state, message }));
        self.has_ended = true;
    }

    fn working(&mut self, message: Message) {
        // Polling shows the same status again and again.
        if self.has_gaps && self.last_working.as_ref() == Some(&message) {
            return;
        }
        for part in &message.parts {
            if !self.report_work(part) {
                self.ready
                    .extend(part.as_text().map(|text| CallEvent::Remark(text.into())).or_else(|| our_remark(part)));
            }
            self.note_working_text(part);
        }
        self.last_working = Some(message);
    }

    fn note_working_text(&mut self, part: &Part) {
        match (marks::work_in(part), part.as_text()) {
            (Some(Work::ToolCall(_) | Work::Hidden), _) => self.working_text.clear(),
            (Some(Work::Thought(_)), _) | (None, None) => {}
            (None, Some(text)) if self.working_text.len() + text.len() > MOST_WORKING_BYTES => self.has_gaps = true,
            // Some agents repeat all that they have said so far.
            (None, Some(text)) => match text.strip_prefix(&self.working_text) {
                Some(rest) if !rest.is_empty() => self.working_text.push_str(rest),
                _ => self.working_text.push_str(text),
            },
        }
    }

    fn artifact(&mut self, mut update: ArtifactUpdate) {
        let mut reported = self.artifacts.remove(&update.artifact.artifact_id).unwrap_or_default();
        let (work, content): (Vec<_>, Vec<_>) =
            update.artifact.parts.into_iter().partition(|part| marks::work_in(part).is_some());
        let known = if update.append { 0 } else { reported.work_parts };
        for part in work.iter().skip(known) {
            self.report_work(part);
            reported.work_parts += 1;
        }
        let id = update.artifact.artifact_id.clone();
        // An update that held only work still matters if it closes or replaces what was reported.
        if !content.is_empty() || (reported.has_content && (update.last_chunk || !update.append)) {
            update.artifact.parts = content;
            reported.has_content = true;
            self.ready.push_back(CallEvent::Artifact(update));
        }
        self.artifacts.insert(id, reported);
    }

    /// False if the part is not work.
    fn report_work(&mut self, part: &Part) -> bool {
        match marks::work_in(part) {
            Some(Work::Thought(text)) => self.ready.push_back(CallEvent::Remark(text.into())),
            Some(Work::ToolCall(name)) => self.ready.push_back(CallEvent::Tool(name.into())),
            Some(Work::Hidden) => {}
            None => return false,
        }
        true
    }
}

fn answer_from(Message { parts, metadata, extensions, .. }: Message) -> Artifact {
    Artifact { name: Some(ANSWER.into()), metadata, extensions, ..Artifact::new(ANSWER, parts) }
}

/// A remark as another Doorplate sends it.
fn our_remark(part: &Part) -> Option<CallEvent> {
    let data = part.as_data()?;
    match data["remark"].as_str()? {
        "tool" => Some(CallEvent::Tool(data["name"].as_str()?.into())),
        "reasoning" => Some(CallEvent::Remark(data["text"].as_str()?.into())),
        _ => None,
    }
}
