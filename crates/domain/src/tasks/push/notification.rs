//! The request that tells a receiver of a task's state. It is made from the task, so the queue holds no content.

use std::pin::pin;

use a2a::{Json, Revision, Status, Task};
use reqwest::RequestBuilder;
use sea_orm::{ActiveEnum, EntityTrait, QuerySelect, sea_query::Expr};
use serde_json::json;
use types::{ConversationId, PartnerId, TaskId, tasks::TaskState};

use crate::{
    Claim, Error, Result,
    publishing::push,
    store::{
        deliveries::NotSent,
        rows::{conversation, delivery, push_config, task},
    },
    tasks::{ConversationKey, TaskRecord, Tasks, files, read, record::protocol_state, storage::loader::Wanted},
};

/// Of a task's text and files. Receivers refuse large bodies, and each attempt holds one in memory.
const MOST_BYTES: usize = 512 << 10;
const DELIVERY_HEADER: &str = "doorplate-delivery";
const ERASED: NotSent = NotSent::ForGood("The task was erased.");

pub(crate) async fn prepare(app: &Tasks, delivery: &delivery::Model, id: TaskId) -> Result<RequestBuilder, NotSent> {
    let (db, partner) = (&app.db.read, PartnerId(delivery.owner_id));
    let row = push_config::Entity::find_by_id(delivery.receiver_id).one(db).await?;
    let row = row.ok_or(NotSent::ForGood("The partner has deleted the config."))?;
    let revision = Revision::from_version(&row.revision).ok_or_else(|| Error::internal("an unknown revision"))?;
    let config = push::unseal(app, partner, &row)?;

    let head = task::Entity::find_by_id(id).select_only();
    let head = head.columns([task::Column::ConversationId, task::Column::ContextId]).expr(Expr::cust(task::TEXT_BYTES));
    let (conversation, context_id, text_bytes): (ConversationId, String, i64) =
        head.into_tuple().one(db).await?.ok_or(ERASED)?;
    let conversation =
        ConversationKey::from(&conversation::Entity::find_by_id(conversation).one(db).await?.ok_or(ERASED)?);
    let request = push::post(app, (partner, conversation.agent), &config).await?;

    let state = TaskState::try_from_value(&delivery.event)?;
    let status = Status { state: protocol_state(state), message: None, timestamp_ms: Some(delivery.happened_at.0) };
    let claim = app.in_flight.open(conversation.caller, conversation.team);
    let written = async {
        let whole = if text_bytes as usize <= MOST_BYTES { whole(app, &claim, &conversation, id).await? } else { None };
        let is_current =
            |task: &Task| (task.status.state, task.status.timestamp_ms) == (status.state, status.timestamp_ms);
        let task = whole.filter(is_current).unwrap_or_else(|| Task {
            id: id.to_string(),
            context_id,
            status,
            artifacts: Vec::new(),
            history: Vec::new(),
            metadata: Some(Json::of(&json!({"conversationId": conversation.id, "abridged": true}))),
        });
        Ok::<_, Error>(config.notification(revision, &task))
    };
    let (headers, body) = claim.run(pin!(written)).await?;
    Ok(request.headers(headers).header(DELIVERY_HEADER, delivery.id.to_string()).body(claim.kept_by(body)))
}

/// The task as its partner would get it now. None if its files make it too large.
async fn whole(app: &Tasks, claim: &Claim, conversation: &ConversationKey, id: TaskId) -> Result<Option<Task>> {
    let row = app.loader.row(Wanted::Id(conversation.id, id), async |bytes| claim.add(bytes).await).await?;
    let Some(row) = row else { return Ok(None) };
    let (text_bytes, record) = (row.text_bytes(), TaskRecord::try_from(row)?);
    if text_bytes + files::inline_bytes(record.parts()) > MOST_BYTES {
        return Ok(None);
    }
    Ok(Some(read::with_files(app, claim, conversation, record).await?.task()))
}
