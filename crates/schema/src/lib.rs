//! Checks data against a stranger's JSON Schema, within bounds of time and memory.
//!
//! The check is a courtesy, since the agent has the last word. So whatever cannot be checked passes.
//!
//! The validators of `jsonschema` are generic, so the crate that builds one compiles them all. Here that is done
//! without optimisation.

mod metered;

use std::{thread, time::Instant};

use jsonschema::PatternOptions;
use raw_json::Json;
use serde_json::Value;

use self::metered::{Metered, MeteredNode};

/// Names and values. The validator needs the data as a tree, of up to 300 bytes for each.
const MOST_IN_DATA: usize = 100_000;
const MOST_IN_SCHEMA: usize = 10_000;
const MOST_PATTERNS: usize = 100;
const PATTERN_BYTES: usize = 256 << 10;
/// Compiling takes a frame for each `$ref` of a chain. Only what is used of it is memory.
const STACK_BYTES: usize = 256 << 20;

/// Why `data` does not fit. It blocks until `deadline` at most.
///
/// A schema that cannot be compiled, or that refers to another document, demands nothing.
pub fn mismatch(schema: &Value, data: &Json, deadline: Instant) -> Option<String> {
    let (values, patterns) = size_of(schema);
    if Instant::now() > deadline
        || values > MOST_IN_SCHEMA
        || patterns > MOST_PATTERNS
        || data.view().count() > MOST_IN_DATA
    {
        return None;
    }
    let data = serde_json::from_str(data.as_str()).ok()?;
    thread::scope(|scope| {
        let checking =
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || check(schema, &data, deadline));
        checking.ok()?.join().ok()?
    })
}

fn check(schema: &Value, data: &Value, deadline: Instant) -> Option<String> {
    // The engine that cannot backtrack.
    let patterns = PatternOptions::regex().size_limit(PATTERN_BYTES).dfa_size_limit(PATTERN_BYTES);
    let validator = jsonschema::options_for::<Metered>().offline().with_pattern_options(patterns).build(schema).ok()?;
    if metered::until(deadline, || validator.is_valid(MeteredNode(data)))? {
        return None;
    }
    // Explaining gathers an error for each branch of each `anyOf`, which can be exponential where deciding is not.
    let explained = metered::until(deadline, || {
        validator.validate(MeteredNode(data)).err().map(|error| match error.instance_path().as_str() {
            "" => error.to_string(),
            path => format!("at {path}, {error}"),
        })
    });
    explained.unwrap_or_else(|| Some("it matches none of the forms that the schema allows".into()))
}

/// How many values a schema has, and how many patterns.
fn size_of(schema: &Value) -> (usize, usize) {
    let sum = |sum: (usize, usize), more: (usize, usize)| (sum.0 + more.0, sum.1 + more.1);
    match schema {
        Value::Array(items) => items.iter().map(size_of).fold((1, 0), sum),
        Value::Object(members) => {
            let by_name = members.get("patternProperties").and_then(Value::as_object).map_or(0, |named| named.len());
            members.values().map(size_of).fold((1, by_name + usize::from(members.contains_key("pattern"))), sum)
        }
        _ => (1, 0),
    }
}
