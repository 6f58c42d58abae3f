//! A turn's [`Tools`] as a model sees and calls them.

use std::sync::LazyLock;

use models::{Tool, ToolCall};
use search::{Found, Library, Skill};
use serde_json::{Value, json};

use crate::engines::{Output, Tools, tools::SEARCH_SKILLS};

const READ_SKILL: &str = "read_skill";
const REMEMBER: &str = "remember";

const FOUND_PASSAGES: usize = 6;
const LONGEST_PAGE: usize = 16_000;
const CUT_SHORT: &str = "\n[Cut short: you have read all that one turn allows.]";

pub(super) struct Toolbox {
    tools: Tools,
    /// The bytes of results that the model may still be given.
    room: usize,
    page_bytes: usize,
}

impl Toolbox {
    pub fn new(tools: Tools, room: usize) -> Self {
        Self { tools, room, page_bytes: (room / 2).clamp(1, LONGEST_PAGE) }
    }

    pub fn is_for_member(&self) -> bool {
        self.tools.notebook().is_some()
    }

    pub fn offer(&self) -> &'static [Tool] {
        offer(self.is_for_member())
    }

    /// The name of the tool that `call` means, if there is one.
    pub fn name_of(call: &ToolCall) -> Option<&'static str> {
        [SEARCH_SKILLS, READ_SKILL, REMEMBER].into_iter().find(|name| *name == call.name)
    }

    /// The result is for the model alone. A mistake of the model's is a result too, so that it can do better.
    pub async fn run(&mut self, call: &ToolCall, output: &dyn Output) -> String {
        let (library, arguments) = (self.tools.library(), &call.arguments);
        let text = |name: &str| arguments[name].as_str().unwrap_or_default().trim();
        let mut result = match (call.name.as_str(), self.tools.notebook()) {
            (REMEMBER, Some(notebook)) => {
                output.tool_used(REMEMBER);
                notebook.remember(text("text")).await.map_or_else(|refusal| refusal.message, |()| "Noted.".into())
            }
            (SEARCH_SKILLS | READ_SKILL, _) if self.room == 0 => {
                "You have read all that one turn allows. Answer from what you have.".into()
            }
            (SEARCH_SKILLS, _) => {
                output.tool_used(SEARCH_SKILLS);
                match self.tools.search(text("query"), FOUND_PASSAGES).await.as_ref().map(|matches| &matches.found[..])
                {
                    Ok([]) => "No passage matches `query`. Try other words, or read a skill.".into(),
                    Ok(found) => quote(found),
                    Err(_) => "The search failed. Read a skill instead.".into(),
                }
            }
            (READ_SKILL, _) => {
                output.tool_used(READ_SKILL);
                let page =
                    arguments["page"].as_u64().and_then(|page| page.try_into().ok()).or(text("page").parse().ok());
                read(library, text("name"), text("file"), |text| page_of(text, page.unwrap_or(1), self.page_bytes))
            }
            // No tool use is reported: its name would be text of the model's choosing.
            _ => "You have no such tool.".into(),
        };
        if self.room > 0 && result.len() > self.room {
            result.replace_range(result.floor_char_boundary(self.room).., CUT_SHORT);
        }
        self.room = self.room.saturating_sub(result.len());
        result
    }
}

pub(super) fn offer(has_notes: bool) -> &'static [Tool] {
    static ALL: LazyLock<[Tool; 3]> = LazyLock::new(all_tools);
    let [without_notes @ .., _] = &*ALL;
    if has_notes { &*ALL } else { without_notes }
}

fn all_tools() -> [Tool; 3] {
    let tool = |name, description, required: &str, properties: Value| {
        let schema = json!({"type": "object", "properties": properties, "required": [required]});
        Tool::new(name, description, schema)
    };
    let text = |meaning: &str| json!({"type": "string", "description": meaning});
    [
        tool(
            SEARCH_SKILLS,
            "Find passages of your skills by their words and their meaning.",
            "query",
            json!({"query": text("A question or keywords, in the language that the skills are written in.")}),
        ),
        tool(
            READ_SKILL,
            "Read one of your skills, or a file that belongs to it.",
            "name",
            json!({
                "name": text("The skill's name."),
                "file": text("The path of one of its files. Leave it out for the skill itself."),
                "page": {"type": "integer", "description": "For a long text; the first is 1."},
            }),
        ),
        tool(
            REMEMBER,
            "Keep a note for later conversations with your team.",
            "text",
            json!({"text": text("The fact, worded so that it makes sense alone.")}),
        ),
    ]
}

/// Each passage under a line that says where it stands, and over its source.
pub(super) fn quote(found: &[Found]) -> String {
    let quotes = found.iter().map(|found| {
        let (file, passage) = (found.reference(), found.passage());
        let place = [&found.skill().name].into_iter().chain(file.map(|file| &file.path)).chain(&passage.headings);
        let is_document = file.is_some() || found.address().is_some();
        let source = if is_document { format!("\nSource: {}", found.citation()) } else { String::new() };
        format!("[{}]\n{}{source}", place.map(String::as_str).collect::<Vec<_>>().join(" > "), passage.text)
    });
    quotes.collect::<Vec<_>>().join("\n\n")
}

fn read(library: &Library, name: &str, file: &str, page_of: impl Fn(&str) -> String) -> String {
    let Some(skill) = named(library, name) else { return "You have no skill of that `name`.".into() };
    let paths: Vec<&str> = skill.references.iter().map(|file| file.path.as_str()).collect();
    let files = if paths.is_empty() { String::new() } else { format!("\n\n[Its files: {}]", paths.join(", ")) };
    match file.trim_start_matches("./") {
        "" | "SKILL.md" if skill.body.is_empty() => format!("{}{files}", skill.description),
        "" | "SKILL.md" => page_of(&skill.body) + &files,
        path => match skill.references.iter().find(|file| file.path == path) {
            Some(file) => page_of(&file.text),
            None => format!("That skill has no such `file`.{files}"),
        },
    }
}

/// Models respell names, as `opening-hours` for “Opening hours”.
fn named<'a>(library: &'a Library, name: &str) -> Option<&'a Skill> {
    let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let wanted = letters(name);
    library
        .skills()
        .find(|skill| skill.name == name)
        .or_else(|| library.skills().find(|skill| letters(&skill.name) == wanted))
}

fn page_of(text: &str, page: usize, page_bytes: usize) -> String {
    let pages = text.len().div_ceil(page_bytes).max(1);
    let page = page.clamp(1, pages);
    let part = &text[text.floor_char_boundary((page - 1) * page_bytes)..text.floor_char_boundary(page * page_bytes)];
    if pages == 1 { part.into() } else { format!("{part}\n\n[Page {page} of {pages}]") }
}
