//! The partner's own page.

use serde_json::{Value, json};
use types::{AgentId, TeamId, Timestamp, cabinet::Address};

use super::{Browser, between, shown_once};
use crate::{
    door::{Depot, STOCK, seven_crates},
    harness::{Reply, Script, eventually, message},
};

const OPEN_TO_ALL: [&str; 3] = ["/partner/sign-in", "/partner/consent", "/partner/invitation"];

async fn signed_in() -> (Depot, Browser) {
    let depot = Depot::open().await;
    let browser = Browser::of_partner(&depot.app, &depot.partner.key).await;
    (depot, browser)
}

async fn is_signed_in(browser: &Browser) -> bool {
    let reply = browser.get("/partner").await;
    assert!(reply.status == 200 || reply.header("location") == "/partner/sign-in", "{reply:?}");
    reply.status == 200
}

async fn sign_in(depot: &Depot, key: &str) -> Reply {
    Browser::stranger(&depot.app, TeamId::NIL).call("partner/sign-in", &[("key", key)]).await
}

async fn ask(browser: &Browser, agent: AgentId, text: &str) -> Reply {
    browser.call("partner/ask", &[("id", &agent.to_string()), ("text", text)]).await
}

/// Every page that needs a sign-in, for one task and its file.
async fn pages_of(depot: &Depot, task: &Value) -> Vec<String> {
    let id = task["id"].as_str().unwrap();
    let file = depot.app.sql.add_file(id, "Alder's file").await;
    let pages = Address::partner_page_patterns().filter(|pattern| !OPEN_TO_ALL.contains(&pattern.as_str()));
    let fill = |pattern: String| {
        let path =
            pattern.replace("{agent}", &depot.agent.id.to_string()).replace("{task}", id).replace("{file}", &file);
        format!("{path}?thread={}", task["contextId"].as_str().unwrap())
    };
    pages.map(fill).collect()
}

#[tokio::test]
async fn every_page_needs_the_partner_s_own_sign_in_and_tells_nothing_of_the_team() {
    let (depot, alder) = signed_in().await;
    let (owner, provider) = (&depot.owner, depot.model().await);
    let (closed, ungranted) =
        (owner.create_agent("Confidential draft").await, owner.create_agent("Confidential other").await);
    owner.publish(&ungranted).await;
    let patch =
        json!({"name": "Confidential name", "reference": "Confidential", "agents": [depot.agent.id, closed.id]});
    owner.update_partner(&depot.partner, patch).await;
    owner.patch("/team", json!({"name": "Confidential team"})).await.ok();
    owner.update_agent(&depot.agent, json!({"instructions": "Confidential"})).await;
    provider.will(Script::new().reasoning("Confidential thought").text("Alder's answer").raw("Confidential cause"));
    let pages = pages_of(&depot, &depot.alder.ask("Alder's question").await).await;
    let birch = Browser::of_partner(&depot.app, &owner.create_partner("Birch", &[&depot.agent]).await.key).await;
    let strangers = [Browser::stranger(&depot.app, owner.team), Browser::signed_in(&depot.app, owner).await];

    let mut seen = String::new();
    for page in pages {
        let own = alder.get(&page).await;
        assert_eq!(own.status, 200, "{page}");
        seen += own.text();
        assert!(!birch.get(&page).await.text().contains("Alder"), "{page} for another partner");
        for stranger in &strangers {
            assert_eq!(stranger.get(&page).await.header("location"), "/partner/sign-in", "{page}");
        }
        for agent in [closed.id, ungranted.id, AgentId::generate()].into_iter().filter(|_| page.contains("/agents/")) {
            let other = alder.get(&page.replace(&depot.agent.id.to_string(), &agent.to_string())).await;
            assert!(other.status == 404 && other.text().contains("There is no such agent."), "{page}");
            assert_eq!(ask(&alder, agent, "bolts?").await.status, 404);
        }
    }
    assert!(["s question", "s file", &depot.agent.door()].iter().all(|own| seen.contains(own)));
    for theirs in ["Confidential", &owner.email, &owner.team.to_string(), &closed.id.to_string(), &provider.origin] {
        assert!(!seen.contains(theirs), "{theirs}");
    }
}

