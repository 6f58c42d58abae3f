//! Whatever reads as a card can be linted, verified, ranked and bound, and does not differ from itself.

#![no_main]

use a2a::Part;
use a2a_client::{card::Card, diff, select, verification};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(card) = Card::parse(bytes) else { return };
    assert!(card.lint().iter().all(|finding| finding.path.starts_with('$')));
    assert!(!verification::verify(&card, &[]).is_valid());
    assert_eq!(diff::between(&card, &Card::from_json(card.document().clone()).unwrap()).changes, []);
    select::Ranking::new([&card]).rank(&card.description);
    for skill in &card.skills {
        drop(select::bind(&card, Some(&skill.id), &[Part::data(serde_json::json!({"count": 7}))]));
    }
});
