//! The engine without a language model: it quotes the passage that matches best, or says that it has none.

use async_trait::async_trait;
use search::{Found, Library, Verdict};
use serde_json::{Value, json};

use super::{Ending, Engine, Failure, Output, TurnInput, search_query, tools::SEARCH_SKILLS};

const MOST_SKILLS_NAMED: usize = 20;
const MOST_SECTIONS_NAMED: usize = 3;
/// Enough for that many different sections.
const PASSAGES_SOUGHT: usize = 6;

pub(super) struct Lookup;

#[async_trait]
impl Engine for Lookup {
    async fn answer(&self, turn: TurnInput, output: &dyn Output) -> Result<Ending, Failure> {
        output.tool_used(SEARCH_SKILLS);
        let matches =
            turn.tools.search(&search_query(&turn.message), PASSAGES_SOUGHT).await.map_err(Failure::of_search)?;
        let sources = match (matches.verdict, &matches.found[..]) {
            (Verdict::Answer, [best, ..]) => {
                quote(best, output);
                vec![source(best)]
            }
            (Verdict::Unsure, found) => suggest(found, output),
            _ => {
                output.piece("I found nothing about that in my skills. ");
                output.piece(&coverage(turn.tools.library()));
                Vec::new()
            }
        };
        output.metadata(json!({"answered": matches.verdict == Verdict::Answer, "sources": sources}).into());
        Ok(Ending::COMPLETED)
    }

    fn is_pure(&self) -> bool {
        true
    }
}

fn quote(found: &Found, output: &dyn Output) {
    found.passage().sentences().for_each(|sentence| output.piece(sentence));
    // A body that is published nowhere is the agent's own word, and a reader could not look it up.
    if found.reference().is_some() || found.address().is_some() {
        output.piece(&format!("\n\nSource: {}", found.citation()));
    }
}

fn suggest(found: &[Found], output: &dyn Output) -> Vec<Value> {
    output.piece("I am not sure that my skills answer that. These may help:\n");
    let (mut named, mut sources) = (Vec::new(), Vec::new());
    for found in found {
        let line = format!("\n- {}", found.citation());
        if named.len() < MOST_SECTIONS_NAMED && !named.contains(&line) {
            output.piece(&line);
            named.push(line);
            sources.extend(Some(source(found)).filter(|source| !sources.contains(source)));
        }
    }
    sources
}

fn source(found: &Found) -> Value {
    match found.address() {
        Some(url) => json!({"title": found.title(), "url": url}),
        None => json!({"title": found.title()}),
    }
}

fn coverage(library: &Library) -> String {
    let names: Vec<&str> = library.skills().take(MOST_SKILLS_NAMED).map(|skill| skill.name.as_str()).collect();
    match library.skills().len() - names.len() {
        _ if names.is_empty() => "I have not been given any yet.".into(),
        0 => format!("I can answer questions about: {}.", names.join(", ")),
        more => format!("I can answer questions about: {}, and {more} more.", names.join(", ")),
    }
}
