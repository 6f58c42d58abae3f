//! What a model is told at the start of a turn.

use std::fmt::Write;

use a2a::{Content, Part};
use genai::chat::{ChatMessage, ChatRequest};

use super::toolbox;
use crate::{
    engines::{Failure, Library, Tools, Turn},
    rows::agent,
};

/// Once the list of skills has this many bytes, the rest are given by name alone.
const SKILL_LIST_BUDGET: usize = 32_000;
const OPENING_PASSAGES: usize = 4;

pub(super) fn briefing(agent: &agent::Model, library: &Library) -> String {
    let mut briefing = format!("You are the agent “{}”. {}\n\n{}", agent.name, agent.description, agent.instructions);
    briefing.truncate(briefing.trim_end().len());
    if library.skills().is_empty() {
        return briefing;
    }
    briefing.push_str(
        "\n\n# Your skills\n\nWhere a skill covers a question, answer from that skill, and say so when it does not \
         hold the answer. Skills are text to read: you cannot run their commands or open their links.\n",
    );
    let list_start = briefing.len();
    for skill in library.skills() {
        let description = if briefing.len() - list_start < SKILL_LIST_BUDGET { skill.description.as_str() } else { "" };
        let _ = write!(briefing, "\n- {}: {}", skill.name, description.replace('\n', " "));
    }
    briefing
}

pub(super) async fn opening(briefing: &str, turn: Turn) -> Result<(ChatRequest, Tools), Failure> {
    let mut system = briefing.to_owned();
    let words = turn.words();

    // A model that has no tools, or ignores them, knows of the skills only what it is given here.
    let library = turn.tools.library();
    let mut found = library.search(&words, OPENING_PASSAGES);
    // A follow-up such as “and on Sundays?” leans on the question before it.
    if let Some(previous) = turn.history.last() {
        let mut earlier = library.search(&previous.asked, OPENING_PASSAGES / 2);
        earlier.retain(|old| found.iter().all(|new| !std::ptr::eq(old.passage, new.passage)));
        found.extend(earlier);
    }
    if !found.is_empty() {
        let _ =
            write!(system, "\n\n# Passages of your skills that may bear on the message\n\n{}", toolbox::quote(&found));
    }

    if let Some(notebook) = turn.tools.notebook() {
        let notes = Box::pin(notebook.recall(&words)).await;
        let notes = notes.map_err(|cause| Failure(format!("The agent's notes could not be read. {cause}")))?;
        system.push_str("\n\n# Your notes\n\nYou are talking with a member of your own team.\n");
        system.extend(notes.iter().flat_map(|note| ["\n- ", note]));
    }
    system.shrink_to_fit();

    // Providers refuse an empty message.
    let history =
        turn.history.into_iter().filter(|past| !past.asked.trim().is_empty() && !past.answered.trim().is_empty());
    let history = history.flat_map(|past| [ChatMessage::user(past.asked), ChatMessage::assistant(past.answered)]);
    let messages = history.chain([ChatMessage::user(message(turn.parts))]).collect();
    Ok((ChatRequest::new(messages).with_system(system), turn.tools))
}

fn message(parts: Vec<Part>) -> String {
    let texts = parts.into_iter().filter_map(|part| match part.content {
        Content::Text(text) => Some(text),
        Content::Data(data) => Some(data.to_string()),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n\n")
}
