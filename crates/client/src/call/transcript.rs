//! From the many ways in which agents report a turn to one: artifacts, remarks and a final status, without the work.

use std::collections::{HashMap, VecDeque};

use a2a::{Artifact, ArtifactUpdate, Event, Json, Message, Part, Role, Status, Task, TaskState, artifacts::ANSWER};
use sha2::{Digest, Sha256};

use super::working_text::WorkingText;
use crate::marks::{self, Work};

/// What is remembered of artifacts that hold only work. An agent can send those without end, and no limit on the answer
/// counts them.
const MOST_ARTIFACTS: usize = 16_384;
const MOST_HEADS: usize = 16;
const LARGEST_HEAD: usize = 64 << 10;

#[derive(Debug, Clone, PartialEq)]
pub enum CallEvent {
    /// The agent's own ids for this turn, as soon as they are known.
    Began {
        task_id: Option<String>,
        context_id: Option<String>,
    },
    /// It may repeat what earlier updates said; [`a2a::artifacts::apply`] takes care of that.
    Artifact(ArtifactUpdate, Seen),
    /// More of the task's metadata.
    Metadata(Json),
    /// What the agent says while it works.
    Remark(String),
    /// The name of a tool that it uses. Neither the tool's input nor its result is ever reported.
    Tool(String),
    End(FinalStatus),
}

