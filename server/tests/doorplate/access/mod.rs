//! Walks every operation of the management API as everyone who might try it. A new operation needs a row in `matrix`.

mod examples;
mod matrix;
mod world;

use std::collections::BTreeSet;

use matrix::MATRIX;
use reqwest::Method;
use serde_json::Value;
use types::team::Role;
use world::World;

use crate::harness::{Client, Reply, TestApp};

#[derive(Clone, Copy)]
pub struct Row {
    method: &'static str,
    address: &'static str,
    body: &'static str,
    /// The action of the audit entry that it writes.
    audit: Option<&'static str>,
    allowed: Allowed,
    /// It would end the world that the other rows need, so it is sent only where it is a conflict.
    is_conflict: bool,
    /// It shows what was said to an agent, so a viewer may not read it.
    is_talk: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Allowed {
    Members,
    Admins,
    Operator,
}

const fn reads(address: &'static str) -> Row {
    Row { method: "GET", address, body: "", audit: None, allowed: Allowed::Members, is_conflict: false, is_talk: false }
}

/// Changes no settings, but spends or calls out, so a read-only token may not.
const fn acts(call: &'static str, body: &'static str) -> Row {
    let mut space = 0;
    while call.as_bytes()[space] != b' ' {
        space += 1;
    }
    Row { method: call.split_at(space).0, body, ..reads(call.split_at(space + 1).1) }
}

const fn changes(call: &'static str, body: &'static str, audit: &'static str) -> Row {
    Row { audit: Some(audit), ..acts(call, body) }
}

impl Row {
    const fn admins_only(self) -> Self {
        Self { allowed: Allowed::Admins, ..self }
    }

    const fn not_for_viewers(self) -> Self {
        Self { is_talk: true, ..self }
    }

    const fn in_conflict(self) -> Self {
        Self { is_conflict: true, ..self }
    }

    const fn operator_only(self) -> Self {
        Self { allowed: Allowed::Operator, ..self }
    }
}

/// Such as `GET /agents/_/card`.
fn operation(method: &str, address: &str) -> String {
    let steps = address.split('?').next().unwrap().split('/');
    let steps: Vec<_> = steps.map(|step| if step.starts_with(['$', '{']) { "_" } else { step }).collect();
    format!("{} {}", method.to_uppercase(), steps.join("/"))
}

/// These are in the world's messages and notes.
fn quotes_talk(reply: &Reply) -> bool {
    let text = String::from_utf8_lossy(&reply.body);
    ["Hello", "Gate A", "Gate B"].iter().any(|said| text.contains(said))
}

#[tokio::test]
async fn the_matrix_has_a_row_for_every_operation() {
    let document = TestApp::without_accounts(&[]).await.get("/openapi.json").await.ok();
    let paths = document["paths"].as_object().unwrap().iter();
    let documented: BTreeSet<_> =
        paths.flat_map(|(path, item)| item.as_object().unwrap().keys().map(|method| operation(method, path))).collect();
    let walked: BTreeSet<_> = MATRIX.iter().map(|row| operation(row.method, row.address)).collect();
    let odd: Vec<_> = documented.symmetric_difference(&walked).collect();
    assert!(odd.is_empty(), "in only one of /openapi.json and access/matrix.rs: {odd:#?}");
}

#[tokio::test]
async fn every_operation_refuses_whom_it_should_and_every_change_is_audited() {
    let mut world = World::new().await;
    let (owner, stranger) = (world.owner.clone(), Client::clone(&world.app));
    let (reader, outsider) = (owner.read_only().await, world.app.other_team().await);
    let colleague = world.app.add_member(&owner, "colleague@example.com", Role::Member).await;
    let admin = world.app.add_member(&owner, "admin@example.com", Role::Admin).await;
    let viewer = world.app.add_member(&owner, "viewer@example.com", Role::Viewer).await;
    let forger = stranger.with_token(&format!("{}x", owner.token));
    let partner = stranger.with_token(&owner.create_partner("Keyed", &[]).await.key);
    let last_line = async || -> Value { owner.items("/audit?via=api&limit=1").await.remove(0) };
    let mut faults = Vec::new();

    for row in MATRIX {
        let (address, body) = world.fill(row.address, row.body).await;
        let name = operation(row.method, row.address);
        let call = async |client: &Client| {
            Reply::to(client.request(row.method.parse::<Method>().unwrap(), &address).body(body.clone())).await
        };
        let names_the_teams_things = row.address.contains('$') || row.body.contains("$agent");
        let is_for_operator = row.allowed == Allowed::Operator;
        let is_for_viewers = row.method == "GET" && row.allowed == Allowed::Members && !row.is_talk;
        let refused: [(bool, &str, &Client, u16); 9] = [
            (true, "a stranger", &stranger, 401),
            (true, "the holder of a wrong secret", &forger, 401),
            (true, "a partner", &partner, 401),
            (is_for_operator, "another team's admin", &outsider, 403),
            (!is_for_operator && names_the_teams_things, "another team's admin", &outsider, 404),
            (is_for_operator, "an admin", &admin, 403),
            (row.allowed != Allowed::Members, "a member", &colleague, 403),
            (row.method != "GET", "a read-only token", &reader, 403),
            (!is_for_viewers, "a viewer", &viewer, 403),
        ];
        let goes_through = |status| if row.is_conflict { status == 409 } else { status < 300 };
        let before = last_line().await;
        for (_, who, client, status) in refused.into_iter().filter(|(applies, ..)| *applies) {
            let reply = call(client).await;
            if (reply.status, reply.header("content-type")) != (status, "application/problem+json") {
                faults.push(format!("{name} as {who} should be a {status}: {reply:?}"));
            }
        }
        if !is_for_operator && !names_the_teams_things && !goes_through(call(&outsider).await.status) {
            faults.push(format!("{name} fails in another team"));
        }
        if is_for_viewers {
            let reply = call(&viewer).await;
            if reply.status != 200 || quotes_talk(&reply) {
                faults.push(format!("{name} should be open to a viewer, and quote no message or note: {reply:?}"));
            }
        }
        if last_line().await != before {
            faults.push(format!("{name} let someone else write to the team's audit"));
        }

        let reply = call(if row.method == "GET" { &reader } else { &owner }).await;
        if !goes_through(reply.status) || reply.header("cache-control") != "no-store" {
            faults.push(format!("{name} should succeed, uncached: {reply:?}"));
        }
        let after = last_line().await;
        let written = (after != before).then(|| (after["action"].as_str().unwrap(), after["actor"].as_str().unwrap()));
        if written != row.audit.map(|action| (action, owner.email.as_str())) {
            faults.push(format!("{name} should be audited as {:?}: {written:?}", row.audit));
        }
    }

    // By now the team has one of everything, and none of it may show in another team's lists.
    for row in MATRIX.iter().filter(|row| row.method == "GET" && !row.address.contains('$')) {
        if quotes_talk(&viewer.get(row.address).await) {
            faults.push(format!("{} quotes a message or a note to a viewer", row.address));
        }
        let reply = outsider.get(row.address).await;
        let text = String::from_utf8_lossy(&reply.body);
        faults.extend(world.ids.iter().find(|id| text.contains(*id)).map(|id| format!("{} leaks {id}", row.address)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
