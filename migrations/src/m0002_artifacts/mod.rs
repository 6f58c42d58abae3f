//! A task's answer becomes the artifacts that its caller was shown, and its notice the status message.

use sea_orm_migration::{prelude::*, sea_orm::DbBackend};
use serde_json::{json, value::RawValue};
use uuid::Uuid;

const ROWS_AT_ONCE: u64 = 50;

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0002_artifacts"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let db = manager.get_connection();
        db.execute_unprepared(include_str!("tasks.sql")).await?;
        let quoted = match db.get_database_backend() {
            DbBackend::Postgres => "to_json(artifacts)::text",
            _ => "json_quote(artifacts)",
        };
        let text_as_artifact = format!(
            r#"UPDATE tasks SET artifacts = CASE artifacts WHEN '' THEN '[]'
                ELSE '[{{"artifactId":"answer","name":"answer","parts":[{{"text":' || {quoted} || '}}]}}]' END"#
        );
        db.execute_unprepared(&text_as_artifact).await?;
        let mut after = Some(Uuid::nil());
        while let Some(id) = after {
            after = convert_data_and_notices(db, id).await?;
        }
        db.execute_unprepared("ALTER TABLE tasks DROP COLUMN answer_data").await.map(drop)
    }
}

/// Converts the next tasks that have either, and returns the last of them.
async fn convert_data_and_notices(db: &impl ConnectionTrait, after: Uuid) -> Result<Option<Uuid>, DbErr> {
    let has_either = Expr::col("answer_data").is_not_null().or(Expr::col("status_message").is_not_null());
    let mut page = Query::select();
    page.columns(["id", "history", "artifacts", "answer_data", "status_message"]).from("tasks");
    page.and_where(Expr::col("id").gt(after)).and_where(has_either).order_by("id", Order::Asc).limit(ROWS_AT_ONCE);
    let mut last = None;
    for row in db.query_all(&page).await? {
        let (id, history, artifacts, data, notice): (Uuid, String, String, Option<String>, Option<String>) =
            row.try_get_many_by_index()?;
        let mut artifacts: Vec<String> = items(&artifacts)?.iter().map(ToString::to_string).collect();
        for (data, number) in items(data.as_deref().unwrap_or("[]"))?.iter().zip(1..) {
            artifacts.push(format!(
                r#"{{"artifactId":"data-{number}","name":"data-{number}","parts":[{{"data":{data}}}]}}"#
            ));
        }
        let message_id = format!("{id}-{}", items(&history)?.len());
        let message =
            notice.map(|text| json!({"messageId": message_id, "role": "ROLE_AGENT", "parts": [{"text": text}]}));
        let mut update = Query::update();
        update.table("tasks").value("artifacts", format!("[{}]", artifacts.join(",")));
        update.value("status_message", message.map(|message| message.to_string())).and_where(Expr::col("id").eq(id));
        db.execute(&update).await?;
        last = Some(id);
    }
    Ok(last)
}

/// The items of a JSON array, each spelled as it is.
fn items(json: &str) -> Result<Vec<&RawValue>, DbErr> {
    serde_json::from_str(json).map_err(|error| DbErr::Json(error.to_string()))
}
