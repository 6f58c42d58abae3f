use domain::store::secrets::{MasterKey, Vault};
use reqwest::Method;
use sea_orm::{ConnectionTrait, DbBackend, Statement};
use serde_json::{Value, json};
use types::connections::ConnectionKind;

use crate::{
    door::Depot,
    harness::{PASSWORD, PROVIDER_KEY, Provider, Reply, Script, Store, TestApp, message},
};

/// The secret end of a link, a key, a token or an address with a token.
fn secret_of(text: &str) -> Vec<u8> {
    text.trim().rsplit(['.', '=', '/']).next().unwrap().into()
}

/// Every byte of SQLite's files, or every row of PostgreSQL's tables.
async fn stored_bytes(store: &Store) -> Vec<u8> {
    let Some(url) = store.postgres_url() else {
        let files = store.folder().read_dir().unwrap().map(|entry| entry.unwrap().path());
        return files
            .filter(|file| !file.ends_with("master.key"))
            .flat_map(|file| std::fs::read(file).unwrap())
            .collect();
    };
    let db = sea_orm::Database::connect(url).await.unwrap();
    db.execute_unprepared("SET xmlbinary = hex").await.unwrap();
    let dump = Statement::from_string(DbBackend::Postgres, "SELECT schema_to_xml('public', true, false, '')::text");
    db.query_one_raw(dump).await.unwrap().unwrap().try_get_by_index::<String>(0).unwrap().into()
}

#[tokio::test]
async fn no_kind_of_secret_reaches_the_log_the_audit_or_the_database() {
    let mut app = TestApp::without_accounts(&[]).await;
    let mut process = app.as_process(&["--log-level=trace"]).await;
    let setup = process.address().await;
    let mut secrets = vec![secret_of(&setup), PASSWORD.into(), PROVIDER_KEY.into(), b"a wrong guess".into()];
    let form = async |endpoint: &str, password: &str| {
        let token = String::from_utf8(secret_of(&setup)).unwrap();
        let body = format!("token={token}&email=owner@example.com&team=Logistics&password={password}");
        Reply::to(app.request(Method::POST, &format!("/cabinet/do/auth/{endpoint}")).body(body)).await
    };

    assert_eq!(app.get(&setup).await.status, 200);
    let cookie = form("setup", PASSWORD).await.header("set-cookie").split(';').next().map(secret_of).unwrap();
    assert_eq!(form("sign-in", "a wrong guess").await.status, 401);
    let token = String::from_utf8(app.admin(&["create-token", "--email=owner@example.com"], "").await.stdout).unwrap();
    let api = app.with_token(token.trim());
    let create = async |path: &str, body: Value| api.post(path, body).await.ok();
    let text = |value: &Value| value.as_str().unwrap().to_owned();

    let invitation = text(&create("/invitations", json!({})).await["url"]);
    assert_eq!(app.get(&invitation).await.status, 200);
    let provider = Provider::start(ConnectionKind::Openai).await;
    provider.will(Script::refuses(401, &format!("The key {PROVIDER_KEY} is wrong")));
    let connection = json!({"name": "Model", "kind": "openai", "base_url": provider.origin, "api_key": PROVIDER_KEY});
    let engine = json!({"kind": "model", "connection": create("/connections", connection).await["id"], "model": "m"});
    let agent = create("/agents", json!({"name": "Depot", "description": "Stock.", "engine": engine})).await;
    let path = format!("/agents/{}", text(&agent["id"]));
    create(&format!("{path}/channels/a2a"), json!({})).await;
    let link = text(&create(&format!("{path}/card-link"), json!({})).await["url"]);
    let partner = create("/partners", json!({"name": "Alder", "agents": [agent["id"]]})).await;
    let rotated = create(&format!("/partners/{}/rotate", text(&partner["id"])), json!({"overlap_seconds": 60})).await;
    create("/counterparties", json!({"url": link, "key": rotated["key"]})).await;
    let caller = app.caller(&serde_json::from_value(agent).unwrap(), &serde_json::from_value(partner.clone()).unwrap());
    assert_eq!(caller.ask("bolts?").await["status"]["state"], "TASK_STATE_FAILED");
    let key = text(&partner["key"]);
    assert_eq!(caller.with_key(&format!("{key}x")).call("SendMessage", message("bolts?")).await.status, 401);
    for address in
        [format!("{link}/.well-known/agent.json"), format!("{link}x"), format!("/{key}"), format!("/agents?{key}")]
    {
        api.get(&address).await;
    }
    let audit = api.get("/audit").await.body.to_vec();
    process.terminate().await;
    process.ends_well().await;

    let master_key: MasterKey = std::fs::read_to_string(app.data_dir().join("master.key")).unwrap().parse().unwrap();
    app.restart().await;
    let (id, sealed): (uuid::Uuid, Vec<u8>) = app.sql.one("SELECT id, sealed FROM signing_keys").await;
    let vault = Vault::open(&app.open_db().await, &master_key).await.unwrap();
    secrets.push(vault.unseal(id, &sealed).unwrap());
    secrets.extend([cookie, master_key.reveal().into(), hex::decode(master_key.reveal()).unwrap()]);
    secrets.extend([token, invitation, link, key, text(&rotated["key"])].map(|text| secret_of(&text)));

    let log = process.log();
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{log}");
    assert!(log.contains("wrong secret") && log.contains("/agent-cards/{link}") && log.contains("request_id"), "{log}");
    let places = [("log", log.into_bytes()), ("audit", audit), ("database", stored_bytes(&app.store).await)];
    for (place, bytes) in places {
        let holds = |wanted: &[u8]| bytes.windows(wanted.len()).any(|window| window == wanted);
        assert!(place == "log" || holds(b"owner@example.com"), "the {place} was read");
        for (index, secret) in secrets.iter().enumerate() {
            assert!(secret.len() >= 12);
            assert!(!holds(secret) && !holds(hex::encode_upper(secret).as_bytes()), "the {place} holds secret {index}");
        }
    }
}

#[tokio::test]
async fn erased_words_are_gone_from_the_databases_bytes() {
    let Depot { app, owner, alder, .. } = Depot::open().await;
    let conversation = alder.ask("a-marker-to-erase").await["metadata"]["conversationId"].take();
    let is_stored = async || String::from_utf8_lossy(&stored_bytes(&app.store).await).contains("a-marker-to-erase");
    assert!(is_stored().await);

    owner.delete(&format!("/conversations/{}", conversation.as_str().unwrap())).await.ok();

    assert!(!is_stored().await);
}
