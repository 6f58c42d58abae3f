//! Whether one JSON Schema accepts whatever another does.

use std::collections::HashSet;

use serde_json::Value;

const ANNOTATIONS: [&str; 8] =
    ["title", "description", "default", "examples", "deprecated", "$comment", "$schema", "$id"];

/// Errs towards `false`: a keyword that is not understood must be the same on both sides. No schema admits anything.
///
/// A property that `narrow` never named is taken to be unused, so that adding an optional one is safe.
pub(super) fn admits_all_of(wide: Option<&Value>, narrow: Option<&Value>) -> bool {
    let (Some(wide), narrow) = (wide, narrow.unwrap_or(&Value::Null)) else { return true };
    let Some(keywords) = wide.as_object() else { return wide == narrow || wide == true };
    keywords.iter().all(|(keyword, demand)| {
        let other = &narrow[keyword];
        let numbers = demand.as_f64().zip(other.as_f64());
        match keyword.as_str() {
            "properties" => demand
                .as_object()
                .into_iter()
                .flatten()
                .all(|(name, schema)| other.get(name).is_none_or(|other| admits_all_of(Some(schema), Some(other)))),
            "additionalProperties" if demand == false => {
                let mut named = narrow["properties"].as_object().into_iter().flatten();
                other == false && named.all(|(name, _)| wide["properties"].get(name).is_some())
            }
            "items" | "additionalProperties" => admits_all_of(Some(demand), Some(other)),
            "required" => members(demand).is_subset(&members(other)),
            "enum" | "type" => !other.is_null() && members(other).is_subset(&members(demand)),
            "minimum" | "minLength" | "minItems" => numbers.is_some_and(|(wide, narrow)| wide <= narrow),
            "maximum" | "maxLength" | "maxItems" => numbers.is_some_and(|(wide, narrow)| wide >= narrow),
            keyword => ANNOTATIONS.contains(&keyword) || demand == other,
        }
    })
}

fn members(value: &Value) -> HashSet<&Value> {
    match value {
        Value::Null => HashSet::new(),
        Value::Array(items) => items.iter().collect(),
        single => HashSet::from([single]),
    }
}
