//! The one tool, described from the agent's card.

use std::sync::Arc;

use domain::tasks::TaskError;
use rmcp::model::{JsonObject, Tool, object};
use serde_json::{Value, json};
use types::cards::{CardPreview, CardSkill};

pub const NAME: &str = "ask";
/// The description is in a model's context for every turn, and an agent can have thousands of skills.
const LONGEST_INTRODUCTION: usize = 1_000;
const LONGEST_SKILL: usize = 200;
const MOST_SKILLS: usize = 30;
const THREADS: &str = "Each result names its thread. Pass that as `thread` to follow up, or to answer a question that \
    the agent has asked.";

pub struct Arguments {
    pub message: String,
    pub thread: Option<String>,
}

impl Arguments {
    /// Models send an empty or null `thread` for none.
    pub fn read(given: Option<JsonObject>) -> Result<Self, TaskError> {
        let mut given = given.unwrap_or_default();
        let Some(Value::String(message)) = given.remove("message") else {
            return Err(TaskError::Invalid("`message` must be given, as text."));
        };
        let thread = match given.remove("thread") {
            None | Some(Value::Null) => None,
            Some(Value::String(thread)) => Some(thread).filter(|thread| !thread.is_empty()),
            Some(_) => return Err(TaskError::Invalid("`thread` must be text.")),
        };
        if !given.is_empty() {
            return Err(TaskError::Invalid("The only arguments are `message` and `thread`."));
        }
        Ok(Self { message, thread })
    }
}

pub fn describe(card: &CardPreview) -> Tool {
    let input = json!({
        "type": "object",
        "properties": {
            "message": {"type": "string", "description": "What to ask or tell the agent. A JSON object is sent as data."},
            "thread": {"type": "string", "description": "The thread of an earlier result. Leave it out to start afresh."},
        },
        "required": ["message"],
        "additionalProperties": false,
    });
    let output = json!({
        "type": "object",
        "properties": {
            "thread": {"type": "string"},
            "task": {"type": "string"},
            "state": {"type": "string", "enum": ["completed", "input-required", "rejected", "failed", "canceled"]},
            "answer": {"type": "string", "description": "The text of the answer."},
            "data": {"type": "array", "items": {}, "description": "The JSON parts of the answer."},
            "omitted_data": {"type": "integer", "description": "How many further JSON parts are only in the content."},
            "files": {"type": "array", "items": {"type": "object"}, "description": "The files that the content holds or links."},
            "question": {"type": "string", "description": "What the agent needs to know. Answer it in this thread."},
            "notice": {"type": "string", "description": "The agent's closing message, or why there is no answer."},
            "metadata": {"type": "object"},
        },
        "required": ["thread", "task", "state", "answer", "data"],
    });
    Tool::new(NAME, description(card), object(input))
        .with_title(format!("Ask {}", card.name))
        .with_raw_output_schema(Arc::new(object(output)))
}

/// The skills come last, since some clients cut a description short.
fn description(card: &CardPreview) -> String {
    let introduction = shortened(&card.description, LONGEST_INTRODUCTION);
    let mut text = format!("Ask the agent “{}”. {introduction}\n\n{THREADS}", card.name);
    let skills: Vec<&CardSkill> = card.skills.iter().filter(|skill| !skill.deprecated).collect();
    text.extend((!skills.is_empty()).then_some("\n\nIts skills:"));
    for skill in skills.iter().take(MOST_SKILLS) {
        text += &format!("\n- {}", shortened(&format!("{}: {}", skill.name, skill.description), LONGEST_SKILL));
    }
    text.extend((skills.len() > MOST_SKILLS).then(|| format!("\n- and {} more", skills.len() - MOST_SKILLS)));
    text
}

fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}
