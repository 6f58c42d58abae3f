//! The readers against generated input. The seed is fixed, so a failure repeats.

use a2a::{
    Event, Message, Part, Role,
    signature::SigningKey,
    wire::{Call, Request},
};
use a2a_client::{card::Card, diff, verification::verify};
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};
use serde_json::{Value, json};
use types::review::CardDiff;

use crate::fixtures::{ENDPOINT, merged, own_card, public, read, signed};

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        "(?s).{0,8}".prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let name = "text|data|file|url|type|id|name|schemes|list|task|status|parts|.{0,3}";
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((name, inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(n, item)| pointers(item, format!("{at}/{n}"), found))
        }
        Value::Object(members) => members.iter().for_each(|(name, item)| pointers(item, format!("{at}/{name}"), found)),
        _ => {}
    }
    found.push(at);
}

/// A good document with one of its values, at any depth, replaced by arbitrary JSON.
fn damaged(document: Value) -> impl Strategy<Value = Value> {
    let mut places = Vec::new();
    pointers(&document, String::new(), &mut places);
    (any::<Index>(), any_json()).prop_map(move |(place, damage)| {
        let mut document = document.clone();
        *document.pointer_mut(place.get(&places).as_str()).unwrap() = damage;
        document
    })
}

fn send() -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {
        "message": {"messageId": "m", "contextId": "c", "role": "ROLE_USER", "parts": [{"text": "a"}, {"data": {"n": 1}}]},
        "configuration": {"historyLength": 1, "acceptedOutputModes": ["text/plain"], "returnImmediately": false},
    }})
}

fn rich_card() -> Value {
    let extras = json!({
        "provider": {"organization": "Depot Ltd", "url": "https://depot.example"},
        "capabilities": {"streaming": true, "extensions": [{"uri": "urn:pay", "required": false}]},
        "securityRequirements": [{"schemes": {"embedKey": {"list": ["read"]}}}],
    });
    merged(own_card(Some(ENDPOINT)).document(), extras)
}

fn assert_answerable(body: &[u8]) {
    if let Err(refusal) = Request::parse(body, None) {
        let mut out = Vec::new();
        refusal.reply.error(&mut out, &refusal.error);
        let reply: Value = serde_json::from_slice(&out).unwrap();
        assert!(
            [-32700, -32600, -32601, -32602, -32005].contains(&reply["error"]["code"].as_i64().unwrap()),
            "{reply}"
        );
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_request_of_any_shape_is_read_or_gets_a_well_formed_refusal(request in damaged(send())) {
        assert_answerable(request.to_string().as_bytes());
    }

    #[test]
    fn so_does_a_request_with_any_byte_changed_or_cut_short(place: Index, byte: u8, length: Index) {
        let mut body = send().to_string().into_bytes();
        assert_answerable(&body[..length.index(body.len())]);
        *place.get_mut(&mut body) = byte;
        assert_answerable(&body);
    }

    #[test]
    fn a_message_is_read_back_as_it_was_written(text in "(?s)[^\0]{0,40}", data in any_json()) {
        let message = Message::new("m", Role::User, vec![Part::text(text), Part::data(data)]);
        let request = merged(send(), json!({"params": {"message": message}}));
        let call = Request::parse(request.to_string().as_bytes(), None).unwrap().call;
        prop_assert!(matches!(call, Call::Send(params) if params.message == message));
        prop_assert_eq!(serde_json::from_value::<Event>(json!({"message": message})).unwrap(), Event::Message(message));
    }

    #[test]
    fn a_card_of_any_shape_is_read_or_refused_and_never_differs_from_itself(document in damaged(rich_card())) {
        if let Ok(card) = Card::parse(document.to_string().as_bytes()) {
            prop_assert!(card.lint().iter().all(|finding| finding.path.starts_with('$') && !finding.remedy.is_empty()));
            prop_assert_eq!(diff::between(&card, &card), CardDiff::default());
            let original = read(rich_card());
            let (there, back) = (diff::between(&original, &card), diff::between(&card, &original));
            prop_assert_eq!(there.changes.is_empty(), back.changes.is_empty());
        }
    }

    #[test]
    fn no_edit_of_a_signed_card_gets_another_address_covered(document in damaged(rich_card())) {
        let key = SigningKey::generate();
        let signatures = signed(rich_card(), &[&key])["signatures"].take();
        prop_assume!(document.is_object());
        if let Ok(card) = Card::from_json(merged(document, json!({"signatures": signatures}))) {
            prop_assert!(verify(&card, &[public(&key)]).covered.iter().all(|interface| interface.url == ENDPOINT));
        }
    }
}