/// Where an artifact was seen.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Seen {
    InUpdate,
    /// In a copy of the whole task, where an SDK keeps each appended chunk as a part of its own.
    InWorkingTask,
    /// In such a copy, from when the task had ended or was waiting.
    InRestingTask,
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
pub(super) enum Arrival {
    Stream,
    Snapshot,
}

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
    /// By a digest of the id, which can be long.
    artifacts: HashMap<[u8; 32], Reported>,
    /// The heads of the latest artifacts that have held only work so far.
    heads: VecDeque<Artifact>,
    /// How many bare messages made up the answer of an agent that opened no task.
    messages: usize,
    last_working: Option<Message>,
    /// Since the last tool use.
    working_text: WorkingText,
    /// A message event of a task, until another event follows it.
    last_word: Option<Message>,
    /// How many artifacts the stream has opened without an id.
    unnamed: usize,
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
    pub fn resuming(self, task_id: String) -> Self {
        Self { task_id: Some(task_id), has_gaps: true, ..self }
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

    pub fn read(&mut self, event: Event, arrival: Arrival) {
        self.has_gaps |= arrival == Arrival::Snapshot;
        self.last_word = None;
        match event {
            Event::Message(message) if self.task_id.is_some() => {
                self.last_word = Some(message.clone());
                self.working(message);
            }
            Event::Message(message) => self.bare_message(message, arrival),
            Event::Task(task) => self.snapshot(task, arrival),
            Event::Status { task_id, context_id, status, metadata } => {
                self.begin(task_id, context_id, metadata);
                self.status(status);
            }
            Event::Artifact { task_id, context_id, mut update, metadata } => {
                self.begin(task_id, context_id, metadata);
                if update.artifact.artifact_id.is_empty() {
                    self.unnamed += usize::from(!update.append || self.unnamed == 0);
                    update.artifact.artifact_id = made_up_id(self.unnamed);
                }
                self.artifact(update, Seen::InUpdate);
            }
        }
    }

    /// The agent closed the stream in good order.
    pub fn stream_ended(&mut self) {
        if self.messages > 0 && self.task_id.is_none() {
            self.end(TaskState::Completed, None);
        } else if let Some(message) = self.last_word.take().filter(|message| message.role == Role::Agent) {
            // The SDKs take a message for the end of the exchange, and leave the task as it is.
            let is_plain_text = message.parts.iter().all(|part| part.as_text().is_some());
            let message = (!is_plain_text || self.has_answered()).then_some(message);
            self.status(Status { state: TaskState::Completed, message, timestamp_ms: None });
        } else if let Some(status) = self.waiting.take() {
            self.status(status);
        }
    }

    fn begin(&mut self, task_id: String, context_id: String, metadata: Option<Json>) {
        let [task_id, context_id] = [task_id, context_id].map(|id| (!id.is_empty()).then_some(id));
        let names_the_task = self.task_id.is_none() && task_id.is_some();
        if !std::mem::replace(&mut self.has_begun, true) || names_the_task {
            self.task_id = task_id.or(self.task_id.take());
            self.ready.push_back(CallEvent::Began { task_id: self.task_id.clone(), context_id });
        }
        self.ready.extend(metadata.map(CallEvent::Metadata));
    }

    /// Some agents stream their answer as one message for each token.
    fn bare_message(&mut self, message: Message, arrival: Arrival) {
        self.begin(String::new(), message.context_id.clone().unwrap_or_default(), None);
        self.messages += 1;
        self.artifact(
            ArtifactUpdate { artifact: answer_from(message), append: self.messages > 1, last_chunk: false },
            Seen::InUpdate,
        );
        if arrival == Arrival::Snapshot {
            self.end(TaskState::Completed, None);
        }
    }

    fn snapshot(&mut self, task: Task, arrival: Arrival) {
        self.begin(task.id, task.context_id, task.metadata);
        let last_chunk = task.status.state == TaskState::Completed;
        let is_resting = task.status.state.is_terminal() || task.status.state.is_interrupted();
        let (seen, mut unnamed) = (if is_resting { Seen::InRestingTask } else { Seen::InWorkingTask }, 0);
        for mut artifact in task.artifacts {
            let is_skipped = self.skipped.contains(&artifact);
            if artifact.artifact_id.is_empty() {
                unnamed += 1;
                (artifact.artifact_id, self.unnamed) = (made_up_id(unnamed), self.unnamed.max(unnamed));
            }
            if !is_skipped {
                self.artifact(ArtifactUpdate { artifact, append: false, last_chunk }, seen);
            }
        }
        // SDKs keep every working message in the history, so that fills the gaps.
        let said = task.history.rsplit(|message| message.role == Role::User).next().unwrap_or_default();
        if last_chunk && !said.is_empty() && (self.has_gaps || self.working_text.is_empty()) {
            (self.has_gaps, self.working_text) = (false, WorkingText::default());
            said.iter().flat_map(|message| &message.parts).for_each(|part| self.note_working_text(part));
        }
        if arrival == Arrival::Stream && task.status.state.is_interrupted() {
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

    fn has_answered(&self) -> bool {
        self.artifacts.values().any(|reported| reported.has_content)
    }

    /// An answer that has no artifact becomes one.
    fn complete(&mut self, closing: Option<Message>) {
        let has_answered = self.has_answered();
        let closing = match closing {
            None if has_answered || self.working_text.is_empty() => None,
            None => {
                let Some(text) = self.working_text.take().filter(|_| !self.has_gaps) else {
                    let cause = "It gave its answer only in working statuses, and some of those were missed.";
                    return self.end(TaskState::Failed, Some(Message::new("", Role::Agent, vec![Part::text(cause)])));
                };
                Some(Message::new("", Role::Agent, vec![Part::text(text)]))
            }
            closing => closing,
        };
        match closing {
            Some(answer) if !has_answered && !self.had_artifacts => {
                self.artifact(ArtifactUpdate::whole(answer_from(answer)), Seen::InUpdate);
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
            (Some(Work::ToolCall(_) | Work::Hidden), _) => self.working_text = WorkingText::default(),
            (Some(Work::Thought(_)), _) | (None, None) => {}
            (None, Some(text)) => self.working_text.push(text),
        }
    }

    fn artifact(&mut self, mut update: ArtifactUpdate, seen: Seen) {
        let id = Sha256::digest(&update.artifact.artifact_id).into();
        let mut reported = self.artifacts.remove(&id).unwrap_or_default();
        let head = self.heads.iter().position(|head| head.artifact_id == update.artifact.artifact_id);
        let head = head.and_then(|place| self.heads.remove(place)).filter(|_| update.append);
        let (work, content): (Vec<_>, Vec<_>) =
            std::mem::take(&mut update.artifact.parts).into_iter().partition(|part| marks::work_in(part).is_some());
        let known = if update.append { 0 } else { reported.work_parts };
        for part in work.iter().skip(known) {
            self.report_work(part);
            reported.work_parts += 1;
        }
        // An update that held only work still matters if it closes or replaces what was reported.
        if !content.is_empty() || (reported.has_content && (update.last_chunk || !update.append)) {
            let head = head.unwrap_or(update.artifact);
            (update.artifact, reported.has_content) = (Artifact { parts: content, ..head }, true);
            self.ready.push_back(CallEvent::Artifact(update, seen));
        } else if !reported.has_content {
            self.keep_head(head.unwrap_or(update.artifact));
        }
        if reported.has_content || self.artifacts.len() < MOST_ARTIFACTS {
            self.artifacts.insert(id, reported);
        }
    }

    /// Its name and the like are needed if content is appended to it later.
    fn keep_head(&mut self, head: Artifact) {
        if serde_json::to_vec(&head).is_ok_and(|json| json.len() <= LARGEST_HEAD) {
            self.heads.truncate(MOST_HEADS - 1);
            self.heads.push_front(head);
        }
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

fn made_up_id(number: usize) -> String {
    format!("artifact-{number}")
}

fn answer_from(Message { parts, metadata, extensions, .. }: Message) -> Artifact {
    Artifact { name: Some(ANSWER.into()), metadata, extensions, ..Artifact::new(ANSWER, parts) }
}

/// A remark as another Doorplate sends it.
fn our_remark(part: &Part) -> Option<CallEvent> {
    let data = part.as_data()?;
    let text = |name| data.view().get(name)?.text();
    match &*text("remark")? {
        "tool" => Some(CallEvent::Tool(text("name")?.into())),
        "reasoning" => Some(CallEvent::Remark(text("text")?.into())),
        _ => None,
    }
}
