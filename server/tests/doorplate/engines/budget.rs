use serde_json::{Value, json};
use types::{connections::ConnectionKind, tasks::TaskState};

use super::Scene;
use crate::harness::{Provider, Script, eventually, message, message_with};

async fn with_budget(tokens: i64) -> (Scene, Provider) {
    let (scene, provider) = Scene::with_model(ConnectionKind::Openai).await;
    scene.owner.update_partner(&scene.partner, json!({"monthly_tokens": tokens})).await;
    (scene, provider)
}

/// The partner's input tokens, output tokens and cost this month.
async fn used(scene: &Scene) -> [i64; 3] {
    let usage = scene.owner.get(&format!("{}/usage", scene.partner.path())).await.ok();
    ["input_tokens", "output_tokens", "cost"].map(|figure| usage[figure].as_i64().unwrap())
}

fn searching() -> Script {
    Script::new().call("search_skills", json!({"query": "bolts"}))
}

fn told(task: &Value) -> &str {
    task["status"]["message"]["parts"][0]["text"].as_str().unwrap()
}

#[tokio::test]
async fn a_message_that_needs_more_than_is_left_is_refused_and_a_shorter_one_is_answered() {
    let (scene, provider) = with_budget(2_000).await;

    let refusal = scene.caller().call("SendMessage", message(&"long ".repeat(2_000))).await;

    assert_eq!((refusal.status, provider.requests().len()), (429, 0));
    assert!(
        refusal.text().contains("This key has 2000 of its 2000 tokens left for the month, and about 27"),
        "{}",
        refusal.text()
    );
    assert_eq!(scene.ask("Hello").await.answer(), "Fine.");
}

#[tokio::test]
async fn the_threads_history_counts_towards_what_a_message_needs() {
    let (scene, provider) = with_budget(4_000).await;
    provider.will(Script::says("Noted.").usage(2_400, 10));
    let thread = scene.caller().ask(&"long ".repeat(1_600)).await["contextId"].take();

    let refusal = scene.caller().call("SendMessage", message_with("And?", json!({"contextId": thread}))).await;

    assert_eq!((refusal.status, provider.requests().len(), scene.app.sql.count("tasks").await), (429, 1, 1));
    assert_eq!(scene.ask("And?").await.answer(), "Fine.");
}

#[tokio::test]
async fn a_task_is_stored_with_its_first_reservation_and_a_retry_makes_no_other() {
    let (scene, provider) = with_budget(1_000_000).await;
    provider.will(Script::says("Sev").hold().text("en.").usage(400, 40));
    let sent = message("Bolts?");

    let task = scene.caller().start(sent.clone()).await;
    assert_eq!(scene.app.sql.count("reservations").await, 1);
    assert_eq!(scene.caller().start(sent).await, task);

    assert_eq!(scene.app.sql.count("reservations").await, 1);
    provider.until_open(1).await;
    provider.release();
    eventually("the turn has ended", async || scene.app.sql.count("reservations").await == 0).await;
    assert_eq!((provider.requests().len(), used(&scene).await), (1, [400, 40, 1_200]));
}

#[tokio::test]
async fn a_retry_joins_its_task_although_too_few_tokens_are_left_for_another() {
    let (scene, provider) = with_budget(3_000).await;
    provider.will(Script::says("Noted.").usage(2_400, 10));
    let sent = message(&"long ".repeat(1_600));
    let first = scene.caller().call("SendMessage", sent.clone()).await.ok();

    let again = scene.caller().call("SendMessage", sent).await.ok();

    assert_eq!((&again["result"]["task"]["id"], provider.requests().len()), (&first["result"]["task"]["id"], 1));
    assert!(first["result"]["task"]["id"].is_string());
}

#[tokio::test]
async fn long_messages_at_once_on_two_replicas_take_turns_and_stop_at_the_budget() {
    let (scene, provider) = with_budget(25_000).await;
    let other = scene.app.replica().await;
    provider.will(Script::says("First.").hold().usage(10_000, 500)).will(Script::says("Second.").usage(10_000, 500));
    let mut tasks = Vec::new();
    for replica in [&scene.app, &other].repeat(5) {
        tasks.push(scene.caller().on(replica).start(message(&"long ".repeat(8_000))).await);
    }
    eventually("every turn has asked", async || scene.app.sql.count("reservations").await == 10).await;
    provider.until_open(1).await;

    provider.release();

    eventually("every turn has ended", async || scene.app.sql.count("reservations").await == 0).await;
    assert_eq!((provider.requests().len(), used(&scene).await), (2, [20_000, 1_000, 50_000]));
    let mut refused = 0;
    for task in &tasks {
        let task = scene.caller().get(task).await;
        if task["status"]["state"] == "TASK_STATE_FAILED" {
            assert!(told(&task).starts_with("This key has 4000 of its 25000 tokens left"), "{task}");
            refused += 1;
        }
    }
    assert_eq!(refused, 8);
}

