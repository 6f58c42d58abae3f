//! Every page and every server function, as a stranger and as another team's admin, beneath either team.

use std::collections::{BTreeMap, BTreeSet};

use Guard::{Anyone, Operator, OwnTeam, Partner, Row};
use leptos::server_fn::axum::server_fn_paths;
use serde_json::{Value, json};
use types::{
    TeamId,
    cabinet::{Address, TeamPage},
    connections::ConnectionKind,
    team::Role,
};

use super::{Browser, between};
use crate::harness::{Agent, Owner, PASSWORD, Provider, Reply, TestApp};

/// In the name of everything that the first team has.
const MARK: &str = "Confidential";

#[derive(Clone, Copy, PartialEq)]
enum Guard {
    Anyone,
    /// It concerns only the caller's own team or account.
    OwnTeam,
    Operator,
    /// It is for a partner that is signed in to its page. `partner_page` has the other partners.
    Partner,
    /// It names a row of this kind, which another team must not find.
    Row(&'static str),
}

const TEAM: &str = "/cabinet/teams/{team}";

/// `Anyone`'s pages in full, and the others beneath [`TEAM`]. A page with a row's id needs no line here: it is
/// always refused to another team.
const PAGES: &[(Guard, &[&str])] = &[
    (Anyone, &["/cabinet", "/cabinet/setup", "/cabinet/sign-in", "/cabinet/join"]),
    (Anyone, &["/cabinet/sign-in/code", "/cabinet/sign-on", "/cabinet/sign-on/callback"]),
    (Operator, &["/server"]),
    (OwnTeam, &["", "/usage.csv", "/agents", "/skills", "/skills/new", "/skills/export", "/partners", "/partners/new"]),
    (OwnTeam, &["/skills/import"]),
    (OwnTeam, &["/alerts"]),
    (
        OwnTeam,
        &["/conversations", "/directory", "/directory/search", "/settings", "/models", "/tokens", "/audit", "/account"],
    ),
];

/// Endpoints, in an order in which the team itself can call them all.
const FUNCTIONS: &[(Guard, &[&str])] = &[
    (Anyone, &["auth/setup", "auth/sign-in", "auth/join", "auth/sign-out", "auth/join-signed-in"]),
    (Anyone, &["auth/code", "auth/sign-on"]),
    (Anyone, &["partner/sign-in", "partner/accept"]),
    (Partner, &["partner/consent", "partner/disconnect", "partner/register"]),
    (Partner, &["partner/ask", "partner/stop", "partner/rotate", "partner/sign-out"]),
    (Row("counterparty"), &["counterparties/check", "counterparties/try", "counterparties/approve"]),
    (Row("counterparty"), &["counterparties/update", "counterparties/remove"]),
    (Row("agent"), &["agents/update", "agents/engine", "agents/instructions", "agents/binding", "agents/visibility"]),
    (Row("agent"), &["agents/upstream", "agents/oauth", "agents/push"]),
    (Row("agent"), &["agents/public", "agents/attach", "agents/detach", "links/revoke", "links/issue"]),
    (Row("agent"), &["notes/create", "notes/update", "notes/delete", "chat/send", "chat/stop", "agents/switch"]),
    (Row("agent"), &["agents/price"]),
    (Row("agent"), &["website/save", "website/unpublish"]),
    (Operator, &["signing/rotate", "signing/withdraw", "cards/origin"]),
    (Operator, &["search-model/download"]),
    (Row("agent"), &["unanswered/dismiss", "unanswered/answer"]),
    (Row("task"), &["tasks/cancel"]),
    (Row("conversation"), &["conversations/erase"]),
    (Row("partner"), &["partners/invite", "partners/withdraw-invitation"]),
    (Row("partner"), &["partners/update", "partners/pause", "partners/expiry", "partners/rotate", "partners/revoke"]),
    (Row("agent"), &["agents/hand-over", "agents/archive", "agents/delete"]),
    (Row("skill"), &["skills/restore"]),
    (Row("skill"), &["skills/update", "skills/deprecate", "skills/delete"]),
    (Row("connection"), &["connections/test", "connections/update", "connections/delete"]),
    (Row("token"), &["tokens/revoke"]),
    (Row("invitation"), &["invitations/revoke"]),
    (Operator, &["server/operator"]),
    (Row("member"), &["team/role", "team/remove"]),
    (OwnTeam, &["agents/create", "skills/create", "skills/import", "partners/create", "connections/create"]),
    (OwnTeam, &["webhook/set", "webhook/test", "webhook/rotate", "webhook/remove"]),
    (OwnTeam, &["skills/upload", "skills/discard-upload"]),
    (OwnTeam, &["counterparties/add", "tokens/issue", "invitations/issue", "team/rename", "team/retention"]),
    (OwnTeam, &["team/sign-on", "account/disconnect-sign-on"]),
    (OwnTeam, &["account/authenticator/begin", "account/authenticator/confirm"]),
    (OwnTeam, &["account/authenticator/renew", "account/authenticator/turn-off"]),
    (OwnTeam, &["team/delete", "account/create-team", "account/password", "account/sign-out-everywhere"]),
];

fn flat(matrix: &[(Guard, &[&'static str])]) -> Vec<(Guard, &'static str)> {
    matrix.iter().flat_map(|(guard, names)| names.iter().map(|name| (*guard, *name))).collect()
}

/// One row of every kind, by the name that the kind has in patterns.
struct Rows {
    ids: BTreeMap<&'static str, String>,
    provider: Provider,
}

impl Rows {
    async fn of(app: &TestApp, owner: &Owner) -> Self {
        let id = |row: &Value| row["id"].as_str().unwrap().to_owned();
        let (agent, skill) = (owner.create_agent(MARK).await, owner.create_skill(MARK, MARK).await);
        owner.patch(&skill.path(), json!({"body": format!("{MARK}, edited")})).await.ok();
        owner.attach(&agent, &skill).await;
        owner.publish(&agent).await;
        let partner = owner.create_partner(MARK, &[&agent]).await;
        let call = app.caller(&agent, &partner).ask(MARK).await;
        app.caller(&agent, &partner).ask("Volcanoes?").await;
        // With this file in place the button has nothing to fetch.
        std::fs::create_dir_all(&app.app.settings.search_model).unwrap();
        std::fs::write(app.app.settings.search_model.join("model.safetensors"), "").unwrap();
        let chat = owner.post(&agent.at("chat"), json!({"text": MARK})).await.ok();
        let counterparty = json!({"url": owner.issue_link(&agent).await, "key": partner.key});
        let provider = Provider::start(ConnectionKind::Openai).await;
        let ids = BTreeMap::from([
            ("agent", agent.id.to_string()),
            ("skill", skill.id.to_string()),
            ("partner", partner.id.to_string()),
            ("task", chat["task"].as_str().unwrap().into()),
            ("file", app.sql.add_file(chat["task"].as_str().unwrap(), MARK).await),
            ("conversation", call["metadata"]["conversationId"].as_str().unwrap().into()),
            ("question", id(&owner.items(&agent.at("unanswered")).await[0])),
            ("note", id(&owner.post(&agent.at("notes"), json!({"text": MARK})).await.ok())),
            ("counterparty", id(&owner.post("/counterparties", counterparty).await.ok())),
            ("connection", provider.connect(owner).await.to_string()),
            ("token", id(&owner.post("/tokens", json!({"name": MARK})).await.ok())),
            ("invitation", id(&owner.post("/invitations", json!({})).await.ok())),
            ("member", app.add_member(owner, "colleague@example.com", Role::Member).await.id.to_string()),
            ("fingerprint", owner.items("/signing-keys").await[0]["fingerprint"].as_str().unwrap().into()),
        ]);
        Self { ids, provider }
    }

    fn address(&self, team: TeamId, pattern: &str) -> String {
        self.ids.iter().fold(pattern.replace("{team}", &team.to_string()), |address, (kind, id)| {
            address.replace(&format!("{{{kind}}}"), id)
        })
    }

    /// Sends the fields of every form at once, since a server function ignores those that it does not know.
    async fn call(&self, browser: &Browser, guard: Guard, endpoint: &str) -> Reply {
        let id = |kind| self.ids[kind].as_str();
        let mut fields =
            vec![("name", "New"), ("description", "New."), ("body", ""), ("instructions", ""), ("text", "Hello")];
        fields.extend([("allowed_networks", ""), ("push_origins", "")]);
        fields.extend([("request", "client_id=made-up"), ("client_name", "New"), ("redirect_uris", "")]);
        fields.extend([
            ("on", "true"),
            ("as_partner", "false"),
            ("role", "admin"),
            ("token", "made-up"),
            ("team", "New"),
        ]);
        fields.extend([
            ("email", "new@example.com"),
            ("password", "x"),
            ("current_password", "x"),
            ("new_password", "x"),
            ("code", "x"),
        ]);
        fields.extend([
            ("messages_per_minute", "1"),
            ("concurrent_tasks", "1"),
            ("monthly_tokens", "1"),
            ("monthly_tasks", ""),
            ("storage_mib", "100"),
            ("reference", ""),
            ("task_price", "0.25"),
            ("expires_at", ""),
        ]);
        fields.extend([
            ("overlap_seconds", "60"),
            ("expires_in_seconds", "3600"),
            ("retention_days", ""),
            ("jwks_url", ""),
        ]);
        fields.extend([
            ("base_url", self.provider.origin.as_str()),
            ("api_key", "new"),
            ("input_price", ""),
            ("output_price", ""),
        ]);
        fields.extend([
            ("note", id("note")),
            ("task", id("task")),
            ("owner", id("member")),
            ("member", id("member")),
            ("fingerprint", id("fingerprint")),
        ]);
        fields.extend([("published_url", ""), ("question", id("question")), ("heading", "New"), ("answer", "New.")]);
        fields.extend([("channel", "a2a"), ("origins", "https://shop.example"), ("color", "")]);
        let website_limits =
            ["messages_per_minute_per_address", "daily_messages_per_address", "daily_tasks", "daily_tokens"];
        fields.extend(website_limits.map(|name| (name, "5")));
        fields.push(("kind", if endpoint == "agents/engine" { "lookup" } else { "openai" }));
        match endpoint {
            "partner/sign-in" => fields.push(("key", "made-up")),
            "skills/restore" => fields.push(("revision", "1")),
            "counterparties/add" | "webhook/set" => fields.push(("url", &self.provider.origin)),
            "agents/attach" | "agents/detach" => fields.push(("skill", id("skill"))),
            _ => {}
        }
        match guard {
            Row(kind) => fields.push(("id", id(kind))),
            Partner => fields.push(("id", id("agent"))),
            _ => {}
        }
        browser.call(endpoint, &fields).await
    }
}

#[tokio::test]
async fn every_page_turns_strangers_to_sign_in_and_shows_another_team_nothing() {
    let (app, owner) = TestApp::with_owner().await;
    let rows = Rows::of(&app, &owner).await;
    let (stranger, insider) = (Browser::stranger(&app, owner.team), Browser::signed_in(&app, &owner).await);
    let other_team = app.other_team().await;
    other_team.create_skill("Their own", "So that there is something to export.").await;
    let outsider = Browser::signed_in(&app, &other_team).await;
    let partner = Browser::of_partner(&app, &owner.create_partner("Keyed", &[]).await.key).await;

    for pattern in Address::page_patterns() {
        let rest = pattern.strip_prefix(TEAM).unwrap_or(&pattern);
        let listed = flat(PAGES).into_iter().find(|(_, listed)| *listed == rest);
        let guard = listed.map(|(guard, _)| guard).or(rest.contains('{').then_some(Row("")));
        let guard = guard.unwrap_or_else(|| panic!("{pattern} is missing from PAGES"));
        let address = rows.address(owner.team, &pattern);
        let beneath_their_own = rows.address(other_team.team, &pattern);
        let (to_stranger, to_outsider) = (stranger.get(&address).await, outsider.get(&beneath_their_own).await);
        for reply in [&to_stranger, &to_outsider] {
            assert!(!String::from_utf8_lossy(&reply.body).contains(MARK), "{pattern}");
        }
        let expected = match guard {
            Anyone | Partner => continue,
            OwnTeam => 200,
            Operator => 403,
            Row(_) => 404,
        };
        assert_eq!(to_outsider.status, expected, "{pattern} for another team");
        assert_eq!(to_stranger.status, 303, "{pattern} for a stranger");
        assert_eq!(partner.get(&address).await, to_stranger, "{pattern} for a partner");
        assert!(to_stranger.header("location").starts_with("/cabinet/sign-in"), "{pattern}");
        assert_eq!(insider.get(&address).await.status, 200, "{pattern} for its own team");
    }
}

#[tokio::test]
async fn every_server_function_refuses_strangers_and_changes_nothing_for_another_team() {
    let listed: BTreeSet<_> = flat(FUNCTIONS).iter().map(|(_, endpoint)| format!("/{endpoint}")).collect();
    assert_eq!(server_fn_paths().map(|(path, _)| path.to_owned()).collect::<BTreeSet<_>>(), listed);

    let (app, owner) = TestApp::with_owner().await;
    let rows = Rows::of(&app, &owner).await;
    let (stranger, outsider) =
        (Browser::stranger(&app, owner.team), Browser::signed_in(&app, &app.other_team().await).await);
    let partner = Browser::of_partner(&app, &owner.create_partner("Keyed", &[]).await.key).await.on(owner.team);
    let audit = owner.items("/audit").await;

    for (guard, endpoint) in flat(FUNCTIONS) {
        let to_stranger = rows.call(&stranger, guard, endpoint).await;
        if guard == Anyone {
            assert!(
                to_stranger.status < 500 && to_stranger.header("set-cookie").is_empty(),
                "{endpoint}: {to_stranger:?}"
            );
            continue;
        }
        // Signing out has nothing to refuse.
        if endpoint == "partner/sign-out" {
            continue;
        }
        assert_eq!(to_stranger.status, 401, "{endpoint} for a stranger");
        if guard != Partner {
            assert_eq!(rows.call(&partner, guard, endpoint).await.status, 401, "{endpoint} for a partner");
        }
        let reply = rows.call(&outsider, guard, endpoint).await;
        let as_expected = match guard {
            Operator => reply.status == 403,
            Partner => reply.status == 401,
            Row(_) => reply.status == 404,
            _ => reply.status < 500 && reply.status != 401,
        };
        assert!(as_expected && !reply.text().contains(MARK), "{endpoint} for another team: {reply:?}");
    }
    assert_eq!(owner.items("/audit").await, audit);

    // The refusals above were about the caller, and not about the forms.
    let insider = Browser::signed_in(&app, &owner).await;
    for (guard, endpoint) in flat(FUNCTIONS).into_iter().filter(|(guard, _)| matches!(guard, Row(_) | Operator)) {
        let reply = rows.call(&insider, guard, endpoint).await;
        assert!([200, 409].contains(&reply.status), "{endpoint} for its own team: {reply:?}");
    }
}

#[tokio::test]
async fn a_team_that_one_is_not_in_reads_like_a_made_up_one_on_every_page_and_in_every_server_function() {
    let (app, owner) = TestApp::with_owner().await;
    let (rows, outsider) = (Rows::of(&app, &owner).await, app.other_team().await);
    let browser = Browser::signed_in(&app, &outsider).await;
    let (foreign, made_up) = (browser.on(owner.team), browser.on(TeamId::generate()));
    let audits = (outsider.items("/audit").await, owner.items("/audit").await);

    let patterns: Vec<_> = Address::page_patterns().filter(|pattern| pattern.starts_with(TEAM)).collect();
    assert!(!patterns.is_empty());
    for pattern in patterns {
        let open = async |tab: &Browser| without_nonce(tab.get(&rows.address(tab.team, &pattern)).await);
        let reply = open(&foreign).await;
        assert_eq!(reply.status, 404, "{pattern}");
        assert_eq!(reply, open(&made_up).await, "{pattern}");
    }
    for (guard, endpoint) in flat(FUNCTIONS).into_iter().filter(|(guard, _)| !matches!(guard, Anyone | Partner)) {
        let reply = rows.call(&foreign, guard, endpoint).await;
        assert_eq!(reply.status, 404, "{endpoint}");
        assert_eq!(reply, rows.call(&made_up, guard, endpoint).await, "{endpoint}");
        let without_team = Reply::to(browser.post(&format!("/cabinet/do/{endpoint}"), &[])).await;
        assert_eq!(without_team.status, 404, "{endpoint} without a team");
    }
    assert_eq!((outsider.items("/audit").await, owner.items("/audit").await), audits);
}

#[tokio::test]
async fn every_link_and_form_on_a_team_s_page_names_that_team() {
    let (app, owner) = TestApp::with_owner().await;
    let rows = Rows::of(&app, &owner).await;
    let browser = Browser::signed_in(&app, &owner).await;

    for path in Address::page_patterns().map(|pattern| rows.address(owner.team, &pattern)) {
        if !matches!(Address::parse(&path), Some(Address::Team(_, page)) if page.is_html()) {
            continue;
        }
        let page = browser.get(&path).await;
        let targets = [" href=\"", " action=\""].map(|attribute| between(page.text(), attribute, '"')).concat();
        let targets: Vec<_> = targets.into_iter().filter(|target| target.starts_with("/cabinet")).collect();
        assert!(targets.len() > 10, "{path}");
        for target in targets {
            match Address::parse(target.split(['?', '#']).next().unwrap()) {
                Some(Address::Team(team, _) | Address::TeamAction(team, _)) => assert_eq!(team, owner.team, "{path}"),
                Some(Address::Asset(_)) => {}
                _ => assert_eq!(target, "/cabinet/do/auth/sign-out", "{path}"),
            }
        }
    }
}

#[tokio::test]
async fn a_viewer_reads_no_conversation_and_is_offered_nothing_that_would_be_refused() {
    const SAID: &str = "Volcanoes";
    let (app, owner) = TestApp::with_owner().await;
    let rows = Rows::of(&app, &owner).await;
    let agent = Agent { id: rows.ids["agent"].parse().unwrap() };
    owner.publish_on_website(&agent, json!({})).await;
    let member = Browser::signed_in(&app, &app.add_member(&owner, "member@example.com", Role::Member).await).await;
    let viewer = Browser::signed_in(&app, &app.add_member(&owner, "viewer@example.com", Role::Viewer).await).await;
    assert!(member.page(TeamPage::AgentAnswers(agent.id)).await.text().contains(SAID));

    for path in Address::page_patterns().map(|pattern| rows.address(owner.team, &pattern)) {
        let Some(Address::Team(_, page)) = Address::parse(&path) else { continue };
        let is_talk = ["/conversations", "/chat", "/notes"].iter().any(|part| path.contains(part));
        let expected = if is_talk || !page.is_for_viewers() { 403 } else { member.get(&path).await.status };
        let reply = viewer.get(&path).await;
        assert_eq!(reply.status, expected, "{path}");
        let text = String::from_utf8_lossy(&reply.body);
        assert!(!text.contains(SAID), "{path}");
        for target in [" href=\"", " action=\""].map(|attribute| between(&text, attribute, '"')).concat() {
            let is_allowed = match Address::parse(target.split(['?', '#']).next().unwrap()) {
                Some(Address::Team(_, page)) => page.is_for_viewers(),
                Some(Address::TeamAction(_, endpoint)) => Address::is_action_for_viewers(&endpoint),
                _ => true,
            };
            assert!(is_allowed, "{path} offers {target}");
        }
    }
}

#[tokio::test]
async fn a_viewer_changes_nothing_but_their_own_account_and_may_leave() {
    let (app, owner) = TestApp::with_owner().await;
    let rows = Rows::of(&app, &owner).await;
    let viewer = app.add_member(&owner, "viewer@example.com", Role::Viewer).await;
    let (browser, audit) = (Browser::signed_in(&app, &viewer).await, owner.items("/audit").await);

    for (guard, endpoint) in flat(FUNCTIONS).into_iter().filter(|(guard, _)| !matches!(guard, Anyone | Partner)) {
        if !endpoint.starts_with("account/") || endpoint == "account/create-team" {
            assert_eq!(rows.call(&browser, guard, endpoint).await.status, 403, "{endpoint}");
        }
    }
    assert_eq!(owner.items("/audit").await, audit);

    let changed =
        browser.call("account/password", &[("current_password", PASSWORD), ("new_password", "another one")]).await;
    browser.with_cookie_of(&changed).call("team/remove", &[("id", &viewer.id.to_string())]).await.ok();
    viewer.get("/me").await.refused(401);
}

/// The nonce is new in every page.
fn without_nonce(mut reply: Reply) -> Reply {
    let nonce = between(reply.header("content-security-policy"), "'nonce-", '\'')[0].to_owned();
    reply.headers.values_mut().for_each(|value| *value = value.replace(&nonce, ""));
    Reply { body: reply.text().replace(&nonce, "").into(), ..reply }
}
