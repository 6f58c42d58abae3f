//! What a card says that its agent can do.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;

use super::node::Node;

/// Every skill may inherit the card's modes, so a long list would multiply the work.
const MAX_MODES: usize = 100;

#[derive(Debug, Clone, PartialEq, Default, Serialize)]
pub struct Skill {
    pub id: String,
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
    pub examples: Vec<String>,
    /// Empty where the card's defaults apply.
    pub input_modes: Vec<String>,
    pub output_modes: Vec<String>,
    /// A JSON Schema for a data part. A2A has no field for one, but many cards add it.
    pub input_schema: Option<Value>,
    pub output_schema: Option<Value>,
    #[serde(skip)]
    pub(super) path: String,
}

impl Skill {
    pub fn is_deprecated(&self) -> bool {
        self.tags.iter().any(|tag| tag.eq_ignore_ascii_case("deprecated"))
    }
}

pub(super) fn read(card: &Node) -> Vec<Skill> {
    let mut ids = HashSet::new();
    let entries = card.get("skills").required("List what the agent can do.").items();
    let skills = entries.iter().filter_map(|entry| {
        let skill = read_skill(entry)?;
        if !ids.insert(skill.id.clone()) {
            entry.member("id").error(format!("An earlier skill has the id {:?}.", skill.id), "Give each its own.");
        }
        Some(skill)
    });
    skills.collect()
}

fn read_skill(entry: &Node) -> Option<Skill> {
    let path = entry.path.clone();
    if !entry.value.is_object() {
        entry.wrong_type("an object with id, name, description and tags");
        let name = entry.value.is_string().then(|| entry.filled_text())??;
        return Some(Skill { id: name.clone(), name, path, ..Skill::default() });
    }
    let id = entry.get("id").required_text("Give the skill an id that never changes.");
    let name = entry.get("name").required_text("Give the skill a name.");
    let schema = |names: &[&str]| names.iter().map(|name| &entry.value[name]).find(|value| value.is_object()).cloned();
    Some(Skill {
        description: entry.get("description").required("Say what the skill does.").text().unwrap_or_default(),
        tags: entry.get("tags").required("List a few keywords.").texts(),
        examples: entry.get("examples").texts(),
        input_modes: read_modes(&entry.get("inputModes")),
        output_modes: read_modes(&entry.get("outputModes")),
        input_schema: schema(&["inputSchema", "input_schema", "parameters"]),
        output_schema: schema(&["outputSchema", "output_schema"]),
        id: id.clone().or(name.clone())?,
        name: name.or(id)?,
        path,
    })
}

/// Media types in lower case, without parameters or repeats.
pub(super) fn read_modes(list: &Node) -> Vec<String> {
    let mut written = list.texts();
    if written.len() > MAX_MODES {
        list.warn(format!("Only the first {MAX_MODES} media types are read."), "Use wildcards, such as image/*.");
        written.truncate(MAX_MODES);
    }
    if let Some(loose) = written.iter().find(|mode| !mode.contains('/')) {
        list.warn(format!("{loose:?} is not a media type."), "Write types in full, as text/plain or application/json.");
    }
    let modes = written.iter().map(|mode| {
        match mode.split(';').next().unwrap_or_default().trim().to_ascii_lowercase().as_str() {
            "text" => "text/plain".to_owned(),
            "json" | "data" => "application/json".to_owned(),
            "*" => "*/*".to_owned(),
            essence => essence.to_owned(),
        }
    });
    let mut seen = HashSet::new();
    modes.filter(|mode| seen.insert(mode.clone())).collect()
}
