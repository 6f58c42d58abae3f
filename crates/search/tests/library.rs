use std::sync::Arc;

use pulldown_cmark::{Event, Parser, Tag};
use search::{Library, Reference, Skill, SkillIndex, Vector, Verdict};

fn index(body: &str, address: Option<&str>, files: &[(&str, &str)]) -> Arc<SkillIndex> {
    let references = files.iter().map(|&(path, text)| Reference { path: path.into(), text: text.into() }).collect();
    let (name, description, address) = ("Help".into(), String::new(), address.map(Into::into));
    Arc::new(SkillIndex::build(Skill { name, description, body: body.into(), references, address }))
}

fn texts(library: &Library, question: &str, meaning: Option<&Vector>) -> Vec<String> {
    library.search(question, meaning, 5).found.iter().map(|found| found.passage().text.clone()).collect()
}

#[test]
fn a_document_is_published_where_a_site_generator_would_put_it() {
    for (path, front_matter, expected) in [
        ("billing/plans.mdx", "", "billing/plans"),
        ("billing/index.md", "", "billing/"),
        ("docs/plans.md", "", "plans"),
        ("billing/plans.md", "---\nslug: /prices\n---\n", "prices"),
        ("billing/plans.md", "---\nslug: prices\n---\n", "billing/prices"),
        ("price list #2.pdf", "", "price%20list%20%232.pdf"),
    ] {
        let text = format!("{front_matter}Bolts cost a euro.");
        let library = Library::new(vec![index("", Some("https://depot.example/docs"), &[(path, &text)])]);
        let found = library.search("bolts", None, 1).found.remove(0);
        assert_eq!(found.address(), Some(format!("https://depot.example/docs/{expected}").as_str()));
    }
}

#[test]
fn links_between_documents_lead_to_their_published_pages() {
    for (link, expected) in [
        ("../terms.md#late", "docs/legal#late"),
        ("/terms.md", "docs/legal"),
        ("../terms", "docs/legal"),
        ("#top", "docs/billing/plans#top"),
        ("/contact", "contact"),
    ] {
        let text = format!("Bolts: see [here]({link}), not [there](javascript:alert).");
        let files = [("billing/plans.md", text.as_str()), ("terms.md", "---\nslug: legal\n---\nPay on time.")];
        let library = Library::new(vec![index("", Some("https://depot.example/docs/"), &files)]);
        let answer = format!("Bolts: see [here](https://depot.example/{expected}), not there.");
        assert_eq!(texts(&library, "bolts", None), [answer]);
    }
}

#[test]
fn a_documents_paragraphs_stay_together_and_a_bodys_do_not() {
    let text = "## Bolts\n\nThey are steel.\n\nThey cost a euro.";
    let document = Library::new(vec![index("", None, &[("stock.md", text)])]);
    assert_eq!(texts(&document, "euro", None), ["They are steel.\n\nThey cost a euro."]);
    assert_eq!(texts(&Library::new(vec![index(text, None, &[])]), "euro", None)[0], "They cost a euro.");
}

#[test]
fn a_word_is_rare_or_common_in_the_whole_library() {
    let common = index(&"Crates ship daily.\n\n".repeat(20), None, &[]);
    let library = Library::new(vec![common, index("Crates are wood.\n\nBolts are steel.", None, &[])]);
    assert_eq!(texts(&library, "crates bolts", None)[0], "Bolts are steel.");
}

#[test]
fn words_settle_a_question_only_when_one_place_has_them_all() {
    let library = Library::new(vec![index("Steel bolts rust.\n\nSteel nuts rust.", None, &[])]);
    for (question, is_settled) in [("bolts", true), ("steel", false), ("brass bolts", false), ("volcano", false)] {
        assert_eq!(library.search(question, None, 1).is_settled, is_settled, "{question}");
    }
}

#[test]
fn meaning_outweighs_a_stray_word_and_a_passage_without_a_vector_is_found_by_its_words() {
    let skill = index("Pay by card.\n\nCancel in the settings.\n\nDoubloons are welcome.", None, &[]);
    let [paying, leaving, other] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|axis| Vector::new(&axis));
    skill.set_vector(1, paying);
    skill.set_vector(2, leaving.clone());
    let library = Library::new(vec![skill]);

    assert_eq!(texts(&library, "I want to stop paying", Some(&leaving)), ["Cancel in the settings.", "Pay by card."]);
    assert_eq!(library.search("a card for my aunt's birthday", Some(&other), 1).verdict, Verdict::Unsure);
    assert_eq!(library.search("volcanoes", Some(&other), 1).verdict, Verdict::Nothing);
    assert_eq!(texts(&library, "spend doubloons", Some(&other)), ["Doubloons are welcome."]);
    assert_eq!(library.search("spend doubloons", Some(&other), 1).verdict, Verdict::Answer);
}

