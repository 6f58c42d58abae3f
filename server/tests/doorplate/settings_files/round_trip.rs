use serde_json::{Value, json};
use types::connections::ConnectionKind;

use super::{DEPOT, Folder, Scene, last_entry};
use crate::{
    directory::remote::{CARD_PATH, KEY, Remote},
    harness::{MODEL, Owner, PROVIDER_KEY, Provider, SITE, TestApp},
};

/// What no file holds, and each server is given by hand. Returns the connection and the counterparty.
async fn add_secrets(owner: &Owner) -> (Value, Value) {
    let connection = Provider::start(ConnectionKind::Anthropic).await.connect(owner).await;
    let counterparty = json!({"url": Remote::start().await.link(), "key": KEY});
    (json!(connection), owner.post("/counterparties", counterparty).await.ok()["id"].take())
}

/// Gives every setting a value that is not its default, and returns the secrets that were issued.
pub(super) async fn fill(owner: &Owner) -> Vec<String> {
    let (connection, counterparty) = add_secrets(owner).await;
    let (depot, namesake) = (owner.create_agent("Depot").await, owner.create_agent("Depot").await);
    let engine = json!({"kind": "model", "connection": connection, "model": MODEL, "effort": "low", "files": ["pdf"]});
    let instructions = "Be brief: # always.\n\n  Indented, with “quotes” and a --- rule.";
    owner.update_agent(&depot, json!({"engine": engine, "instructions": instructions, "task_price": 0.1})).await;
    let engine = json!({
        "kind": "upstream", "counterparty": counterparty, "pass_metadata": true, "pass_failures": true,
        "longest_turn_seconds": 90, "hidden_skills": ["stock"],
    });
    owner.update_agent(&namesake, json!({"engine": engine, "state": "off"})).await;
    owner.create_agent("仓库").await;
    owner.delete_agent(&owner.create_agent("Gone").await).await;

    let returns = owner.create_skill("Returns", "Thirty days.").await;
    let patch =
        json!({"name": "Refunds", "deprecated": true, "published_url": "https://help.example/", "description": ""});
    owner.patch(&returns.path(), patch).await.ok();
    owner.attach(&depot, &returns).await;
    let manual = Folder::new();
    manual.put("skills/manual/SKILL.md", "---\nname: manual\ndescription: The manual.\nlicense: MIT\n---\n");
    manual.put("skills/manual/guide/gates.md", "# Gates\n\nGate A is for lorries.\n");
    manual.put("skills/manual/prices.html", "<h1>Prices</h1><p>A pallet costs ten.</p>");
    manual.post(owner, "").await.ok();

    let website = json!({
        "color": "#0b6e4f", "messages_per_minute_per_address": 3, "daily_messages_per_address": 4, "daily_tasks": 5,
        "daily_tokens": 6, "concurrent_tasks": 7, "storage_mib": 8,
    });
    owner.publish_on_website(&depot, website).await;
    for (channel, options) in [("a2a", json!({"oauth": true, "push": true})), ("mcp", json!({"oauth": true}))] {
        owner.post(&depot.at(&format!("channels/{channel}")), json!({})).await.ok();
        owner.put(&depot.at(&format!("channels/{channel}/options")), options).await.ok();
    }
    for channel in ["a2a", "mcp", "website"] {
        owner.put(&depot.at(&format!("channels/{channel}/access")), json!({"visibility": true})).await.ok();
    }
    owner.put(&depot.at("card/public"), json!({"public": true})).await.ok();

    let carrier = owner.create_partner("Carrier", &[&depot, &namesake]).await;
    let patch = json!({
        "reference": "007", "messages_per_minute": 1, "concurrent_tasks": 2, "monthly_tokens": 3, "monthly_tasks": 4,
        "storage_mib": 5, "paused": true, "expires_at": "2999-01-31T09:00:00Z",
        "allowed_networks": ["203.0.113.0/24"], "push_origins": [SITE],
    });
    owner.update_partner(&carrier, patch).await;
    owner.create_partner("Carrier", &[]).await;
    owner.revoke_partner(&owner.create_partner("Gone", &[&depot]).await).await;
    vec![carrier.key, owner.issue_link(&depot).await]
}

/// What the API says of the team's agents, channels, skills and partners, less what belongs to one server.
async fn settings(owner: &Owner) -> Vec<Value> {
    fn portable(value: &mut Value) {
        const OWN: [&str; 15] = [
            "id",
            "owner",
            "owner_email",
            "created_at",
            "updated_at",
            "published_at",
            "url",
            "snippet",
            "usage",
            "connection",
            "counterparty",
            "revision",
            "public_half",
            "has_key",
            "agents",
        ];
        let Some(fields) = value.as_object_mut() else { return };
        fields.retain(|name, _| !OWN.contains(&name.as_str()));
        fields.values_mut().for_each(portable);
    }
    let mut all = Vec::new();
    for (list, parts) in [("agents", &["", "/channels"][..]), ("skills", &["", "/files"]), ("partners", &[""])] {
        let mut items = owner.items(&format!("/{list}")).await;
        items.sort_by_key(|item| item["slug"].to_string());
        for (item, part) in items.iter().flat_map(|item| parts.iter().map(move |part| (item, part))) {
            all.push(owner.get(&format!("/{list}/{}{part}", item["id"].as_str().unwrap())).await.ok());
        }
    }
    all.iter_mut().for_each(portable);
    all
}

