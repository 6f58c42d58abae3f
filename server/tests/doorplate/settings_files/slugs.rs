use serde_json::json;

use super::Folder;
use crate::harness::TestApp;

#[tokio::test]
async fn a_script_that_gives_slugs_adds_nothing_when_it_is_repeated() {
    let (app, owner) = TestApp::with_owner().await;
    let outsider = app.other_team().await;
    for (list, mut new) in [
        ("/agents", json!({"name": "Depot", "slug": "main", "description": ""})),
        ("/skills", json!({"name": "Hours", "slug": "main", "description": ""})),
        ("/partners", json!({"name": "Carrier", "slug": "main", "agents": []})),
    ] {
        let id = owner.post(list, new.clone()).await.ok()["id"].as_str().unwrap().to_owned();

        let problem = owner.post(list, new.clone()).await.refused(409);

        assert!(problem["field"] == "slug" && problem["detail"].as_str().unwrap().contains(&id), "{problem}");
        assert_eq!(owner.items(list).await.len(), 1);
        outsider.post(list, new.clone()).await.ok();
        owner.delete(&format!("{list}/{id}")).await.ok();
        assert_eq!(owner.post(list, new.clone()).await.ok()["slug"], "main");
        new["slug"] = json!("../Main");
        assert_eq!(owner.post(list, new).await.refused(422)["field"], "slug");
    }
}

#[tokio::test]
async fn agents_and_partners_from_before_slugs_get_those_of_their_names() {
    const BEFORE_SLUGS: &str = "DROP INDEX agents_by_slug; ALTER TABLE agents DROP COLUMN slug; \
        DROP INDEX partners_by_slug; ALTER TABLE partners DROP COLUMN slug; \
        DELETE FROM seaql_migrations WHERE version = 'm0016_names'";
    let (mut app, owner) = TestApp::with_owner().await;
    app.other_team().await.create_agent("Depot").await;
    owner.delete_agent(&owner.create_agent("Depot").await).await;
    for name in ["Depot", "depot!", "Depot 2", "Größe", "?"] {
        owner.create_partner(name, &[&owner.create_agent(name).await]).await;
    }
    let files = Folder::exported_by(&owner).await.files();
    app.stop().await;
    app.sql.run(BEFORE_SLUGS).await;

    app.restart().await;

    assert_eq!(Folder::exported_by(&owner).await.files(), files);
    let agents = Vec::from_iter(files.keys().filter_map(|path| path.strip_prefix("agents/")?.strip_suffix(".yaml")));
    assert_eq!(agents, ["agent", "depot-2-2", "depot-2", "depot", "grosse"]);
}
