//! What makes a valid card hard for a router to choose.

use std::{
    collections::{BTreeSet, HashMap},
    sync::LazyLock,
};

use a2a::wire::abridged;
use search::terms;

use super::{Card, Finding, Severity};

/// A router reads dozens of descriptions in one prompt.
const LONG_DESCRIPTION_CHARS: usize = 1_500;

/// Words that are true of any agent.
static FILLER: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    terms(
        "agent ai all anything assist assistant basic bot chatbot demo description everything example general generic \
         help helper many misc new sample simple skill smart stuff task test thing tool useful user various",
    )
});

impl Card {
    /// Advice on the card's prose alone, which is all that the owner of a generated card can change.
    pub fn advice(&self) -> Vec<Finding> {
        let mut advice = Vec::new();
        let mut advise = |path: String, message: String, remedy: &str| {
            let message = abridged(&message).into_owned();
            advice.push(Finding { severity: Severity::Advice, path, message, remedy: remedy.to_owned() });
        };

        if let Some(weakness) = weakness(&self.name, &self.description) {
            advise(
                format!("{}.description", self.root),
                format!("The agent's description {weakness}."),
                "In a sentence or two, say which requests this agent is for, and which it is not for.",
            );
        }
        if self.skills.is_empty() {
            advise(
                format!("{}.skills", self.root),
                "The card has no skills, and skills are what a router matches a request against.".to_owned(),
                "Add a skill for each kind of request that the agent handles.",
            );
        }

        let mut first_to_say = HashMap::new();
        for skill in &self.skills {
            let (name, path) = (&skill.name, &skill.path);
            if let Some(weakness) = weakness(name, &skill.description) {
                advise(
                    format!("{path}.description"),
                    format!("The description of the skill “{name}” {weakness}."),
                    "Say what the skill does, what input it needs, and what it does not do.",
                );
            } else if let Some(earlier) = first_to_say.insert(terms(&skill.description), name) {
                advise(
                    format!("{path}.description"),
                    format!("The skills “{earlier}” and “{name}” are described in the same words."),
                    "Say what sets each apart, so that a router can tell which to pick.",
                );
            }
            if skill.tags.is_empty() {
                advise(
                    format!("{path}.tags"),
                    format!("The skill “{name}” has no tags, so a router that filters by tag never sees it."),
                    "Add a few keywords that a caller would use.",
                );
            }
        }
        advice
    }
}

fn weakness(name: &str, description: &str) -> Option<&'static str> {
    let telling: BTreeSet<_> = terms(description).difference(&FILLER).cloned().collect();
    if description.trim().is_empty() {
        Some("is empty, so a router has only the name to go by")
    } else if telling.len() < 2 {
        Some("is too vague to match a request against")
    } else if telling.is_subset(&terms(name)) {
        Some("only repeats the name")
    } else if description.chars().count() > LONG_DESCRIPTION_CHARS {
        Some("is so long that a router may cut it short")
    } else {
        None
    }
}
