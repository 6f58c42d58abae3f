use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

fn mismatch_within(seconds: u64, schema: &Value, data: Value) -> Option<String> {
    schema::mismatch(schema, &data.into(), Instant::now() + Duration::from_secs(seconds))
}

/// Definitions `d0` to `d{count}`, each of which `link` makes from a reference to the next.
fn chain(count: usize, link: impl Fn(Value) -> Value, last: Value) -> Value {
    let links = (0..count).map(|place| (format!("d{place}"), link(json!({"$ref": format!("#/$defs/d{}", place + 1)}))));
    json!({"$ref": "#/$defs/d0", "$defs": Map::from_iter(links.chain([(format!("d{count}"), last)]))})
}

#[test]
fn a_mismatch_names_its_place() {
    let schema =
        json!({"properties": {"crates": {"type": "array", "items": {"type": "integer"}, "uniqueItems": true}}});
    let why = mismatch_within(60, &schema, json!({"crates": [1, "two"]}));
    assert_eq!(why.unwrap(), r#"at /crates/1, "two" is not of type "integer""#);
    assert_eq!(mismatch_within(60, &schema, json!({"crates": Vec::from_iter(0..20_000)})), None);
}

#[test]
fn a_tree_that_fails_every_branch_at_every_level_is_still_refused() {
    let branch =
        |name: &str| json!({"type": "object", "properties": {"left": {"$ref": "#"}, name: {"type": "string"}}});
    let schema = json!({"anyOf": [branch("a"), branch("b"), branch("c")]});
    let tree = |leaf| (0..50).fold(leaf, |tree, _| json!({"left": tree}));
    assert!(mismatch_within(60, &schema, tree(json!(7))).is_some());
    assert_eq!(mismatch_within(60, &schema, tree(json!({}))), None);
}

#[test]
fn a_long_chain_of_references_overflows_no_stack() {
    let schema = chain(4_900, |next| next, json!({"type": "string"}));
    assert!(mismatch_within(60, &schema, json!(7)).is_some());
}

#[test]
fn references_that_double_at_every_step_come_to_an_end() {
    for keyword in ["allOf", "anyOf", "oneOf"] {
        for closed in [json!({}), json!({"unevaluatedProperties": false}), json!({"unevaluatedItems": false})] {
            let mut schema = chain(60, |next| json!({keyword: [next, next]}), json!({"required": ["a"]}));
            schema.as_object_mut().unwrap().extend(closed.as_object().unwrap().clone());
            let fits_some = keyword != "oneOf";
            assert!(mismatch_within(1, &schema, json!([1])).is_none() || !fits_some || closed != json!({}));
            mismatch_within(1, &schema, json!({"a": 1, "b": 2}));
        }
    }
}

#[test]
fn what_is_too_large_to_check_passes() {
    assert_eq!(mismatch_within(60, &json!({"type": "string"}), json!(vec![0; 100_000])), None);
}
