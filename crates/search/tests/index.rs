use search::{Index, matching_words};

fn found(texts: &[&str], query: &str) -> Vec<usize> {
    Index::build(texts).search(query, 10).iter().map(|hit| hit.document).collect()
}

#[test]
fn a_rare_word_outweighs_a_common_one_and_a_short_text_a_long_one() {
    assert_eq!(found(&["crates of nuts", "crates of pins", "boxes of bolts"], "crates bolts"), [2, 0, 1]);
    assert_eq!(found(&["bolts, nuts, pins, washers and rivets", "bolts"], "bolts"), [1, 0]);
}

#[test]
fn endings_case_accents_and_width_do_not_matter() {
    let texts = ["Deliveries are shipped weekly", "Café on Hauptstraße", "Доставка заказов", "Model ＸＬ５"];
    for (query, document) in
        [("SHIPPING", 0), ("delivery", 0), ("cafe", 1), ("HAUPTSTRASSE", 1), ("заказ", 2), ("xl5", 3)]
    {
        assert_eq!(found(&texts, query), [document], "{query}");
    }
}

#[test]
fn scripts_without_spaces_are_searched_by_pairs() {
    let texts = ["退货政策是三十天", "配送には三日かかります", "MCP工具安全扫描"];
    for (query, document) in [("怎么退货？", 0), ("配送", 1), ("mcp", 2), ("货", 0)] {
        assert_eq!(found(&texts, query), [document], "{query}");
    }
}

#[test]
fn stop_words_and_empty_inputs_match_nothing() {
    assert_eq!(found(&["What is the price?"], "what is the"), [0; 0]);
    assert_eq!(found(&[], "bolts"), [0; 0]);
    assert_eq!(found(&["", "the"], "bolts"), [0; 0]);
}

#[test]
fn repeating_a_word_in_the_query_adds_nothing() {
    let index = Index::build(["bolts", "nuts", "bolts and nuts"]);
    assert_eq!(index.search(&"bolt bolts ".repeat(10_000), 1), index.search("bolts", 1));
    assert_eq!(index.search("bolts", 0), []);
}

#[test]
fn the_matching_words_are_the_querys_own() {
    assert_eq!(matching_words("Who is shipping my Bolts?", "Ships a bolt."), ["shipping", "bolts"]);
}
