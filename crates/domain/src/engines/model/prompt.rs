//! What a model is told at the start of a turn.

use std::fmt::Write;

use a2a::plain::parts_to_text;
use models::Request;
use search::Library;
use serde_json::Value;

use super::toolbox;
use crate::{
    engines::{Failure, Tools, TurnInput},
    store::rows::agent,
};

/// Once the list of skills has this many bytes, the rest are given by name alone.
const SKILL_LIST_BUDGET: usize = 32_000;
const OPENING_PASSAGES: usize = 4;

pub(super) fn system_prompt(agent: &agent::Model, library: &Library) -> String {
    let mut prompt = format!("You are the agent “{}”. {}\n\n{}", agent.name, agent.description, agent.instructions);
    prompt.truncate(prompt.trim_end().len());
    if library.skills().is_empty() {
        return prompt;
    }
    prompt.push_str(
        "\n\n# Your skills\n\nWhere a skill covers a question, answer from that skill, and say so when it does not \
         hold the answer. Skills are text to read: you cannot run their commands or open their links.\n",
    );
    let list_start = prompt.len();
    for skill in library.skills() {
        let description = if prompt.len() - list_start < SKILL_LIST_BUDGET { skill.description.as_str() } else { "" };
        let _ = write!(prompt, "\n- {}: {}", skill.name, description.replace('\n', " "));
    }
    prompt
}

pub(super) async fn opening(prompt: &str, turn: TurnInput) -> Result<(Request, Tools), Failure> {
    let mut system = prompt.to_owned();
    let words = turn.search_query();

    // A model that has no tools, or ignores them, knows of the skills only what it is given here.
    let library = turn.tools.library();
    let mut found = library.search(&words, OPENING_PASSAGES);
    // A follow-up such as “and on Sundays?” depends on the question before it.
    if let Some(previous) = turn.setting.history.last() {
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
        let notes = notes.map_err(|cause| Failure::passing(format!("The agent's notes could not be read. {cause}")))?;
        system.push_str("\n\n# Your notes\n\nYou are talking with a member of your own team.\n");
        system.extend(notes.iter().flat_map(|note| ["\n- ", note]));
    }
    system.shrink_to_fit();

    let mut request = Request::new(system);
    // Providers refuse an empty message.
    for past in turn
        .setting
        .history
        .into_iter()
        .filter(|past| !past.asked.trim().is_empty() && !past.answered.trim().is_empty())
    {
        request.add_user_message(past.asked);
        request.add_assistant_message(past.answered);
    }
    request.add_user_message(parts_to_text(&turn.message.parts, Value::to_string).into_owned());
    Ok((request, turn.tools))
}
