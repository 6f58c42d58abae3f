use std::fs;

use serde_json::json;

use super::{CARRIER, DEPOT, Folder, HOURS, Scene, last_entry};
use crate::{
    directory::{
        self,
        remote::{KEY, Remote},
    },
    harness::TestApp,
};

#[tokio::test]
async fn a_dry_run_shows_the_plan_and_the_layered_diff_and_changes_nothing() {
    let Scene { owner, agent, folder, app: _app, .. } = Scene::new().await;
    folder.edit(DEPOT, "name: Depot", "name: Yard");
    folder.edit(HOURS, "Opening hours.", "\"Hours \\e[2J here.\"");
    let (entry, card) = (last_entry(&owner).await, owner.card(&agent).await);

    let run = folder.apply(&owner, &["--dry-run"]).await;

    run.says("change  agents/depot.yaml (Yard)\n          name: \"Depot\" → \"Yard\"\n");
    run.says("change  skills/hours/ (hours)\n          description: changed\n");
    run.says("The card of agents/depot.yaml, with 0 recent readers\n  identity\n    additive  Name changed\n");
    run.says("  capability\n").says("Hours \\u001b[2J here.").says("Nothing was applied.");
    assert_eq!((last_entry(&owner).await, owner.card(&agent).await), (entry, card));
    let versions = owner.items(&agent.at("card/versions")).await.len();
    folder.apply(&owner, &[]).await.says("Applied.");
    assert_eq!(owner.items(&agent.at("card/versions")).await.len(), versions + 1);
}

#[tokio::test]
async fn a_breaking_change_is_refused_unless_it_is_allowed() {
    for (path, from, to, loss) in [
        (DEPOT, "skills:\n- hours\n", "", "breaking  Skill “hours” removed"),
        (
            DEPOT,
            "  a2a:\n    visibility: false\n    oauth: false\n    push: false\n",
            "  mcp: {}\n",
            "breaking  Address",
        ),
        (DEPOT, "\"on\"", "archived", "breaking: Its card and its channels stop answering."),
        (CARRIER, "agents:\n- depot\n", "", "breaking: It can no longer call depot."),
        (CARRIER, "paused: false", "paused: true", "breaking: Its key stops working."),
    ] {
        let Scene { owner, folder, app: _app, .. } = Scene::new().await;
        folder.edit(path, from, to);
        let before = last_entry(&owner).await;

        folder.apply(&owner, &[]).await.ends(1, loss).ends(1, "--allow-breaking");
        folder.post(&owner, "").await.refused(409);

        assert_eq!(last_entry(&owner).await, before);
        folder.apply(&owner, &["--allow-breaking"]).await.says("Applied.");
        folder.apply(&owner, &[]).await.says("No changes.");
    }
}

#[tokio::test]
async fn an_engine_that_cannot_answer_is_breaking_where_no_card_shows_it() {
    let ((app, owner), folder) = (TestApp::with_owner().await, Folder::new());
    folder.put(DEPOT, "name: Depot\nchannels:\n  mcp: {}\n");
    folder.apply(&owner, &[]).await.says("Applied.");
    let counterparty = directory::add(&owner, &Remote::start().await.link(), KEY).await;
    app.sql.run("UPDATE counterparties SET standing = 'unavailable'").await;

    let engine = format!("engine:\n  upstream:\n    counterparty: {}\nchannels:", counterparty["name"]);
    folder.edit(DEPOT, "channels:", &engine);

    folder.apply(&owner, &[]).await.ends(1, "breaking: Its channels stop answering.");
}

#[tokio::test]
async fn nothing_is_deleted_without_prune() {
    let Scene { app, owner, agent, partner, folder } = Scene::new().await;
    let (skill, others) = (owner.items("/skills").await.remove(0), app.other_team().await);
    let documents = format!("/skills/{}/files", skill["id"].as_str().unwrap());
    folder.put("skills/hours/gates.md", "Gate A.");
    folder.apply(&owner, &[]).await.says("gates.md: added");
    folder.apply(&others, &[]).await.says("Applied.");
    owner.create_skill("Spare", "Unused.").await;
    for path in [DEPOT, CARRIER, "skills/hours/gates.md"] {
        fs::remove_file(folder.at(path)).unwrap();
    }

    let kept = "  skills/hours/gates.md\n  skills/spare/\n  agents/depot.yaml\n  partners/carrier.yaml\n";
    folder.apply(&owner, &["--allow-breaking"]).await.says(kept).says("No changes.");
    assert_eq!(owner.items(&documents).await.len(), 1);

    folder.apply(&owner, &["--prune"]).await.ends(1, "Its key is revoked for good.");
    folder.apply(&owner, &["--prune", "--allow-breaking"]).await.says("1 to change, 3 to delete.");
    owner.get(&agent.path()).await.refused(404);
    assert_eq!(owner.get(&partner.path()).await.ok()["status"], "revoked");
    assert_eq!(Folder::exported_by(&owner).await.files(), folder.files());
    assert_eq!(Folder::exported_by(&others).await.files().len(), 5);
}

#[tokio::test]
async fn what_changes_on_the_server_after_the_plan_is_not_overwritten() {
    let Scene { owner, agent, partner, folder, app: _app } = Scene::new().await;
    let skill = format!("/skills/{}", owner.items("/skills").await[0]["id"].as_str().unwrap());
    folder.edit(HOURS, "nine", "ten");
    let plan = async || folder.post(&owner, "dry_run=true").await.ok()["token"].as_str().unwrap().to_owned();

    for (path, patch) in [
        (skill, json!({"body": "The depot opens at eight."})),
        (agent.path(), json!({"instructions": "Be kind."})),
        (partner.path(), json!({"paused": true})),
    ] {
        let token = plan().await;
        owner.patch(&path, patch).await.ok();
        let before = last_entry(&owner).await;

        folder.post(&owner, &format!("token={token}")).await.refused(409);
        folder.apply(&owner, &["--plan", &token]).await.ends(2, "the server or the folder has changed");

        assert_eq!(last_entry(&owner).await, before);
    }
    let token = plan().await;
    owner.create_agent("Unrelated").await;
    folder.apply(&owner, &["--plan", &token]).await.says("paused: true → false").says("Applied.");
}

#[tokio::test]
async fn two_runs_at_once_add_each_thing_once() {
    let Scene { app, folder, .. } = Scene::new().await;
    let outsider = app.other_team().await;

    let (first, second) = tokio::join!(folder.post(&outsider, ""), folder.post(&outsider, ""));

    assert!(matches!((first.status, second.status), (200, 200 | 409) | (409, 200)), "{first:?} {second:?}");
    assert_eq!(Folder::exported_by(&outsider).await.files(), folder.files());
}