#[test]
fn a_question_is_found_within_a_longer_message_and_a_common_chinese_word_answers_nothing() {
    let skill = index("Returns are free for a month.\n\nWe open on Monday.\n\n我们可以退货。", None, &[]);
    let library = Library::new(vec![skill]);
    let ask = |message: &str| library.search_with(None, message, 1).unwrap();
    let greeting = "Greetings from our warehouse crew, who enjoyed the summer fair. ".repeat(9);

    for message in [&format!("{greeting}Are returns free?"), "Hi team, quick one before Friday: are returns free? Anna"]
    {
        let matches = ask(message);
        assert_eq!((matches.verdict, &matches.found[0].passage().text[..7]), (Verdict::Answer, "Returns"));
    }
    assert_eq!(ask("可以修改密码吗").verdict, Verdict::Nothing);
}

#[test]
fn no_passage_or_source_has_a_link_that_runs_code() {
    let nested = format!("{}bolts{}", "[".repeat(9), "](javascript:go)".repeat(9));
    let listing = format!("```\n{}```", "Bolts [here](javascript:go).\n".repeat(200));
    for (path, text) in [
        ("a.md", "[[bolts](b.md)](javascript:go)"),
        ("a.md", "[bolts]![](b.png)(JavaScript:go)"),
        ("a.md", "Bolts <[javascript](b.md):go>"),
        ("a.md", "---\ntitle: <javascript:go>\n---\nBolts."),
        ("a.md", &nested),
        ("a.md", &listing),
        ("a.txt", "[bolts](java&#115;cript:go)"),
    ] {
        let found = Library::new(vec![index("", None, &[(path, text)])]).search("bolts", None, 9).found;
        assert!(!found.is_empty(), "{text}");
        for shown in found.iter().flat_map(|found| [found.passage().text.clone(), found.citation()]) {
            assert!(!Parser::new(&shown).any(|event| matches!(event, Event::Start(Tag::Link { .. }))), "{shown}");
        }
    }
}

#[test]
fn one_shared_word_is_no_answer_to_a_question_about_something_else() {
    let body = "The depot opens at nine.\n\nAn order ships in a day.\n\nДоставка стоит 300 рублей.\n\n退货需要发票。";
    let library = Library::new(vec![index(body, None, &[])]);
    for (question, verdict) in [
        ("Can I bring my dog to the depot?", Verdict::Unsure),
        ("Добрый день, как оформить доставку товара?", Verdict::Answer),
        ("Good morning, do you take orders?", Verdict::Answer),
        ("Is the depot open to a dog on a lead?", Verdict::Answer),
        ("When does the yard open?", Verdict::Answer),
        ("Hello, I want to know about order 48213 and A17-B9, thanks", Verdict::Answer),
        ("Здравствуйте, подскажите, пожалуйста, сколько ждать доставку?", Verdict::Answer),
        ("我想办理退货手续", Verdict::Answer),
    ] {
        assert_eq!(library.search(question, None, 1).verdict, verdict, "{question}");
    }
}

/// Gives each text a vector that is as alike to the question's as `similarity` says.
fn search_by_meaning(skill: Arc<SkillIndex>, similarity: impl Fn(&str) -> f32) -> search::Matches {
    ask_by_meaning(skill, "volcano", similarity)
}

fn ask_by_meaning(skill: Arc<SkillIndex>, question: &str, similarity: impl Fn(&str) -> f32) -> search::Matches {
    for text in 0..skill.texts() {
        let cosine = similarity(&skill.wording(text));
        skill.set_vector(text, Vector::new(&[cosine, (1.0 - cosine * cosine).sqrt()]));
    }
    Library::new(vec![skill]).search(question, Some(&Vector::new(&[1.0, 0.0])), 1)
}

