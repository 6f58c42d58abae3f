use reqwest::Method;
use serde_json::json;

use super::{PRIVATE, get_with};
use crate::harness::{Reply, TestApp, eventually};

const FORMS: [&str; 4] = ["", "/", "/.well-known/agent-card.json", "/.well-known/agent.json"];

#[tokio::test]
async fn one_link_shows_the_door_appear_and_vanish() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    owner.attach(&agent, &owner.create_skill("Stock levels", "Twelve crates of bolts.").await).await;
    let link = owner.issue_link(&agent).await;

    let closed = app.get(&link).await.ok();
    assert_eq!((&closed["name"], &closed["description"]), (&json!("Depot"), &json!("Answers for Depot.")));
    assert_eq!(closed["skills"][0]["description"], "Knows about Stock levels.");
    assert_eq!((&closed["supportedInterfaces"], &closed["capabilities"]["streaming"]), (&json!([]), &json!(false)));
    assert!(closed.get("url").is_none() && closed.get("securitySchemes").is_none());

    owner.publish(&agent).await;
    let open = app.get(&link).await.ok();
    let interface = |revision| json!({"url": app.origin.clone() + &agent.door(), "protocolBinding": "JSONRPC", "protocolVersion": revision});
    assert_eq!(open["supportedInterfaces"], json!([interface("1.0"), interface("0.3")]));
    assert_eq!(open["securitySchemes"]["embedKey"]["name"], "X-Embed-Key");
    assert_eq!(open["capabilities"]["streaming"], true);
    assert_ne!(open["version"], closed["version"]);

    owner.unpublish(&agent).await;
    assert_eq!(app.get(&link).await.ok(), closed);
}

#[tokio::test]
async fn every_form_of_the_link_serves_the_card_of_the_preview() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let link = owner.issue_link(&agent).await;

    let bare = app.get(&link).await;
    assert_eq!(bare.ok(), owner.card(&agent).await);
    for form in FORMS {
        assert_eq!(app.get(&format!("{link}{form}")).await, bare, "{form}");
    }
}

#[tokio::test]
async fn every_refusal_is_the_same_on_every_form_of_the_link() {
    let (app, owner) = TestApp::with_owner().await;
    let mut agents = Vec::new();
    for name in ["Live", "Revoked", "Off", "Archived", "Deleted"] {
        let agent = owner.create_agent(name).await;
        let link = owner.issue_link(&agent).await;
        let etag = app.get(&link).await.header("etag").to_owned();
        agents.push((agent, link, etag));
    }
    let [live, revoked, off, archived, deleted] = &agents[..] else { unreachable!() };
    owner.revoke_link(&revoked.0).await;
    owner.update_agent(&off.0, json!({"state": "off"})).await;
    owner.update_agent(&archived.0, json!({"state": "archived"})).await;
    owner.delete_agent(&deleted.0).await;

    let public_half = live.1.rsplit_once('.').unwrap().0;
    let mut refused = vec![(app.made_up_link(), "*"), (format!("{public_half}.{}", "s".repeat(43)), &live.2)];
    refused.extend([revoked, off, archived, deleted].map(|(_, link, etag)| (link.clone(), etag.as_str())));
    let malformed = ["", "/nonsense", "/acd..", "/%00", "/%ff", "/a/b/c"].map(|tail| format!("/agent-cards{tail}"));
    refused
        .extend(malformed.into_iter().chain([public_half.into(), format!("{}/more", live.1)]).map(|link| (link, "*")));

    let model = app.get_whole(&app.made_up_link()).await;
    model.refused(404);
    let model_head = Reply::to(app.request(Method::HEAD, &app.made_up_link())).await;
    for ((link, etag), form) in refused.iter().flat_map(|refused| FORMS.map(|form| (refused, form))) {
        let address = format!("{link}{form}");
        assert_eq!(app.get_whole(&address).await, model, "{address}");
        assert_eq!(get_with(&app, &address, &[("if-none-match", etag)]).await, model, "{address}");
        assert_eq!(Reply::to(app.request(Method::HEAD, &address)).await, model_head, "{address}");
    }
}

