use std::fs;

use serde_json::json;
use types::connections::ConnectionKind;

use super::{CARRIER, DEPOT, Folder, HOURS, Scene, last_entry};
use crate::harness::Provider;

const YARD: &str = "agents/yard.yaml";

#[tokio::test]
async fn a_fault_in_any_file_names_its_place_and_nothing_is_changed() {
    let Scene { owner, folder, app: _app, .. } = Scene::new().await;
    let provider = Provider::start(ConnectionKind::Anthropic).await;
    provider.connect(&owner).await;
    provider.connect(&owner).await;
    owner.post("/connections", json!({"name": "Keyless", "kind": "anthropic"})).await.ok();
    folder.edit(DEPOT, "name: Depot", "name: Renamed");
    folder.edit(HOURS, "nine", "ten");
    let (before, mut faults) = (last_entry(&owner).await, Vec::new());
    let model = |connection| format!("name: Y\nengine:\n  model:\n    connection: {connection}\n    model: m\n");

    for (path, text, message) in [
        (YARD, "name: Y\n\ncolour: red\n", "agents/yard.yaml:3: unknown field `colour`"),
        (YARD, "Name: Y\n", "agents/yard.yaml:1: unknown field `Name`"),
        (YARD, "name: Y\nengine:\n  upstream:\n    key: k\n", "agents/yard.yaml:4: unknown field `key`"),
        (YARD, "name: Y\nname: Z\n", "agents/yard.yaml:2: "),
        (YARD, "", "agents/yard.yaml: The name must not be empty."),
        (YARD, "name:\n", "agents/yard.yaml:1: this field has no value"),
        (YARD, "name:Y\n", "agents/yard.yaml:1: expected fields"),
        (YARD, "name: Y: Z\n", "agents/yard.yaml:1: check the indentation"),
        (YARD, "name: &a Y\ndescription: *a\n", "agents/yard.yaml:2: aliases are not read"),
        (YARD, "name: Y\nengine: model\n", "agents/yard.yaml:2: this engine needs its settings"),
        (YARD, "name: Y\ntask_price: 0,25\n", "agents/yard.yaml:2: expected a number such as 0.25"),
        ("partners/z.yaml", "name: Z\nmonthly_tasks: 1,000\n", "partners/z.yaml:2: expected a whole number"),
        (YARD, "name: Y\nskills: hours\n", "agents/yard.yaml:2: expected a list"),
        (YARD, "name: Y\ncard_public: \"true\"\n", "agents/yard.yaml:2: expected true or false"),
        (YARD, "name: Y\nengine:\n", "agents/yard.yaml:2: this field has no value"),
        (YARD, &(model("Keyless") + "  effort: low\n"), "agents/yard.yaml:6: an agent has one engine"),
        ("doorplate.yaml", "format: \"1\"\n", "doorplate.yaml:1: expected a whole number"),
        (YARD, "name: Y\ntask_price: -1\n", "agents/yard.yaml:2: The task price must be"),
        (YARD, "name: Y\nchannels:\n  mcp:\n", "this channel has no value"),
        (YARD, "name: Y\nchannels:\n  website:\n    color: #0b6e4f\n", "put it in quotes"),
        (YARD, "name: Y\nrenamed_from: depot\n", "agents/yard.yaml:2: depot.yaml is still there."),
        (YARD, &model("Absent"), "agents/yard.yaml:4: The team has no connection called “Absent”."),
        (YARD, &model("Scripted"), "more than one connection called “Scripted”"),
        (YARD, &model("Keyless"), "agents/yard.yaml:4: The model connection “Keyless” has no API key."),
        (YARD, "name: Y\nengine:\n  upstream:\n    counterparty: Absent\n", "no counterparty called “Absent”"),
        ("agents/Yard.YML", "name: Y\n", "such as agents/yard.yaml"),
        ("partners/z.yaml", "name: Z\nagents: [absent]\n", "partners/z.yaml:2: There is no agents/absent.yaml."),
        ("partners/z.yaml", "name: Z\nmonthly_tasks: 0\n", "partners/z.yaml:2: The monthly tasks must be"),
        ("skills/gates/SKILL.md", "No front matter.", "skills/gates/SKILL.md: It does not begin with front matter"),
        ("skills/My Gates/SKILL.md", "---\ndescription: Gates.\n---\n", "such as `my-gates`"),
        ("skills/hours/broken.pdf", "No PDF.", "skills/hours/broken.pdf: "),
        ("Partners/z.yaml", "name: Z\n", "Partners: Call it partners."),
        ("doorplate.yaml", "format: 2\n", "doorplate.yaml:1: This server reads only format 1."),
    ] {
        folder.put(path, text);
        let reply = folder.post(&owner, "prune=true&allow_breaking=true").await;
        if reply.status != 422 || !reply.json()["detail"].as_str().unwrap().contains(message) {
            faults.push(format!("{text:?} should give {message:?}: {}", reply.text()));
        }
        fs::remove_file(folder.at(path)).unwrap();
    }

    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(last_entry(&owner).await, before);
    folder.apply(&owner, &[]).await.says("2 to change").says("Applied.");
}

#[tokio::test]
async fn files_saved_on_windows_read_like_clean_ones_and_utf_16_is_named() {
    let Scene { owner, agent, folder, app: _app, .. } = Scene::new().await;
    owner.update_agent(&agent, json!({"instructions": "One line.\nAnd another."})).await;
    folder.export(&owner).await.says("1 written");

    for (path, text) in folder.files() {
        folder.put(&path, format!("\u{feff}\n\n{text}\n\n").replace('\n', "\r\n"));
    }
    folder.apply(&owner, &["--prune"]).await.says("No changes.");

    folder.put(CARRIER, Vec::from_iter("\u{feff}name: Carrier".encode_utf16().flat_map(u16::to_le_bytes)));
    folder.apply(&owner, &[]).await.ends(2, "partners/carrier.yaml: It is not UTF-8 text.");
}

#[tokio::test]
async fn a_folder_without_settings_prunes_nothing_and_a_read_only_token_applies_nothing() {
    let Scene { owner, folder, app: _app, .. } = Scene::new().await;
    let other = Folder::new();
    other.put("README.md", "Something else.");

    other.apply(&owner, &["--prune", "--allow-breaking"]).await.ends(2, "There are no settings here");
    folder.apply(&owner.read_only().await, &[]).await.ends(2, "This token is read-only.");
}
