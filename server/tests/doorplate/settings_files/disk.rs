use std::{fs, os::unix::fs::symlink};

use axum::{Json, Router, routing::get};
use serde_json::json;
use tokio::process::Command;

use super::{CARRIER, DEPOT, Folder, HOURS, Scene};

#[tokio::test]
async fn an_export_removes_only_the_stale_files_that_it_could_have_written() {
    let Scene { owner, partner, folder, app: _app, .. } = Scene::new().await;
    let foreign = [
        "README.md",
        "other/depot.yaml",
        "agents/README.md",
        "agents/.hidden.yaml",
        "skills/notes/plan.md",
        "skills/hours/scripts/run.txt",
        "skills/hours/source.html",
    ];
    let stale = ["agents/gone.yaml", "skills/gone/SKILL.md", "skills/gone/a/b.md", "skills/hours/old.pdf.doorplate.md"];
    foreign.iter().chain(&stale).for_each(|path| folder.put(path, "text"));
    folder.put("skills/hours/draft.md", "---\ndraft: true\n---\n");
    owner.revoke_partner(&partner).await;

    folder.export(&owner).await.says("Removed partners/carrier.yaml").says("0 written, 5 removed");

    let mut expected = [&foreign[..], &[DEPOT, HOURS, "doorplate.yaml", "skills/hours/draft.md"]].concat();
    expected.sort_unstable();
    assert_eq!(Vec::from_iter(folder.files().into_keys()), expected);
    assert!(!folder.at("skills/gone").exists());
}

#[tokio::test]
async fn an_export_leaves_the_files_alone_that_say_what_the_server_has() {
    let Scene { owner, partner, folder, app: _app, .. } = Scene::new().await;
    folder.put(DEPOT, "# Ask Ann.\nname: Depot\nrenamed_from: yard\ninstructions: |\n  Be brief.\nskills: [hours]\n");
    folder.put(CARRIER, "name: Carrier # since May\nagents: [depot]\n");
    folder.put(HOURS, "---\nname: hours\ndescription: 'Opening hours.'\n---\nAt nine.");
    folder.put("skills/hours/prices.html", "<h1>Prices</h1><p>A pallet costs ten.</p>");
    folder.put("skills/hours/FAQ: gates.md", "Gate A.\r\n");
    folder.apply(&owner, &["--allow-breaking"]).await.says("Applied.");
    let written = folder.files();

    folder.export(&owner).await.says("0 written, 0 removed");

    assert_eq!(folder.files(), written);
    owner.update_partner(&partner, json!({"paused": true})).await;
    folder.edit("skills/hours/prices.html", "ten", "eleven");
    folder.export(&owner).await.says("2 written, 0 removed");
    assert!(folder.text(CARRIER).contains("paused: true"));
    assert!(folder.text("skills/hours/prices.html.doorplate.md").contains("costs ten"));
    let warning = "prices.html.doorplate.md: It has no effect, since another file gives the text of prices.html.";
    folder.apply(&owner, &["--dry-run"]).await.says("prices.html: changed").says(warning);
}

#[tokio::test]
async fn an_export_removes_nothing_from_a_folder_that_was_never_one() {
    let Scene { owner, app: _app, .. } = Scene::new().await;
    let folder = Folder::new();
    folder.put("skills/theirs/SKILL.md", "Somebody's work.");

    folder.export(&owner).await.ends(2, "has no doorplate.yaml");

    assert_eq!(Vec::from_iter(folder.files().into_keys()), ["skills/theirs/SKILL.md"]);
}

#[tokio::test]
async fn no_symbolic_link_is_followed() {
    let Scene { owner, folder, app: _app, .. } = Scene::new().await;
    let outside = Folder::new();
    outside.put("private.yaml", "name: Private\n");
    fs::remove_file(folder.at(CARRIER)).unwrap();
    fs::remove_dir(folder.at("partners")).unwrap();

    for (link, target) in [("partners", ""), ("skills/hours/private.md", "private.yaml"), ("agents/x.yaml", "absent")] {
        symlink(outside.at(target), folder.at(link)).unwrap();
        let refusal = format!("{link} is a symbolic link");
        folder.export(&owner).await.ends(2, &refusal);
        folder.apply(&owner, &[]).await.ends(2, &refusal);
        fs::remove_file(folder.at(link)).unwrap();
    }

    assert_eq!(Vec::from_iter(outside.files().into_keys()), ["private.yaml"]);
}

#[tokio::test]
async fn a_server_cannot_name_a_file_outside_the_folder() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (origin, folder) = (format!("http://{}", listener.local_addr().unwrap()), Folder::new());
    let reply = Json(json!({"files": {DEPOT: "name: Depot", "skills/a/../../../escaped.md": "text"}}));
    tokio::spawn(axum::serve(listener, Router::new().route("/settings/export", get(reply))).into_future());

    let mut export = Command::new(env!("CARGO_BIN_EXE_doorplate"));
    export.arg("export").arg(folder.at("inside")).args(["--token", "any"]).env("DOORPLATE_SERVER", origin);
    let output = export.output().await.unwrap();

    assert!(String::from_utf8(output.stderr).unwrap().contains("which is no settings file"));
    assert_eq!((output.status.code(), folder.files().len()), (Some(2), 0));
}
