use std::io::{Cursor, Write};

use reqwest::Method;
use serde_json::Value;

use super::{CARRIER, DEPOT, HOURS, Scene};
use crate::harness::{Owner, Reply};

#[tokio::test]
async fn an_agent_and_a_partner_keep_link_key_and_conversation_under_a_new_name_and_file() {
    let scene = Scene::new().await;
    let Scene { app, owner, agent, partner, folder } = &scene;
    let (link, caller) = (owner.issue_link(agent).await, app.caller(agent, partner));
    let task = caller.ask("When does the depot open?").await;
    folder.edit(DEPOT, "name: Depot", "name: Yard");
    folder.edit(CARRIER, "name: Carrier", "name: Haulier");
    folder.apply(owner, &["--prune"]).await.says("0 to add, 2 to change, 0 to delete.");

    folder.edit(CARRIER, "- depot", "- yard");
    folder.rename(DEPOT, "agents/yard.yaml");
    folder.apply(owner, &["--dry-run", "--allow-breaking"]).await.says("write `renamed_from: depot`");
    folder.edit("agents/yard.yaml", "name: Yard", "name: Yard\nrenamed_from: depot");
    folder.edit(CARRIER, "name: Haulier", "name: Haulier\nrenamed_from: carrier");
    folder.rename(CARRIER, "partners/haulier.yaml");
    folder.apply(owner, &["--prune"]).await.says("0 to add, 2 to change, 0 to delete.").says("renamed from depot");

    assert_eq!(app.get(&link).await.ok()["name"], "Yard");
    assert_eq!(caller.get(&task).await["id"], task["id"]);
    assert_eq!(owner.get(&partner.path()).await.ok()["slug"], "haulier");
    folder.apply(owner, &["--prune"]).await.says("No changes.");
}

#[tokio::test]
async fn a_renaming_to_a_slug_that_the_server_has_too_is_pointed_out() {
    let Scene { owner, folder, app: _app, .. } = Scene::new().await;
    folder.rename(CARRIER, "partners/haulier.yaml");
    folder.apply(&owner, &[]).await.says("write `renamed_from: carrier`").says("Applied.");

    folder.edit("partners/haulier.yaml", "name: Carrier", "name: Carrier\nrenamed_from: carrier");

    let warning = "partners/haulier.yaml:2: `renamed_from` has no effect, since the server has both";
    folder.apply(&owner, &[]).await.says(warning).says("No changes.");
}

#[tokio::test]
async fn a_skill_that_is_renamed_in_its_file_or_with_its_folder_answers_with_its_new_text() {
    let scene = Scene::new().await;
    let Scene { owner, agent, folder, .. } = &scene;
    assert!(scene.answer().await.contains("nine"));

    folder.edit(HOURS, "name: hours", "name: times");
    folder.edit(HOURS, "nine", "ten");
    folder.apply(owner, &[]).await.says("name: \"hours\" → \"times\"");
    assert!(scene.answer().await.contains("ten"));
    assert_eq!(owner.card(agent).await["skills"][0]["id"], "hours");

    folder.edit(HOURS, "ten", "eleven");
    folder.rename("skills/hours", "skills/times");
    folder.apply(owner, &[]).await.ends(2, "agents/depot.yaml:6: There is no skills/hours/SKILL.md.");
    folder.edit(DEPOT, "- hours", "- times");
    folder.apply(owner, &["--allow-breaking"]).await.says("skills: adds times; removes hours");
    assert!(scene.answer().await.contains("eleven"));
}

async fn import(owner: &Owner, query: &str, folder: &str, name: &str, hour: &str) -> Value {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(format!("{folder}/SKILL.md"), zip::write::SimpleFileOptions::default()).unwrap();
    write!(zip, "---\nname: {name}\ndescription: Opening hours.\n---\nThe depot opens at {hour}.").unwrap();
    let request = owner.request(Method::POST, &format!("/skills/import?{query}"));
    Reply::to(request.body(zip.finish().unwrap().into_inner())).await.ok()
}

#[tokio::test]
async fn an_import_takes_a_new_name_in_a_known_folder_for_a_renaming() {
    let scene = Scene::new().await;

    for (name, hour) in [("times", "ten"), ("opening-times", "eleven")] {
        let imported = import(&scene.owner, "", "hours", name, hour).await;
        assert_eq!([&imported["changes"][0]["outcome"], &imported["items"][0]["name"]], ["replaced", name]);
        assert!(scene.answer().await.contains(hour));
    }

    let beside = import(&scene.owner, "", "moved", "moved", "noon").await;
    assert!(beside["warnings"][0].as_str().unwrap().contains("goes on answering"), "{beside}");
    assert_eq!(import(&scene.owner, "name=other", "hours", "hours", "one").await["changes"][0]["outcome"], "added");
    assert!(scene.answer().await.contains("eleven"));
}