#[tokio::test]
async fn the_cookie_is_kept_from_scripts_other_paths_and_other_sites() {
    let (depot, browser) = signed_in().await;
    let cookie = sign_in(&depot, &depot.partner.key).await.header("set-cookie").to_owned();
    assert!(["HttpOnly", "SameSite=Lax", "Path=/partner;"].iter().all(|part| cookie.contains(part)), "{cookie}");
    assert!(!depot.app.sql.text_of("partner_sessions").await.contains(browser.cookie.rsplit('.').next().unwrap()));

    let forged = browser.form("partner/rotate", &[("overlap_seconds", "0")]).header("sec-fetch-site", "cross-site");
    assert_eq!(Reply::to(forged).await.status, 403);

    assert!(browser.call("partner/sign-out", &[]).await.header("set-cookie").contains("Max-Age=0"));
    assert!(!is_signed_in(&browser).await);
}

#[tokio::test]
async fn pausing_expiry_rotation_and_revocation_each_end_a_sign_in_on_the_next_request_for_good() {
    let (depot, paused) = signed_in().await;
    let (replica, key) = (depot.app.replica().await, &depot.partner.key);
    let (owner, refusal) = (depot.owner.on(&replica), sign_in(&depot, "made-up").await);

    owner.update_partner(&depot.partner, json!({"paused": true})).await;
    assert!(!is_signed_in(&paused).await);
    assert_eq!(
        (ask(&paused, depot.agent.id, "bolts?").await.status, sign_in(&depot, key).await),
        (401, refusal.clone())
    );
    owner.update_partner(&depot.partner, json!({"paused": false})).await;
    assert!(!is_signed_in(&paused).await);

    let expired = Browser::of_partner(&depot.app, key).await;
    depot.app.sql.run("UPDATE partners SET expires_at = 1").await;
    // Any change in the team makes the replicas read the row again.
    owner.create_agent("Other").await;
    assert!(!is_signed_in(&expired).await);
    owner.update_partner(&depot.partner, json!({"expires_at": null})).await;
    assert!(!is_signed_in(&expired).await);

    let rotated = Browser::of_partner(&depot.app, key).await;
    let issued = owner.post(&format!("{}/rotate", depot.partner.path()), json!({"overlap_seconds": 3_600})).await.ok();
    assert!(!is_signed_in(&rotated).await);
    assert_eq!(sign_in(&depot, key).await, refusal);

    let revoked = Browser::of_partner(&depot.app, issued["key"].as_str().unwrap()).await;
    assert!(is_signed_in(&revoked).await);
    owner.revoke_partner(&depot.partner).await;
    assert!(!is_signed_in(&revoked).await);
}

#[tokio::test]
async fn a_sign_in_runs_out() {
    let (depot, browser) = signed_in().await;
    assert!(is_signed_in(&browser).await);

    depot.app.sql.run_with("UPDATE partner_sessions SET expires_at = $1", vec![Timestamp::now().into()]).await;

    assert!(!is_signed_in(&browser).await);
}

#[tokio::test]
async fn a_partner_rotates_its_key_with_an_overlap_and_only_that_sign_in_goes_on() {
    let (depot, browser) = signed_in().await;
    let other = Browser::of_partner(&depot.app, &depot.partner.key).await;
    let task = depot.alder.ask("bolts?").await;
    assert_eq!(browser.call("partner/rotate", &[("overlap_seconds", "2592001")]).await.status, 422);

    let key = shown_once(&browser.call("partner/rotate", &[("overlap_seconds", "3600")]).await);

    assert_eq!((depot.alder.with_key(&key).get(&task).await, depot.alder.get(&task).await), (task.clone(), task));
    assert_eq!((is_signed_in(&browser).await, is_signed_in(&other).await), (true, false));
    let line = depot.owner.items("/audit?via=partner").await.remove(0);
    assert_eq!([&line["action"], &line["actor"]], ["partner.rotated", "Alder"]);

    browser.call("partner/rotate", &[("overlap_seconds", "0")]).await.ok();
    for old in [&key, &depot.partner.key] {
        assert_eq!(depot.alder.with_key(old).call("SendMessage", message("bolts?")).await.status, 401);
    }
}

