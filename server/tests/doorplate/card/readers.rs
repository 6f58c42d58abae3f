use domain::{
    base::ClientAddress,
    publishing::{access::LinkHolder, cards, readers::CardRequest},
};
use serde_json::{Value, json};

use super::{beneath_endpoint, get_with};
use crate::harness::{Agent, Owner, TestApp, eventually};

/// The readership, once so many fetches are stored.
async fn after_fetches(owner: &Owner, agent: &Agent, fetches: i64) -> Value {
    let read = async || owner.get(&agent.at("card/readership?days=2")).await.ok();
    let stored = |report: Value| {
        report["days"].as_array().unwrap().iter().map(|day| day["fetches"].as_i64().unwrap()).sum::<i64>()
    };
    eventually(&format!("{fetches} fetches are stored"), async || stored(read().await) == fetches).await;
    read().await
}

fn count(report: &Value, served: &Value, presented: impl Into<Value>) -> i64 {
    let presented = presented.into();
    let counts = report["days"].as_array().unwrap().iter().flat_map(|day| day["versions"].as_array().unwrap());
    let alike = counts.filter(|count| count["served"] == *served && count["presented"] == presented);
    alike.map(|count| count["fetches"].as_i64().unwrap()).sum()
}

#[tokio::test]
async fn the_publisher_watches_a_change_spread_from_reader_to_reader() {
    let (app, owner) = TestApp::with_owner().await;
    let replica = app.replica().await;
    let agent = owner.create_agent("Depot").await;
    owner.publish(&agent).await;
    let (link, partner) = (owner.issue_link(&agent).await, owner.create_partner("Freight", &[&agent]).await);
    let by_partner =
        async |held| get_with(&replica, &beneath_endpoint(&agent), &[("x-embed-key", &partner.key), held]).await;
    let by_link = async |held| get_with(&app, &link, &[("user-agent", "router/2.1 (linux)"), held]).await;
    let first = by_link(("accept", "*/*")).await;
    let (old, holds_old) = (first.ok()["version"].clone(), ("if-none-match", first.header("etag")));
    by_link(holds_old).await;
    by_partner(("if-none-match", "W/\"0123456789abcdef\"")).await;
    let report = after_fetches(&owner, &agent, 3).await;
    assert_eq!(
        [count(&report, &old, "none"), count(&report, &old, old.clone()), count(&report, &old, "unknown")],
        [1; 3]
    );
    assert_eq!((&report["readers"], &report["behind"]), (&json!(2), &json!(0)));

    owner.update_agent(&agent, json!({"description": "Counts crates."})).await;
    let report = after_fetches(&owner, &agent, 3).await;
    assert_eq!((&report["behind"], &report["spread"]["reached"]), (&json!(2), &json!(0)));
    assert!(report["spread"]["took_millis"].is_null());

    let new = by_link(holds_old).await.ok()["version"].clone();
    let report = after_fetches(&owner, &agent, 4).await;
    assert_eq!((count(&report, &new, old.clone()), &report["behind"]), (1, &json!(1)));
    let readers = owner.items(&agent.at("card/readers")).await;
    let told =
        |reader: &Value| json!([reader["partner_name"], reader["software"], reader["behind"], reader["fetches"]]);
    assert_eq!(
        readers.iter().map(told).collect::<Value>(),
        json!([[null, "router/2.1", false, 3], ["Freight", "", true, 1]])
    );
    assert_eq!(owner.items(&agent.at("card/readers?search=freig")).await, readers[1..]);
    assert!(!json!(readers).to_string().contains("127.0.0.1"));

    by_partner(holds_old).await;
    let spread = after_fetches(&owner, &agent, 5).await["spread"].take();
    assert_eq!((&spread["readers"], &spread["reached"]), (&json!(2), &json!(2)));
    assert!(spread["took_millis"].as_i64().unwrap() > 0);
    by_partner(holds_old).await;
    assert_eq!(after_fetches(&owner, &agent, 6).await["spread"], spread);
}

