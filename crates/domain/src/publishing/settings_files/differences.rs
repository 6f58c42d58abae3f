//! What differs between two files, in the file's own words. It knows no field, so a new one cannot go unshown.

use serde_json::Value;

const LONGEST_SHOWN: usize = 200;
/// Of a long text, this much is shown before the first difference.
const LEAD: usize = 30;

pub(super) fn between(before: &Value, after: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    compare("", before, after, &mut lines);
    lines
}

/// What a new file sets. It replaces nothing, so the `defaults` are not shown.
pub(super) fn beyond(defaults: &Value, new: &Value) -> Vec<String> {
    let mut before = defaults.clone();
    for (key, value) in before.as_object_mut().into_iter().flatten() {
        if *value != new[key] && !value.is_object() {
            *value = Value::Null;
        }
    }
    between(&before, new)
}

fn compare(field: &str, before: &Value, after: &Value, lines: &mut Vec<String>) {
    match (before, after) {
        _ if before == after => {}
        (Value::Object(old), Value::Object(new)) => {
            for key in new.keys().chain(old.keys().filter(|key| !new.contains_key(*key))) {
                let inner = if field.is_empty() { key.clone() } else { format!("{field}.{key}") };
                compare(&inner, &before[key], &after[key], lines);
            }
        }
        (Value::Array(_) | Value::Null, Value::Array(_) | Value::Null) => {
            let changed = [only_in("adds", after, before), only_in("removes", before, after)];
            let changed = Vec::from_iter(changed.into_iter().flatten()).join("; ");
            lines.push(format!("{field}: {}", if changed.is_empty() { "in another order" } else { &changed }));
        }
        (Value::String(old), Value::String(new)) if !old.is_empty() => {
            let same = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
            let is_long = old.len().max(new.len()) > LONGEST_SHOWN;
            let from = if is_long { old.floor_char_boundary(same.saturating_sub(LEAD)) } else { 0 };
            let [old, new] =
                [old, new].map(|text| if from == 0 { text.clone() } else { format!("…{}", &text[from..]) });
            lines.push(format!("{field}: {} → {}", shown(&old.into()), shown(&new.into())));
        }
        _ if before.is_null() || before == "" => lines.push(format!("{field}: {}", shown(after))),
        _ if after.is_null() => lines.push(format!("{field}: removed, was {}", shown(before))),
        _ => lines.push(format!("{field}: {} → {}", shown(before), shown(after))),
    }
}

fn only_in(verb: &str, these: &Value, those: &Value) -> Option<String> {
    let items = these.as_array()?.iter().filter(|item| those.as_array().is_none_or(|those| !those.contains(item)));
    let items = Vec::from_iter(items.filter_map(Value::as_str));
    (!items.is_empty()).then(|| format!("{verb} {}", items.join(", ")))
}

fn shown(value: &Value) -> String {
    let text = value.to_string();
    match text.floor_char_boundary(LONGEST_SHOWN) {
        end if end < text.len() && value.is_string() => format!("{}…\"", &text[..end]),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_long_text_is_shown_where_it_differs() {
        let start = "é".repeat(500);
        let (before, after) = (json!({"text": format!("{start} at nine")}), json!({"text": format!("{start} at ten")}));

        let lead = "é".repeat(13);
        assert_eq!(between(&before, &after), [format!("text: \"…{lead} at nine\" → \"…{lead} at ten\"")]);
    }
}
