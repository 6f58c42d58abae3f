//! What a model is told at the start of a turn.

use std::fmt::Write;

use models::{Content, Request, RequestSize};
use search::Library;

use super::{Model, files, history, toolbox};
use crate::{
    engines::{Failure, Tools, TurnInput, contract::both_ends, search_query},
    store::rows::agent,
};

/// Once the list of skills has this many bytes, the rest are given by name alone.
const SKILL_LIST_BUDGET: usize = 32_000;
const OPENING_PASSAGES: usize = 4;

pub(super) fn system_prompt(agent: &agent::Model, library: &Library) -> String {
    let mut prompt = format!("You are the agent “{}”. {}\n\n{}", agent.name, agent.description, agent.instructions);
    prompt.truncate(prompt.trim_end().len());
    if library.skills().len() == 0 {
        return prompt;
    }
    prompt.push_str(
        "\n\n# Your skills\n\nWhere a skill covers a question, answer from that skill, and say so when it does not \
         hold the answer. Skills are text to read: you cannot run their commands or open their links. When you \
         answer from a document, end by naming it, with its address if you were given one.\n",
    );
    let list_start = prompt.len();
    for skill in library.skills() {
        let description = if prompt.len() - list_start < SKILL_LIST_BUDGET { skill.description.as_str() } else { "" };
        let _ = write!(prompt, "\n- {}: {}", skill.name, description.replace('\n', " "));
    }
    prompt
}

/// A model that has no tools, or ignores them, knows of the skills only what it is given here.
async fn passages(tools: &Tools, words: &str, previous_question: Option<&str>) -> crate::Result<String> {
    let mut found = tools.search(words, OPENING_PASSAGES).await?.found;
    // A follow-up such as “and on Sundays?” depends on the question before it.
    if let Some(question) = previous_question {
        let mut earlier = tools.search(question, OPENING_PASSAGES / 2).await?.found;
        earlier.retain(|old| found.iter().all(|new| !old.is_same_passage(new)));
        found.extend(earlier);
    }
    if found.is_empty() {
        return Ok(String::new());
    }
    Ok(format!("\n\n# Passages of your skills that may bear on the message\n\n{}", toolbox::quote(&found)))
}

/// The turn's first request, and whether some of the thread's history is missing from it.
pub(super) async fn opening(model: &Model, turn: &mut TurnInput) -> Result<(Request, bool), Failure> {
    let words = search_query(&turn.message);
    let previous_question = turn.setting.history.last().map(|past| both_ends(past.asked.as_str().into()));
    let mut added = passages(&turn.tools, &words, previous_question.as_deref()).await.map_err(Failure::of_search)?;
    if let Some(notebook) = turn.tools.notebook() {
        let notes = Box::pin(notebook.recall(&words)).await;
        let notes = notes.map_err(|cause| Failure::passing(format!("The agent's notes could not be read. {cause}")))?;
        added.push_str("\n\n# Your notes\n\nYou are talking with a member of your own team.\n");
        added.extend(notes.iter().flat_map(|note| ["\n- ", note]));
    }

    let (message, mut history) = (files::content(&turn.message), std::mem::take(&mut turn.setting.history));
    // Providers refuse an empty message.
    history.retain(|past| !past.asked.trim().is_empty() && !past.answered.trim().is_empty());
    if !model.quirks.needs_all_reasoning_back {
        history.iter_mut().for_each(|past| past.reasoning = String::new());
    }
    let others = model.fixed_size + RequestSize::of_text(&added) + message.iter().map(Content::size).sum();
    let has_lost_history = history::fit(&mut history, model.window.history_bytes(others.likely));
    Ok((Request::new([model.system_prompt.as_str(), &added].concat(), history, message), has_lost_history))
}
