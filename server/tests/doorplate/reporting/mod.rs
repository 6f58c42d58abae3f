//! What a team learns about its partners' calls, and what it can delete.

mod conversations;
mod deletion;
mod overview;
mod usage;

use domain::rows::{conversation, task};
use sea_orm::{
    EntityTrait, IntoActiveModel, QueryFilter,
    sea_query::{Expr, ExprTrait},
};
use serde_json::Value;
use types::{TaskId, Timestamp, connections::ConnectionKind};

use crate::harness::{Agent, Caller, Owner, Partner, Provider, TestApp};

/// An open door and a partner who calls it.
struct Desk {
    app: TestApp,
    owner: Owner,
    agent: Agent,
    partner: Partner,
    caller: Caller,
}

impl Desk {
    async fn open() -> Self {
        let (app, owner) = TestApp::with_owner().await;
        let agent = owner.create_agent("Depot").await;
        owner.attach(&agent, &owner.create_skill("Stock", "Twelve crates of bolts are in stock.").await).await;
        owner.publish(&agent).await;
        let partner = owner.create_partner("Freight", &[&agent]).await;
        Self { caller: app.caller(&agent, &partner), app, owner, agent, partner }
    }

    async fn with_model() -> (Self, Provider) {
        let desk = Self::open().await;
        let provider = Provider::behind(&desk.owner, &desk.agent, ConnectionKind::Openai).await;
        (desk, provider)
    }

    /// Stores `copies` more of a task, each in a thread of its own and a millisecond later than the one before.
    async fn multiply(&self, task: &Value, copies: i64) {
        let id: TaskId = text(&task["id"]).parse().unwrap();
        let original = task::Entity::find_by_id(id).one(self.app.db()).await.unwrap().unwrap();
        let copy = |n: i64| task::Model {
            id: TaskId::generate(),
            context_id: format!("copy-{n}"),
            updated_at: Timestamp(original.updated_at.0 + n),
            retry_key: None,
            ..original.clone()
        };
        for some in (1..=copies).collect::<Vec<_>>().chunks(500) {
            let rows = some.iter().map(|n| copy(*n).into_active_model());
            task::Entity::insert_many(rows).exec_without_returning(self.app.db()).await.unwrap();
        }
        let count = conversation::Column::Tasks;
        let raise = conversation::Entity::update_many().col_expr(count, Expr::col(count).add(copies));
        raise
            .filter(Expr::col(conversation::Column::Id).eq(original.conversation_id))
            .exec(self.app.db())
            .await
            .unwrap();
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

/// The API's path for the conversation of a task that the door returned.
fn conversation_of(task: &Value) -> String {
    format!("/conversations/{}", text(&task["metadata"]["conversationId"]))
}

fn path_of(task: &Value) -> String {
    format!("/tasks/{}", text(&task["id"]))
}

/// One member of each item.
fn each(items: &[Value], member: &str) -> Value {
    items.iter().map(|item| item[member].clone()).collect()
}

/// Follows a list's cursor to its end. `address` has a query already.
async fn pages(owner: &Owner, address: &str) -> Vec<Vec<Value>> {
    let (mut pages, mut cursor) = (Vec::new(), String::new());
    loop {
        let page = owner.get(&format!("{address}&cursor={cursor}")).await.ok();
        pages.push(page["items"].as_array().unwrap().clone());
        match page["next_cursor"].as_str() {
            Some(next) => cursor = next.into(),
            None => return pages,
        }
    }
}
