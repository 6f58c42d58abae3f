//! Code and settings that call an agent, as the Connect tab and the partner's page both show them.

use leptos::prelude::*;
use types::cards::CardPreview;

use crate::{islands::Tabs, ui::*};

/// Stands for a key that the page does not know.
pub const NO_KEY: &str = "YOUR_KEY";

const A2A: [(&str, &str); 4] = [
    ("curl", include_str!("../../snippets/curl.sh")),
    ("Python", include_str!("../../snippets/python.py")),
    ("JavaScript", include_str!("../../snippets/javascript.mjs")),
    ("Google ADK", include_str!("../../snippets/adk.py")),
];
/// Each with where it goes. A project's own file would take the key into version control.
const MCP: [(&str, &str, &str); 3] = [
    ("Claude Code", "Run this in a terminal.", include_str!("../../snippets/mcp/claude-code.sh")),
    ("Cursor", "Add this to ~/.cursor/mcp.json.", include_str!("../../snippets/mcp/cursor.json")),
    (
        "VS Code",
        "Add this to the file that the command “MCP: Open User Configuration” opens.",
        include_str!("../../snippets/mcp/vs-code.json"),
    ),
];

pub fn a2a(endpoint: &str, key: &str, question: &str) -> AnyView {
    let filled = A2A.map(|(name, template)| {
        (format!("{name} code"), fill(template, endpoint, key).replace("{{question}}", question))
    });
    let labels = A2A.map(|(name, _)| name.to_owned()).to_vec();
    view! {
        <Tabs name="Language" labels>
            {filled.into_iter().map(|(what, text)| view! { <Copyable what text /> }).collect_view()}
        </Tabs>
    }
    .into_any()
}

pub fn mcp(endpoint: &str, key: &str, agent_name: &str) -> AnyView {
    let name = server_name(agent_name);
    let filled = MCP.map(|(client, place, template)| {
        (format!("{client} settings"), place, fill(template, endpoint, key).replace("{{name}}", &name))
    });
    let tab = |(what, place, text): (String, &'static str, String)| {
        view! {
            <div class="stack tight">
                <p class="hint">{place}</p>
                <Copyable what text />
            </div>
        }
    };
    let labels = MCP.map(|(client, ..)| client.to_owned()).to_vec();
    view! {
        <Tabs name="MCP client" labels>
            {filled.into_iter().map(tab).collect_view()}
        </Tabs>
    }
    .into_any()
}

/// A sample question that the agent can answer.
pub fn question(card: Option<&CardPreview>) -> String {
    let topic = card.and_then(|card| card.skills.first()).map_or("", |skill| &skill.name);
    // Letters and digits need no quoting in any of the languages.
    let words: Vec<&str> = topic.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "What can you help with?".into() } else { format!("Tell me about {}.", words.join(" ")) }
}

fn fill(template: &str, endpoint: &str, key: &str) -> String {
    template.trim_end().replace("{{endpoint}}", endpoint).replace("{{key}}", key)
}

/// It needs no quoting, and is short, since clients put it into the tool's name.
fn server_name(agent_name: &str) -> String {
    const MOST_LETTERS: usize = 30;
    let words = agent_name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = Vec::from_iter(words).join("-").to_ascii_lowercase();
    name.truncate(MOST_LETTERS);
    if name.is_empty() { "agent".into() } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_s_name_cannot_break_out_of_a_command() {
        assert_eq!(
            ["Freight desk", "'; rm -rf \"$HOME\"", "Склад"].map(server_name),
            ["freight-desk", "rm-rf-home", "agent"]
        );
    }
}
