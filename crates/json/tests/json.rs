use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};
use raw_json::{Json, View};
use serde_json::{Value, json};

fn read(text: &str) -> Json {
    serde_json::from_str(text).unwrap()
}

fn values() -> impl Strategy<Value = Value> {
    let text = || "[a-c\"\\\\/u,:{}\\[\\] \n\u{0}é😀]{0,6}";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map_into(),
        any::<i32>().prop_map_into(),
        text().prop_map_into()
    ];
    leaf.prop_recursive(4, 40, 5, move |inner| {
        prop_oneof![vec(inner.clone(), 0..5).prop_map_into(), vec((text(), inner), 0..5).prop_map(Value::from_iter)]
    })
}

fn rebuilt(view: View) -> Value {
    match view.text() {
        Some(text) => text.into(),
        None if view.is_object() => view.members().map(|(name, value)| (name, rebuilt(value))).collect(),
        None if view.is_array() => view.items().map(rebuilt).collect(),
        None => serde_json::from_str(view.as_str()).unwrap(),
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(16), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_view_sees_what_a_tree_holds(value in values()) {
        let spread = serde_json::to_string_pretty(&value).unwrap().replace('é', "\\u00e9");
        let json = read(&spread);
        prop_assert_eq!(json.as_str(), value.to_string());
        prop_assert_eq!(&rebuilt(json.view()), &value);
        prop_assert_eq!(rebuilt(View::of(serde_json::from_str(&spread).unwrap())), value);
    }
}

#[test]
fn numbers_keep_every_digit() {
    let numbers = "[12345678901234567890123,1.10,1e400,-0]";
    assert_eq!(read(numbers).as_str(), numbers);
}

#[test]
fn half_a_character_is_refused() {
    assert!(serde_json::from_str::<Json>(r#"["\ud83d"]"#).unwrap_err().to_string().contains("half of a character"));
}

#[test]
fn a_merged_member_replaces_every_one_of_its_name() {
    let merged = read(r#"{"a":1,"b":2,"\u0061":3}"#).merged(&read(r#"{"c":4,"a":5}"#));
    assert_eq!(merged.as_str(), r#"{"a":5,"b":2,"c":4}"#);
}

#[test]
fn the_order_of_members_makes_no_difference() {
    assert_eq!(read(r#"{"a":1,"b":2}"#), read(r#"{"b":2,"a":1}"#));
    assert_ne!(read(r#"{"a":1,"b":2}"#), read(r#"{"b":1,"a":2}"#));
}

#[test]
fn words_and_strings_leave_out_punctuation() {
    let json = Json::from(json!({"order": [17, "two\nbolts", true]}));
    assert_eq!(Vec::from_iter(json.view().words()), ["order", "17", "two\nbolts"]);
    assert_eq!(Vec::from_iter(json.view().strings()), ["two\nbolts"]);
    assert_eq!(json.view().count(), 6);
}
