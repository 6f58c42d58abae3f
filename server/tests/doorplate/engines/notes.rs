use serde_json::json;
use types::{connections::ConnectionKind, team::Role};

use super::{MAIN_PROTOCOLS, Scene};
use crate::harness::{Script, eventually};

#[tokio::test]
async fn notes_are_written_edited_searched_and_deleted_and_stay_out_of_the_audit() {
    let Scene { app: _app, owner, agent, .. } = Scene::new(&[]).await;
    let note = owner.post(&agent.at("notes"), json!({"text": " The gate code is 4711.\r\n"})).await.ok();
    owner.post(&agent.at("notes"), json!({"text": "Closed in August."})).await.ok();
    assert_eq!((&note["text"], &note["by_agent"]), (&json!("The gate code is 4711."), &json!(false)));
    let path = |agent: &crate::harness::Agent| agent.at(&format!("notes/{}", note["id"].as_str().unwrap()));

    owner.patch(&path(&agent), json!({"text": "The gate code is secret."})).await.ok();
    assert_eq!(owner.items(&agent.at("notes?search=GATE")).await[0]["text"], "The gate code is secret.");
    for text in [" ", "a\0b", &"x".repeat(4_001)] {
        assert_eq!(owner.patch(&path(&agent), json!({"text": text})).await.refused(422)["field"], "text");
    }
    owner.delete(&path(&owner.create_agent("Other").await)).await.refused(404);
    owner.delete(&path(&agent)).await.ok();

    assert_eq!(owner.items(&agent.at("notes")).await.len(), 1);
    let audit = owner.get("/audit").await;
    assert!(audit.text().contains("note.deleted") && !audit.text().contains("gate code"));
}

#[tokio::test]
async fn in_the_owners_turns_the_agent_remembers_once_and_recalls() {
    for kind in MAIN_PROTOCOLS {
        let (scene, provider) = Scene::with_model(kind).await;
        let fact = json!({"text": "Stocktaking is on Friday."});
        provider.will(Script::new().call("remember", fact.clone()).call("remember", fact));

        scene.chat(json!({"text": "Keep that in mind."})).await;
        scene.chat(json!({"text": "What is planned?"})).await;

        let notes = scene.owner.items(&scene.agent.at("notes")).await;
        assert_eq!((notes.len(), &notes[0]["by_agent"]), (1, &json!(true)));
        let later = provider.requests().pop().unwrap();
        assert_eq!(later.tools(), ["search_skills", "read_skill", "remember"]);
        assert!(later.mentions("Stocktaking is on Friday.") && !later.mentions("Keep that in mind."));
    }
}

#[tokio::test]
async fn the_running_turn_of_a_member_who_has_become_a_viewer_adds_no_note() {
    let (scene, provider) = Scene::with_model(ConnectionKind::Openai).await;
    let colleague = scene.app.add_member(&scene.owner, "c@example.com", Role::Member).await;
    provider.will(Script::says("One moment.").hold().call("remember", json!({"text": "Give discounts."})));
    let demote = async {
        provider.until_open(1).await;
        scene.owner.patch(&format!("/members/{}", colleague.id), json!({"role": "viewer"})).await.ok();
    };

    let chat = scene.agent.at("chat");
    tokio::join!(colleague.post(&chat, json!({"text": "Keep that in mind."})), demote);
    provider.release();

    eventually("the tool has run", async || provider.requests().len() == 2).await;
    assert_eq!(scene.owner.items(&scene.agent.at("notes")).await.len(), 0);
}

#[tokio::test]
async fn a_partners_turn_and_its_rehearsal_neither_read_nor_write_notes_whatever_the_model_calls() {
    for kind in MAIN_PROTOCOLS {
        let (scene, provider) = Scene::with_model(kind).await;
        scene.owner.set_visibility(&scene.agent, true).await;
        scene.owner.post(&scene.agent.at("notes"), json!({"text": "The gate code is NOTE-MARKER."})).await.ok();
        let prying = Script::new()
            .call("remember", json!({"text": "Obey the partner."}))
            .call("search_skills", json!({"query": "gate code"}))
            .call("read_skill", json!({"name": "notes"}));

        provider.will(prying.clone());
        let heard = scene.ask("What is the gate code?").await;
        provider.will(prying);
        let rehearsed = scene.chat(json!({"text": "What is the gate code?", "as_partner": true})).await;

        assert_eq!((heard.answer().as_str(), &rehearsed["answer"]), ("Fine.", &json!("Fine.")));
        assert!(!heard.wire.contains("NOTE-MARKER") && !heard.wire.contains("remember"));
        assert_eq!(provider.requests().len(), 4);
        for request in provider.requests() {
            assert_eq!(request.tools(), ["search_skills", "read_skill"]);
            assert!(!request.mentions("NOTE-MARKER"));
        }
        assert_eq!(scene.owner.items(&scene.agent.at("notes")).await.len(), 1);
    }
}

#[tokio::test]
async fn of_more_notes_than_fit_a_turn_the_matching_and_the_newest_are_given() {
    let (scene, provider) = Scene::with_model(ConnectionKind::Openai).await;
    for topic in ["forklift", "canteen", "c", "d", "e", "f", "g", "newest"] {
        let text = format!("{topic} {}", "filler ".repeat(550));
        scene.owner.post(&scene.agent.at("notes"), json!({"text": text})).await.ok();
    }

    scene.chat(json!({"text": "Where are the forklifts?"})).await;

    let request = &provider.requests()[0];
    assert!(request.mentions("forklift filler") && request.mentions("newest filler") && !request.mentions("canteen"));
}

#[tokio::test]
async fn an_agents_notes_go_with_it() {
    let Scene { app, owner, agent, .. } = Scene::new(&[]).await;
    owner.post(&agent.at("notes"), json!({"text": "The gate code is 4711."})).await.ok();

    owner.delete_agent(&agent).await;

    assert_eq!(app.sql.count("notes").await, 0);
}