#[tokio::test]
async fn a_flood_of_readers_is_counted_in_bounded_storage_and_spares_the_regulars() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let link = owner.issue_link(&agent).await;
    for _ in 0..2 {
        get_with(&app, &link, &[("user-agent", "regular")]).await.ok();
    }
    let holder = LinkHolder::check(&app.app, link.rsplit_once('/').unwrap().1).await.unwrap().unwrap();

    for wave in 1..=5 {
        for reader in (wave - 1) * 2_000..wave * 2_000 {
            let (address, held) =
                (ClientAddress(std::net::Ipv4Addr::from(reader).into()), format!("\"{reader:016x}\""));
            let request = CardRequest { address, user_agent: b"crawler", if_none_match: Some(held.as_bytes()) };
            cards::read_by_link(&app.app, &holder, &request);
        }
        after_fetches(&owner, &agent, 2 + i64::from(wave) * 2_000).await;
    }

    assert_eq!(app.sql.count("card_readers").await, 1_000);
    assert!(app.sql.count("card_fetches").await <= 3);
    assert_eq!(owner.items(&agent.at("card/readers?search=regular")).await.len(), 1);
}

#[tokio::test]
async fn counts_outlive_a_stop_and_are_forgotten_when_old() {
    let (mut app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    app.get(&owner.issue_link(&agent).await).await.ok();
    app.restart().await;
    let owner = owner.on(&app);
    assert_eq!(owner.items(&agent.at("card/readers")).await.len(), 1);

    let long_ago = "UPDATE card_readers SET last_seen_at = 0; UPDATE card_fetches SET day = 0; DELETE FROM jobs";
    app.sql.run(long_ago).await;

    assert_eq!(owner.get(&agent.at("card/readership")).await.ok()["readers"], 0);
    eventually("the rows are gone", async || {
        app.sql.count("card_readers").await + app.sql.count("card_fetches").await == 0
    })
    .await;
}

#[tokio::test]
async fn before_a_skill_goes_the_owner_sees_which_cards_and_readers_have_it() {
    let (app, owner) = TestApp::with_owner().await;
    let (depot, yard, draft) =
        (owner.create_agent("Depot").await, owner.create_agent("Yard").await, owner.create_agent("Draft").await);
    let (skill, link) = (owner.create_skill("Stock", "").await, owner.issue_link(&depot).await);
    owner.publish(&yard).await;
    get_with(&app, &link, &[("user-agent", "early")]).await.ok();
    for agent in [&depot, &yard, &draft] {
        owner.attach(agent, &skill).await;
    }
    get_with(&app, &link, &[("user-agent", "middle")]).await.ok();
    owner.patch(&skill.path(), json!({"deprecated": true})).await.ok();
    get_with(&app, &link, &[("user-agent", "late")]).await.ok();
    after_fetches(&owner, &depot, 3).await;

    let impact = async |query: String| owner.get(&format!("{}/impact{query}", skill.path())).await.ok();
    let cards =
        json!([{"agent": depot.id, "name": "Depot", "readers": 2}, {"agent": yard.id, "name": "Yard", "readers": 0}]);
    assert_eq!(impact(String::new()).await, json!({"cards": cards, "readers": 2}));
    assert_eq!(impact(format!("?agent={}", yard.id)).await, json!({"cards": [cards[1]], "readers": 0}));
    assert_eq!(impact(format!("?agent={}", draft.id)).await, json!({"cards": [], "readers": 0}));
    app.other_team().await.get(&format!("{}/impact", skill.path())).await.refused(404);

    owner.detach(&depot, &skill).await;
    get_with(&app, &link, &[("user-agent", "between")]).await.ok();
    owner.attach(&depot, &skill).await;
    after_fetches(&owner, &depot, 4).await;
    assert_eq!(impact(String::new()).await["readers"], 2);

    // As versions were stored before there were runs of skills.
    app.sql.run("DELETE FROM card_skills").await;
    app.sql.run(&format!("UPDATE card_versions SET skill_ids = '{} ' WHERE number = 2", skill.id)).await;
    assert_eq!(impact(String::new()).await["readers"], 1);
}