#[test]
fn a_document_that_is_all_about_the_question_beats_one_that_touches_on_it() {
    let files = [("a.md", "Close.\n\n## Far\n\nOff."), ("b.md", "Near.\n\n## More\n\nNear.")];
    let matches = search_by_meaning(index("", None, &files), |text| match text {
        _ if text.contains("Close") => 0.62,
        _ if text.contains("Near") => 0.6,
        _ => 0.1,
    });
    assert_eq!(matches.found[0].passage().text, "Near.");
}

#[test]
fn a_title_that_says_what_is_asked_beats_a_text_that_is_a_little_closer_on_average() {
    let files = [("a.md", "# Even\n\nEven."), ("b.md", "# Exact\n\nSteps.")];
    let matches = search_by_meaning(index("", None, &files), |text| match text {
        _ if text.contains("Even") => 0.5,
        _ if text.contains("Steps") => 0.4,
        _ => 0.8,
    });
    assert_eq!(matches.found[0].passage().text, "Steps.");
}

#[test]
fn fifty_passages_of_documents_must_be_closer_than_as_many_of_a_body() {
    let sections = "## Heading\n\nText.\n\n".repeat(50);
    let verdict = |skill| search_by_meaning(skill, |_| 0.4).verdict;

    assert_eq!(verdict(index(&sections, None, &[])), Verdict::Answer);
    assert_eq!(verdict(index("", None, &[("help.md", &sections)])), Verdict::Unsure);
}

/// A help centre of fifty pages, and one whose `sections` say "Best".
fn best_among_many(sections: usize) -> Arc<SkillIndex> {
    let (paths, best) =
        (Vec::from_iter((0..50).map(|page| format!("{page}.md"))), "## Best\n\nBest.\n\n".repeat(sections));
    let others = paths.iter().map(String::as_str).zip(["Bolts.", "Crates.", "Pallets.", "Ropes."].into_iter().cycle());
    index("", None, &Vec::from_iter(others.chain([("best.md", format!("# Best\n\n{best}").as_str())])))
}

fn verdict_of(skill: Arc<SkillIndex>, best: f32, rest: f32) -> Verdict {
    search_by_meaning(skill, |text| if text.contains("Best") { best } else { rest }).verdict
}

#[test]
fn a_passage_that_stands_out_answers_and_one_no_closer_than_many_does_not() {
    assert_eq!(verdict_of(best_among_many(1), 0.42, 0.25), Verdict::Answer);
    assert_eq!(verdict_of(best_among_many(1), 0.48, 0.47), Verdict::Unsure);
    assert_eq!(verdict_of(best_among_many(1), 0.6, 0.59), Verdict::Answer);
}

#[test]
fn the_passages_of_one_long_document_are_no_rivals() {
    assert_eq!(verdict_of(best_among_many(10), 0.45, 0.25), Verdict::Answer);
}

#[test]
fn words_that_the_documents_have_speak_for_a_question_and_words_that_they_lack_against() {
    let similarity = |text: &str| if text.contains("Best") { 0.42 } else { 0.35 };
    let verdict = |question| ask_by_meaning(best_among_many(1), question, similarity).verdict;

    assert_eq!(verdict("Are the bolts in crates on pallets with ropes?"), Verdict::Answer);
    assert_eq!(verdict("Are the bolts in crates on camels with saddles?"), Verdict::Unsure);
    assert_eq!(verdict("Hello and good morning, I want to ask, are the bolts 12 or 14?"), Verdict::Unsure);
    assert_eq!(verdict("My bolts are in crates on pallets with ropes. Is it so, or is it not?"), Verdict::Unsure);
}

#[test]
fn a_passage_does_not_stand_out_for_being_the_first_with_a_vector() {
    let skill = best_among_many(1);
    for text in (0..skill.texts()).filter(|&text| skill.wording(text).contains("Best")) {
        skill.set_vector(text, Vector::new(&[0.4, 0.84f32.sqrt()]));
    }
    let matches = Library::new(vec![skill]).search("volcano", Some(&Vector::new(&[1.0, 0.0])), 1);
    assert_eq!(matches.verdict, Verdict::Unsure);
}

#[test]
fn what_would_run_code_becomes_text_and_the_text_around_it_stays() {
    let text = "Bolts are items[0](x) and <file:///srv/a>, or <a href=\"javascript:alert(1)\">this.";
    let library = Library::new(vec![index("", None, &[("notes.txt", text)])]);

    let shown = "Bolts are items[0](x) and &lt;file:///srv/a>, or &lt;a href=\"javascript:alert(1)\">this.";
    assert_eq!(texts(&library, "bolts", None), [shown]);
}