#[tokio::test]
async fn a_reader_who_holds_the_card_gets_304_until_it_changes() {
    let (app, owner) = TestApp::with_owner().await;
    let agent = owner.create_agent("Depot").await;
    let link = owner.issue_link(&agent).await;
    let first = app.get(&link).await;
    let etag = first.header("etag");
    assert!(etag.starts_with(&format!("W/\"{}", first.ok()["version"].as_str().unwrap())));
    assert_eq!(first.header("cache-control"), PRIVATE);

    for held in [etag, etag.trim_start_matches("W/"), &format!("\"other\", {etag}"), "*"] {
        let again = get_with(&app, &link, &[("if-none-match", held)]).await;
        assert_eq!((again.status, again.text()), (304, ""), "{held}");
        assert_eq!((again.header("etag"), again.header("cache-control")), (etag, PRIVATE));
    }
    owner.update_agent(&agent, json!({"description": "Counts crates."})).await;
    assert_eq!(get_with(&app, &link, &[("if-none-match", etag)]).await.ok()["description"], "Counts crates.");
}

#[tokio::test]
async fn any_page_may_read_a_link_and_no_search_engine_may_list_it() {
    let (app, owner) = TestApp::with_owner().await;
    let link = owner.issue_link(&owner.create_agent("Depot").await).await;

    let card = get_with(&app, &link, &[("origin", "https://pages.example.com")]).await;
    assert_eq!(
        (card.header("access-control-allow-origin"), card.header("access-control-expose-headers")),
        ("*", "etag")
    );
    assert_eq!((card.header("x-robots-tag"), card.header("content-type")), ("noindex", "application/json"));

    let head = Reply::to(app.request(Method::HEAD, &link)).await;
    assert_eq!((head.status, &head.headers, head.text()), (200, &card.headers, ""));

    let preflight = Reply::to(app.request(Method::OPTIONS, &link)).await;
    assert_eq!((preflight.status, preflight.header("access-control-allow-origin")), (204, "*"));
    assert!(preflight.header("access-control-allow-headers").contains("if-none-match"));
    assert_eq!(preflight, Reply::to(app.request(Method::OPTIONS, &app.made_up_link())).await);
}

#[tokio::test]
async fn racing_requests_for_a_link_yield_one() {
    let (app, owner) = TestApp::with_owner().await;
    let replica = app.replica().await;
    let agent = owner.create_agent("Depot").await;
    let (racers, path) = ([owner.clone(), owner.on(&replica)], agent.at("card-link"));

    let replies =
        futures::future::join_all(racers.iter().cycle().take(8).map(|racer| racer.post(&path, json!({})))).await;

    let mut statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 409, 409, 409, 409, 409, 409, 409]);
    assert_eq!(app.sql.count("links").await, 1);
}

#[tokio::test]
async fn a_revoked_link_fails_at_once_everywhere_and_its_row_keeps_the_last_read() {
    let (app, owner) = TestApp::with_owner().await;
    let replica = app.replica().await;
    let agent = owner.create_agent("Depot").await;
    let link = owner.issue_link(&agent).await;
    assert!(owner.get(&agent.at("card-link")).await.ok()["last_read_at"].is_null());
    replica.get(&link).await.ok();

    owner.revoke_link(&agent).await;

    replica.get(&link).await.refused(404);
    owner.get(&agent.at("card-link")).await.refused(404);
    let times = async || app.sql.one::<(Option<i64>, i64)>("SELECT last_read_at, revoked_at FROM links").await;
    eventually("the read is stored", async || times().await.0.is_some()).await;
    let (last_read_at, revoked_at) = times().await;
    assert!(last_read_at <= Some(revoked_at));
    assert!(!app.sql.text_of("links").await.contains(link.rsplit_once('.').unwrap().1));

    let next = owner.issue_link(&agent).await;
    assert!(owner.get(&agent.at("card-link")).await.ok()["last_read_at"].is_null());
    app.get(&next).await.ok();
    assert!(owner.get(&agent.at("card-link")).await.ok()["last_read_at"].is_string());
    app.get(&link).await.refused(404);
}
