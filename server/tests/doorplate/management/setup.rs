use domain::{
    catalog::setup,
    people::{teams, tokens},
};
use types::{AgentId, ErrorKind, Result, accounts::Setup, tokens::NewToken};

use super::{
    browser::{Browser, token_in},
    listed,
};
use crate::harness::{Agent, PASSWORD, Partner, TestApp, answer_of};

async fn complete(browser: &mut Browser, address: &str, email: &str, sample_agent: bool) -> Result<Option<AgentId>> {
    let (token, password) = (token_in(address).into(), PASSWORD.into());
    let typed = Setup { token, email: email.into(), password, team: "Logistics".into(), sample_agent };
    browser.request(async |app, session| setup::complete(app, session, typed).await).await
}

async fn fresh_address(app: &TestApp) -> String {
    setup::open(&app.app).await.unwrap().unwrap()
}

#[tokio::test]
async fn only_the_latest_address_sets_the_server_up_and_only_once() {
    let app = TestApp::without_accounts(&[]).await;
    let (stale, latest) = (fresh_address(&app).await, fresh_address(&app).await);
    assert!(latest.starts_with(&format!("{}/cabinet/setup?token=", app.origin)));
    let mut browser = Browser::new(&app);
    for refused in [stale.as_str(), "?token="] {
        let error = complete(&mut browser, refused, "first@example.com", false).await.unwrap_err();
        assert_eq!(error.kind, ErrorKind::Forbidden);
    }
    let typo = complete(&mut browser, &latest, "first", false).await.unwrap_err();
    assert_eq!(typo.field.as_deref(), Some("email"));

    assert_eq!(complete(&mut browser, &latest, " First@Example.com", false).await, Ok(None));
    let me = teams::me(&app.app, &browser.member().await.unwrap()).await.unwrap();
    assert_eq!((&*me.email, me.is_operator, &*me.team.name), ("first@example.com", true, "Logistics"));
    assert!(complete(&mut Browser::new(&app), &latest, "second@example.com", false).await.is_err());
    assert_eq!(setup::open(&app.app).await, Ok(None));
}

#[tokio::test]
async fn of_two_who_race_for_the_address_one_becomes_the_operator() {
    let app = TestApp::without_accounts(&[]).await;
    let address = fresh_address(&app).await;
    let (mut one, mut other) = (Browser::new(&app), Browser::new(&app));
    let (first, second) = tokio::join!(
        complete(&mut one, &address, "one@example.com", false),
        complete(&mut other, &address, "other@example.com", false)
    );
    assert_ne!(first.is_ok(), second.is_ok());
}

#[tokio::test]
async fn an_account_from_the_command_line_voids_the_address() {
    let app = TestApp::without_accounts(&[]).await;
    let address = fresh_address(&app).await;
    app.add_team("owner@example.com").await;
    assert_eq!(setup::check(&app.app, token_in(&address)).await.unwrap_err().kind, ErrorKind::Forbidden);
}

#[tokio::test]
async fn the_sample_agent_answers_what_a_newcomer_would_ask() {
    let app = TestApp::without_accounts(&[]).await;
    let mut browser = Browser::new(&app);
    let id = complete(&mut browser, &fresh_address(&app).await, "first@example.com", true).await.unwrap().unwrap();
    let new = NewToken { name: "Tests".into(), read_only: false };
    let owner = app.with_token(&tokens::issue(&app.app, &browser.member().await.unwrap(), new).await.unwrap().token);
    let agent = Agent { id };
    assert_eq!(owner.get(&agent.path()).await.ok()["door"]["state"], "closed");
    assert_eq!(listed(&owner, "/audit?action=agent", "via").await, ["cabinet"]);
    owner.post(&agent.at("channels/a2a"), serde_json::json!({})).await.ok();
    let partner = owner.post("/partners", serde_json::json!({"name": "Carrier", "agents": [id]})).await.ok();
    let caller = app.caller(&agent, &serde_json::from_value::<Partner>(partner).unwrap());

    for (question, expected) in [
        ("How long does delivery take?", "two to three working days"),
        ("What does shipping cost?", "€4.90"),
        ("When do I get my refund?", "five working days"),
        ("What is your return policy?", "30 days"),
        ("What are your opening hours?", "07:00 to 18:00"),
    ] {
        let answer = answer_of(&caller.ask(question).await);
        assert!(answer.contains(expected), "{question} {answer}");
    }
}