#[tokio::test]
async fn the_cap_is_cut_to_what_is_left_and_holds_where_the_provider_ignores_it() {
    let (scene, provider) = with_budget(1_000).await;
    provider.will((0..100).fold(Script::new(), |script, _| script.text(&"word ".repeat(8))).hold());

    let task = scene.caller().ask("Hello").await;

    assert_eq!(told(&task), "The answer was cut short, because this key's tokens for the month ran out.");
    let ([input, output, _], cap) = (used(&scene).await, provider.requests()[0].body["max_tokens"].as_i64().unwrap());
    assert_eq!(input + cap, 1_000);
    assert!((cap..=cap + 10).contains(&output), "{output} of {cap}");
    provider.until_open(0).await;
}

#[tokio::test]
async fn each_call_is_charged_before_the_next_and_once() {
    let (scene, provider) = with_budget(1_000_000).await;
    provider.will(searching().usage(100, 10)).will(searching().usage(200, 20));
    provider.will(Script::says("Sev").hold().text("en.").usage(400, 40));
    let mut stream = scene.caller().stream(message("Bolts?")).await;
    stream.piece().await;

    assert_eq!(used(&scene).await, [300, 30, 900]);
    provider.release();
    stream.rest().await;
    assert_eq!((used(&scene).await, scene.app.sql.count("reservations").await), ([700, 70, 2_100], 0));
}

#[tokio::test]
async fn a_turn_whose_server_is_killed_is_charged_its_earlier_calls_and_an_estimate_of_the_last() {
    let (mut scene, provider) = with_budget(1_000_000).await;
    let process = scene.app.as_process(&[]).await;
    provider.will(searching().usage(100, 10)).will(Script::says("Sev").hold().text("en.").usage(400, 40));
    let mut stream = scene.caller().stream(message("Bolts?")).await;
    let id = stream.task().await["id"].take();
    stream.piece().await;
    let request: i64 = scene.app.sql.one("SELECT call_input_tokens FROM reservations").await;

    process.kill().await;
    scene.app.restart().await;

    eventually("the task has failed", async || scene.stored(&id).await.state == TaskState::Failed).await;
    let task = scene.stored(&id).await;
    assert!((300..16_384).contains(&task.output_tokens), "{}", task.output_tokens);
    let expected = [100 + request, task.output_tokens, 300 + 2 * request];
    assert_eq!(([task.input_tokens, task.output_tokens, task.cost], task.estimated), (expected, true));
    assert_eq!((used(&scene).await, scene.app.sql.count("reservations").await), (expected, 0));
}

#[tokio::test]
async fn a_call_that_waits_for_room_goes_before_later_ones_that_would_fit() {
    let (scene, provider) = with_budget(60_000).await;
    provider.will(Script::says("First.").hold());
    scene.caller().start(message("FIRST")).await;
    provider.until_open(1).await;
    let waiting = async || scene.app.sql.one::<i64>("SELECT count(waiting_since) FROM reservations").await;
    scene.caller().start(message(&"LONG ".repeat(8_000))).await;
    eventually("the long one waits", async || waiting().await == 1).await;
    scene.caller().start(message("LATER")).await;
    eventually("the later one waits too", async || waiting().await == 2).await;

    provider.release();

    eventually("all have been called", async || provider.requests().len() == 3).await;
    assert!(provider.requests()[1].mentions("LONG"));
}

#[tokio::test]
async fn a_call_that_is_cancelled_while_the_model_reasons_in_silence_is_charged_for_the_time() {
    let (scene, provider) = with_budget(1_000_000).await;
    provider.will(Script::new().hold());
    let task = scene.caller().start(message("Think hard.")).await;
    provider.until_open(1).await;
    tokio::time::sleep(std::time::Duration::from_secs(3)).await;

    scene.caller().result("CancelTask", json!({"id": task["id"]})).await;

    eventually("150 tokens a second are charged", async || used(&scene).await[1] >= 150).await;
}
