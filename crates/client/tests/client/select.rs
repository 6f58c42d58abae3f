use a2a::{Part, Revision};
use a2a_client::select::{Needs, Ranking, Unfit, Unmet, adapt, bind, filter};
use serde_json::json;

use crate::fixtures::{ENDPOINT, merged, own_card, plain, read, skill};

#[test]
fn every_hard_constraint_that_fails_is_named() {
    let card = read(plain(json!({"capabilities": {}})));
    let needs = Needs { revision: Some(Revision::V03), version: "^3".parse().ok(), streaming: true };

    assert_eq!(filter(&card, &Needs { version: "^2.4".parse().ok(), ..Needs::default() }, false), []);
    assert!(matches!(filter(&card, &needs, false)[..], [Unmet::Revision(_), Unmet::Version(..), Unmet::Streaming]));
    assert_eq!(filter(&read(own_card(None).document()), &Needs::default(), true), [Unmet::Transport]);
}

#[test]
fn a_range_passes_over_a_version_that_is_not_semantic() {
    let needs = Needs { version: "^3".parse().ok(), ..Needs::default() };
    assert_eq!(filter(&read(own_card(Some(ENDPOINT)).document()), &needs, true), []);
}

#[test]
fn credentials_must_be_at_hand_and_of_a_kind_that_a_key_can_supply() {
    let mutual = plain(json!({"securitySchemes": {"cert": {"mtlsSecurityScheme": {}}}, "security": [{"cert": []}]}));
    assert_eq!(filter(&read(own_card(Some(ENDPOINT)).document()), &Needs::default(), false), [Unmet::NoKey]);
    assert_eq!(filter(&read(mutual), &Needs::default(), true), [Unmet::Authentication]);
}

#[test]
fn cards_are_ranked_by_their_best_skill() {
    let linguist =
        [skill("detect", "Detects the language of a text."), skill("convert", "Translates a text into French.")];
    let cards = [plain(json!({})), plain(json!({"name": "Linguist", "skills": linguist}))].map(read);
    let intent = "translating this text";

    let ranked = Ranking::new(&cards).rank(intent);
    assert_eq!(Vec::from_iter(ranked.iter().map(|found| (found.card, found.skill))), [(1, Some(1))]);
    assert_eq!(ranked[0].words(&cards[1], intent), ["translating", "text"]);
}

#[test]
fn input_is_checked_against_modes_and_schema() {
    let schema = json!({"type": "object", "required": ["part"], "properties": {"part": {"type": "string"}}});
    let order = merged(skill("order", "Orders."), json!({"inputModes": ["application/json"], "input_schema": schema}));
    let card = read(plain(json!({"skills": [order]})));
    let bound = |skill, part| bind(&card, skill, &[part]);

    assert_eq!(bound(Some("order"), Part::data(json!({"part": "bolt"}))), Ok(()));
    assert_eq!(bound(None, Part::text("bolts")), Ok(()));
    assert!(matches!(bound(Some("order"), Part::text("bolts")), Err(Unfit::Mode { .. })));
    assert!(bound(None, Part::data(json!({"part": 5}))).unwrap_err().to_string().contains("at /part"));
    assert_eq!(bound(Some("other"), Part::text("bolts")), Err(Unfit::NoSuchSkill("other".into())));
}

#[test]
fn json_and_text_are_adapted_to_a_card_that_takes_only_the_other() {
    let adapted = |modes, part| {
        let mut parts = [part];
        let card = read(plain(json!({"defaultInputModes": [modes]})));
        adapt(&card, &mut parts);
        bind(&card, None, &parts).map(|()| parts[0].clone())
    };
    assert_eq!(adapted("text/plain", Part::data(json!({"n": 1}))), Ok(Part::text(r#"{"n":1}"#)));
    assert_eq!(adapted("application/json", Part::text(r#"{"n":1}"#)), Ok(Part::data(json!({"n": 1}))));
    assert!(adapted("application/json", Part::text("bolts")).is_err());
}