#[tokio::test]
async fn a_partner_can_flood_neither_the_audit_nor_the_changes_of_settings() {
    let depot = Depot::open().await;
    let generation = async || depot.app.sql.one::<i64>("SELECT generation FROM installation").await;
    let before = (generation().await, depot.owner.get(&depot.partner.path()).await.header("etag").to_owned());

    let replies = futures::future::join_all((0..40).map(|_| sign_in(&depot, &depot.partner.key))).await;

    let (let_in, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert!(let_in.len() == 30 && refused.iter().all(|reply| reply.status == 429), "{refused:?}");
    assert_eq!((generation().await, depot.owner.get(&depot.partner.path()).await.header("etag").to_owned()), before);
    assert_eq!(depot.owner.items("/audit?action=partner.signed_in").await.len(), 1);

    let browser = Browser::stranger(&depot.app, TeamId::NIL).with_cookie_of(let_in[0]);
    for expected in [200, 200, 200, 200, 200, 429, 429] {
        assert_eq!(browser.call("partner/rotate", &[("overlap_seconds", "0")]).await.status, expected);
    }
    assert_eq!(generation().await, before.0 + 5);
    depot.owner.post(&format!("{}/rotate", depot.partner.path()), json!({})).await.ok();
}

#[tokio::test]
async fn a_tried_question_is_a_real_turn_within_the_partner_s_limits() {
    let (depot, browser) = signed_in().await;
    depot.owner.update_partner(&depot.partner, json!({"monthly_tasks": 1})).await;

    let thread = ask(&browser, depot.agent.id, "bolts?").await.ok()["destination"].take();

    assert!(browser.get(thread.as_str().unwrap()).await.text().contains(STOCK));
    assert_eq!(depot.alder.result("ListTasks", json!({})).await["totalSize"], 1);
    assert!(between(browser.get("/partner/tasks").await.text(), " href=\"", '"').contains(&thread.as_str().unwrap()));
    let refusal = ask(&browser, depot.agent.id, "nuts?").await;
    assert!(refusal.status == 429 && refusal.text().contains("its 1 tasks"), "{refusal:?}");
}

#[tokio::test]
async fn only_its_own_partner_stops_a_task() {
    let (depot, alder) = signed_in().await;
    let provider = depot.model().await;
    provider.will(seven_crates());
    let birch = Browser::of_partner(&depot.app, &depot.owner.create_partner("Birch", &[&depot.agent]).await.key).await;
    let (agent, task) = (depot.agent.id.to_string(), depot.alder.start(message("bolts?")).await);
    let fields = [("id", agent.as_str()), ("task", task["id"].as_str().unwrap())];

    assert_eq!(birch.call("partner/stop", &fields).await.status, 404);
    alder.call("partner/stop", &fields).await.ok();

    assert_eq!(depot.alder.get(&task).await["status"]["state"], "TASK_STATE_CANCELED");
    eventually("nothing is held", async || depot.app.app.bytes_in_flight() == 0).await;
}

#[tokio::test]
async fn each_channel_s_address_and_code_show_only_while_it_is_open() {
    let (depot, browser) = signed_in().await;
    let (owner, connect) = (
        Browser::signed_in(&depot.app, &depot.owner).await,
        types::cabinet::TeamPage::PartnerConnect(depot.partner.id),
    );
    let shown = async || {
        let pages = [browser.get(&format!("/partner/agents/{}", depot.agent.id)).await, owner.page(connect).await];
        pages.map(|page| {
            (page.text().contains("SendMessage"), page.text().contains("claude mcp add --transport http depot"))
        })
    };
    assert_eq!(shown().await, [(true, false); 2]);

    depot.owner.post(&depot.agent.at("channels/mcp"), json!({})).await.ok();
    assert_eq!(shown().await, [(true, true); 2]);

    depot.owner.unpublish(&depot.agent).await;
    assert_eq!(shown().await, [(false, true); 2]);
    ask(&browser, depot.agent.id, "bolts?").await.ok();
}

#[tokio::test]
async fn a_partner_cannot_put_off_the_end_of_a_key_that_the_team_retired() {
    let Depot { app, owner, partner, .. } = Depot::open().await;
    let issued = owner.post(&format!("{}/rotate", partner.path()), json!({"overlap_seconds": 600})).await.ok();
    let browser = Browser::of_partner(&app, issued["key"].as_str().unwrap()).await;

    browser.call("partner/rotate", &[("overlap_seconds", "2592000"), ("keep_earlier", "true")]).await.ok();

    let until = owner.get(&partner.path()).await.ok()["old_key_until"].take();
    assert!(until.as_str().unwrap() <= issued["old_key_until"].as_str().unwrap(), "{until}");
}
