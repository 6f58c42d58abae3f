use serde_json::json;

use super::Scene;
use crate::harness::message_with;

const HANDBOOK: &str = "\
# Handbook

## Opening hours

We open at nine. We close at five, e.g. on Mondays.

## Returns

Parcels can be sent back within 30 days.

Damaged goods need these:

1. A photograph
2. The receipt

<!-- reviewed in spring -->
";

#[tokio::test]
async fn the_best_passage_comes_a_sentence_at_a_time_after_one_search_step() {
    let scene = Scene::new(&[]).await;
    let sentences: Vec<String> = (10..30).map(|number| format!("pallet {number} is ready. ")).collect();
    scene.teach("Stock", &format!("Something else.\n\n{}\n\nAnd more.", sentences.concat())).await;
    scene.owner.set_visibility(&scene.agent, true).await;

    let heard = scene.ask("Which pallets are ready?").await;

    assert_eq!(heard.pieces.len(), 20);
    assert_eq!(heard.answer(), sentences.concat().trim_end());
    assert_eq!(heard.remarks, [json!({"remark": "tool", "name": "search_skills"})]);
    assert_eq!((heard.stored.input_tokens, heard.stored.output_tokens), (0, 0));
}

#[tokio::test]
async fn a_heading_finds_its_passage_and_a_list_stays_with_its_lead_in() {
    let scene = Scene::new(&[]).await;
    scene.teach("Handbook", HANDBOOK).await;

    assert_eq!(
        scene.ask("What are your hours?").await.pieces,
        ["We open at nine. ", "We close at five, e.g. on Mondays."]
    );
    assert_eq!(
        scene.ask("It arrived damaged").await.pieces,
        ["Damaged goods need these:\n\n", "1. A photograph\n", "2. The receipt"]
    );
}

#[tokio::test]
async fn a_name_finds_its_skill_and_a_skill_without_a_body_answers_with_its_description() {
    let scene = Scene::new(&[]).await;
    scene.teach("Refunds", "Money goes back within five days.\n\nCards take longer.").await;
    scene.teach("Customs", "").await;

    assert_eq!(scene.ask("How does a refund work?").await.answer(), "Money goes back within five days.");
    assert_eq!(scene.ask("customs?").await.answer(), "Knows about Customs.");
}

#[tokio::test]
async fn a_lead_in_to_subheadings_is_no_answer_by_itself_and_a_title_finds_the_opening() {
    let scene = Scene::new(&[]).await;
    let steps = "## Claims\n\nFor lost freight, go on like this:\n\n### First\n\nCall us.\n\n### Second\n\nWait.";
    scene.teach("Handbook", &format!("# Insurance\n\nEvery load is covered from door to door.\n\n{steps}")).await;

    assert_eq!(scene.ask("Lost freight").await.answer(), "For lost freight, go on like this:\n\n### First\n\nCall us.");
    assert_eq!(scene.ask("Insurance?").await.answer(), "Every load is covered from door to door.");
}

#[tokio::test]
async fn chinese_is_searched_and_cut_into_sentences() {
    let scene = Scene::new(&[]).await;
    scene.teach("服务", "我们每天九点开门。周日休息。\n\n退货需要在三十天内申请。请保留发票！").await;

    assert_eq!(scene.ask("怎么申请退货？").await.pieces, ["退货需要在三十天内申请。", "请保留发票！"]);
}

#[tokio::test]
async fn a_data_part_is_searched_by_its_text() {
    let scene = Scene::new(&[]).await;
    scene.teach("Handbook", HANDBOOK).await;

    let heard = scene.send(message_with("", json!({"parts": [{"data": {"topics": ["x\nparcels"]}}]}))).await;

    assert_eq!(heard.answer(), "Parcels can be sent back within 30 days.");
}

#[tokio::test]
async fn with_no_match_it_says_so_and_names_what_it_covers() {
    let scene = Scene::new(&[]).await;
    assert!(scene.ask("Any volcanoes?").await.answer().ends_with("I have not been given any yet."));
    scene.teach("Handbook", HANDBOOK).await;
    scene.teach("Customs", "").await;

    assert_eq!(
        scene.ask("Any volcanoes in spring?").await.answer(),
        "I found nothing about that in my skills. I can answer questions about: Handbook, Customs."
    );
}

#[tokio::test]
async fn the_next_answer_follows_an_edit_and_a_detachment() {
    let scene = Scene::new(&[]).await;
    let skill = scene.owner.create_skill("Hours", "We open at nine.").await;
    scene.owner.attach(&scene.agent, &skill).await;
    assert_eq!(scene.ask("When do you open?").await.answer(), "We open at nine.");

    scene.owner.patch(&skill.path(), json!({"body": "We open at ten."})).await.ok();
    assert_eq!(scene.ask("When do you open?").await.answer(), "We open at ten.");

    scene.owner.detach(&scene.agent, &skill).await;
    assert!(scene.ask("When do you open?").await.answer().starts_with("I found nothing"));
}

#[tokio::test]
async fn an_endless_paragraph_is_answered_in_part() {
    let scene = Scene::new(&[]).await;
    scene.teach("Ledger", &format!("{} forklift {}", "crate ".repeat(5_000), "字".repeat(5_000))).await;

    let answer = scene.ask("forklift").await.answer();

    assert!(answer.contains("forklift") && answer.len() <= 4_000, "{} bytes", answer.len());
}
