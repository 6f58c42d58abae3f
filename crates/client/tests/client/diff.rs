use a2a::signature::SigningKey;
use a2a_client::diff;
use serde_json::{Value, json};
use types::review::CardDiff;

use crate::fixtures::{ENDPOINT, interface, merged, own_card, plain, read, signed, skill};

fn diff(old: Value, new: Value) -> CardDiff {
    diff::between(&read(old), &read(new))
}

fn marks(diff: &CardDiff) -> Vec<String> {
    let mark = |breaking| if breaking { "breaking" } else { "additive" };
    diff.changes
        .iter()
        .map(|change| format!("{} {}", change.layer.title().to_lowercase(), mark(change.breaking)))
        .collect()
}

#[test]
fn each_change_is_filed_under_its_layer_and_marked() {
    let stock = plain(json!({}))["skills"][0].clone();
    let extension = |required| json!({"streaming": true, "extensions": [{"uri": "urn:pay", "required": required}]});
    let gate = json!({"gate": {"httpAuthSecurityScheme": {"scheme": "Bearer"}}});
    for (members, expected) in [
        (json!({"name": "Store"}), &["identity additive"][..]),
        (json!({"skills": [skill("slots", "Books slots."), stock.clone()]}), &["capability additive"]),
        (json!({"skills": [merged(stock, json!({"tags": ["stock", "deprecated"]}))]}), &["capability additive"]),
        (json!({"skills": []}), &["capability breaking"]),
        (json!({"capabilities": {}}), &["capability breaking"]),
        (json!({"defaultInputModes": ["text/plain", "application/json"]}), &["capability additive"]),
        (json!({"defaultInputModes": ["application/json"]}), &["capability breaking"]),
        (json!({"capabilities": extension(false)}), &["capability additive"]),
        (json!({"capabilities": extension(true)}), &["contract breaking"]),
        (
            json!({"supportedInterfaces": [interface("https://new.example", "1.0")]}),
            &["contract breaking", "contract additive"],
        ),
        (json!({"securitySchemes": gate, "security": [{"gate": []}]}), &["contract additive", "contract breaking"]),
        (json!({"version": "2.5.0"}), &["contract additive"]),
        (json!({"defaultInputModes": ["text"], "somethingUnknown": 1}), &[]),
    ] {
        assert_eq!(marks(&diff(plain(json!({})), plain(members.clone()))), expected, "{members}");
    }
}

#[test]
fn a_vanished_skill_is_breaking_unless_a_semantic_major_rose() {
    let is_breaking =
        |old, new| diff(plain(json!({"version": old})), plain(json!({"version": new, "skills": []}))).breaking;
    assert!(is_breaking("2.4.1", "2.5.0"));
    assert!(!is_breaking("2.4.1", "v3.0.0"));
    assert!(is_breaking("3.0.0", "2.4.1"));
    assert!(is_breaking("1111111111111111", "9999999999999999"));
}

#[test]
fn opening_a_door_is_additive_and_closing_it_breaks() {
    let (closed, open) = (own_card(None).document(), own_card(Some(ENDPOINT)).document());
    assert!(!diff(closed.clone(), open.clone()).breaking);
    assert!(diff(open, closed).breaking);
}

#[test]
fn a_rotation_is_additive_and_a_swap_breaks_whatever_the_version() {
    let (old, new) = (SigningKey::generate(), SigningKey::generate());
    let by = |keys: &[&SigningKey]| signed(plain(json!({})), keys);

    assert_eq!(marks(&diff(by(&[&old]), by(&[&old]))), [""; 0]);
    assert_eq!(marks(&diff(by(&[&old]), by(&[&old, &new]))), ["trust additive"]);
    assert_eq!(marks(&diff(by(&[&old, &new]), by(&[&new]))), ["trust additive"]);
    assert!(diff(by(&[&old]), signed(plain(json!({"version": "3.0.0"})), &[&new])).breaking);
    assert!(diff(by(&[&old]), plain(json!({}))).breaking);
}

#[test]
fn a_schema_breaks_only_if_valid_input_turns_invalid() {
    let with = |schema| plain(json!({"skills": [merged(skill("stock", "Counts."), json!({"inputSchema": schema}))]}));
    let before = json!({"type": "object", "required": ["part"], "properties": {"part": {"enum": ["bolt", "nut"]}}});
    let is_breaking = |members| diff(with(before.clone()), with(merged(before.clone(), members))).breaking;

    assert!(!is_breaking(json!({"required": [], "description": "Which part."})));
    assert!(!is_breaking(
        json!({"properties": {"part": {"enum": ["bolt", "nut", "pin"]}, "site": {"type": "string"}}})
    ));
    assert!(is_breaking(json!({"required": ["part", "site"]})));
    assert!(is_breaking(json!({"properties": {"part": {"enum": ["bolt"]}}})));
}
