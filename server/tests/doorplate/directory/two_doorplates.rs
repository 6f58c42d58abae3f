use serde_json::{Value, json};

use super::{add, approve, check, front, path_of};
use crate::harness::{Agent, Caller, Owner, Partner, TestApp, answer_of, message};

pub const ANSWER: &str = "There are seven crates of bolts.";

/// A Doorplate with a published agent that knows [`ANSWER`].
pub struct Depot {
    pub app: TestApp,
    pub owner: Owner,
    pub agent: Agent,
    pub partner: Partner,
    pub link: String,
}

impl Depot {
    pub async fn start() -> Self {
        let (app, owner) = TestApp::with_owner().await;
        let agent = owner.create_agent("Dépôt").await;
        owner.attach(&agent, &owner.create_skill("Stock", ANSWER).await).await;
        owner.publish(&agent).await;
        let (partner, link) = (owner.create_partner("Reader", &[&agent]).await, owner.issue_link(&agent).await);
        Self { app, owner, agent, partner, link }
    }

    pub async fn current_key(&self) -> String {
        let keys = self.owner.items("/signing-keys").await;
        keys.iter().find(|key| key["state"] == "current").unwrap()["fingerprint"].as_str().unwrap().into()
    }

    /// Returns the key that is now on its way out.
    async fn begin_rotation(&self) -> String {
        let old = self.current_key().await;
        self.owner.post("/signing-keys", json!({"overlap_seconds": 3_600})).await.ok();
        old
    }

    async fn withdraw(&self, key: &str) {
        self.owner.delete(&format!("/signing-keys/{key}")).await.ok();
    }
}

async fn is_answered(caller: &Caller) -> bool {
    answer_of(&caller.call("SendMessage", message("bolts?")).await.json()["result"]["task"]) == ANSWER
}

async fn read(owner: &Owner, counterparty: &Value) -> Value {
    owner.get(&path_of(counterparty)).await.ok()
}

#[tokio::test]
async fn calls_go_on_through_an_approved_rotation() {
    let (depot, (app, owner)) = (Depot::start().await, TestApp::with_owner().await);
    let added = add(&owner, &depot.link, &depot.partner.key).await;
    let (_, caller) = front(&app, &owner, &added).await;
    assert_eq!(added["pinned_keys"], json!([depot.current_key().await]));
    assert!(is_answered(&caller).await);

    let old = depot.begin_rotation().await;
    assert!(is_answered(&caller).await);
    let offered = read(&owner, &added).await;
    assert_eq!((&offered["standing"], &offered["pinned_keys"]), (&json!("pending"), &json!([old])));

    approve(&owner, &offered).await;
    depot.withdraw(&old).await;
    assert!(is_answered(&caller).await);
    let settled = read(&owner, &added).await;
    assert_eq!(
        (&settled["standing"], &settled["pinned_keys"]),
        (&json!("trusted"), &json!([depot.current_key().await]))
    );
}

#[tokio::test]
async fn calls_stop_at_a_swapped_key_on_every_replica_until_a_member_approves() {
    let (depot, (app, owner)) = (Depot::start().await, TestApp::with_owner().await);
    let added = add(&owner, &depot.link, &depot.partner.key).await;
    let (agent, caller) = front(&app, &owner, &added).await;
    let replica = app.replica().await;
    let elsewhere = replica.caller(&agent, &owner.create_partner("Birch", &[&agent]).await);
    assert!(is_answered(&elsewhere).await);

    depot.withdraw(&depot.begin_rotation().await).await;
    depot.owner.attach(&depot.agent, &depot.owner.create_skill("Slots", "Book by noon.").await).await;
    assert!(!is_answered(&caller).await && !is_answered(&elsewhere).await);

    let (blocked, card) = (read(&owner, &added).await, owner.card(&agent).await);
    assert_eq!(blocked["standing"], "blocked");
    assert_eq!((&card["supportedInterfaces"], card["skills"].as_array().unwrap().len()), (&json!([]), 1));
    let heard = depot.app.caller(&depot.agent, &depot.partner).result("ListTasks", json!({})).await;
    assert_eq!(heard["totalSize"], 1);

    approve(&owner, &blocked).await;
    assert!(is_answered(&elsewhere).await);
    assert_eq!(owner.card(&agent).await["skills"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_door_that_closes_upstream_closes_here_and_opens_again_without_approval() {
    let (depot, (app, owner)) = (Depot::start().await, TestApp::with_owner().await);
    let added = add(&owner, &depot.link, &depot.partner.key).await;
    let (agent, caller) = front(&app, &owner, &added).await;

    depot.owner.unpublish(&depot.agent).await;
    assert!(!is_answered(&caller).await);
    assert_eq!(owner.card(&agent).await["supportedInterfaces"], json!([]));

    depot.owner.publish(&depot.agent).await;
    assert_eq!(check(&owner, &added).await["standing"], "trusted");
    assert!(is_answered(&caller).await);
}

#[tokio::test]
async fn the_endpoint_and_a_key_are_enough_to_find_a_private_card() {
    let (depot, (_app, owner)) = (Depot::start().await, TestApp::with_owner().await);
    let endpoint = format!("{}{}", depot.app.origin, depot.agent.door());

    owner.post("/counterparties", json!({"url": endpoint})).await.refused(422);
    assert_eq!(add(&owner, &endpoint, &depot.partner.key).await["standing"], "trusted");
}

#[tokio::test]
async fn an_agent_cannot_answer_by_asking_itself() {
    let Depot { app: _app, owner, agent, partner, link } = Depot::start().await;
    let itself = add(&owner, &link, &partner.key).await;
    owner.update_agent(&agent, json!({"engine": {"kind": "upstream", "counterparty": itself["id"]}})).await;
    assert_eq!(owner.card(&agent).await["supportedInterfaces"], json!([]));
}