#[tokio::test]
async fn export_apply_export_is_a_fixed_point_on_the_same_server_and_on_another() {
    let ((_staging, source), (_production, target)) = (TestApp::with_owner().await, TestApp::with_owner().await);
    fill(&source).await;
    add_secrets(&target).await;
    let folder = Folder::exported_by(&source.read_only().await).await;

    let run = folder.apply(&target, &[]).await;

    run.says("7 to add, 0 to change, 0 to delete.").says("Applied.");
    assert!(!run.says(" monthly_tokens: 3\n").text.contains('→'), "{}", run.text);
    assert_eq!(Folder::exported_by(&target).await.files(), folder.files());
    assert_eq!(settings(&target).await, settings(&source).await);
    for owner in [&source, &target] {
        let before = last_entry(owner).await;
        assert_eq!(folder.apply(owner, &["--prune"]).await.says("").text, "No changes.\n");
        assert_eq!(last_entry(owner).await, before);
        folder.export(owner).await.says("0 written, 0 removed");
    }
}

#[tokio::test]
async fn a_setting_that_a_file_leaves_out_goes_back_to_its_default() {
    let ((_app, owner), (_other, fresh)) = (TestApp::with_owner().await, TestApp::with_owner().await);
    fill(&owner).await;
    let folder = Folder::new();
    folder.put(DEPOT, "name: Depot\nchannels:\n  a2a: {}\n  website: {origins: [https://shop.example]}\n");
    folder.put("partners/carrier.yaml", "name: Carrier\n");
    folder.put("skills/returns/SKILL.md", "---\nname: returns\ndescription: Refunds.\n---\n");

    for owner in [&owner, &fresh] {
        folder.apply(owner, &["--prune", "--allow-breaking"]).await.says("Applied.");
    }

    assert_eq!(settings(&owner).await, settings(&fresh).await);
}

#[tokio::test]
async fn an_export_holds_no_secret_and_no_id_and_a_new_partner_gets_no_key() {
    let (app, owner) = TestApp::with_owner_and_flags(&["--allow-outbound=127.0.0.1"]).await;
    let issued = fill(&owner).await;
    let folder = Folder::exported_by(&owner).await;

    let all = json!(folder.files()).to_string();
    let halves = issued.iter().flat_map(|secret| secret.rsplit('.').take(2));
    for secret in halves.chain([PROVIDER_KEY, KEY, CARD_PATH, "127.0.0.1", &owner.email]) {
        assert!(!all.contains(secret), "{secret} is in {all}");
    }
    assert!(all.split(|c: char| !c.is_ascii_hexdigit() && c != '-').all(|word| word.parse::<uuid::Uuid>().is_err()));

    let outsider = app.other_team().await;
    add_secrets(&outsider).await;
    let run = folder.apply(&outsider, &[]).await;
    run.says("partners/carrier.yaml: A new partner has no key.");
    for partner in outsider.items("/partners").await {
        assert_eq!((&partner["has_key"], &partner["invitation_expires_at"]), (&json!(false), &Value::Null));
        assert!(!run.text.contains(partner["public_half"].as_str().unwrap()));
    }
}

#[tokio::test]
async fn the_files_read_as_the_guide_shows_them() {
    let Scene { folder, app: _app, .. } = Scene::new().await;

    let agent = "name: Depot\ndescription: Answers for Depot.\nstate: \"on\"\ncard_public: false\nengine: lookup\n\
        skills:\n- hours\nchannels:\n  a2a:\n    visibility: false\n    oauth: false\n    push: false\n";
    assert_eq!(Vec::from_iter(folder.files().into_keys()), [DEPOT, "doorplate.yaml", super::CARRIER, super::HOURS]);
    assert_eq!(folder.text(DEPOT), agent);
}

#[tokio::test]
async fn a_folder_still_applies_when_a_partner_has_expired() {
    let Scene { owner, folder, app: _app, .. } = Scene::new().await;
    folder.put("partners/old.yaml", "name: Old\nexpires_at: 2020-01-01T00:00:00Z\n");

    folder.apply(&owner, &[]).await.says("1 to add, 0 to change");

    assert_eq!(owner.items("/partners?status=expired").await[0]["slug"], "old");
    folder.apply(&owner, &[]).await.says("No changes.");
}

#[tokio::test]
async fn of_two_connections_with_one_name_an_agent_keeps_its_own() {
    let Scene { owner, agent, folder, app: _app, .. } = Scene::new().await;
    let provider = Provider::start(ConnectionKind::Anthropic).await;
    provider.connect(&owner).await;
    let connection = json!(provider.connect(&owner).await);
    owner.update_agent(&agent, json!({"engine": {"kind": "model", "connection": connection, "model": "old"}})).await;
    folder.export(&owner).await.says("1 written");
    folder.edit(DEPOT, "model: old", "model: new");

    folder.apply(&owner, &[]).await.says("Applied.");

    let engine = json!({"kind": "model", "connection": connection, "model": "new"});
    assert_eq!(owner.get(&agent.path()).await.ok()["engine"], engine);
}
