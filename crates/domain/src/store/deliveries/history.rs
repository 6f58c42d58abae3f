//! What a team reads about deliveries, and for how long.

use std::time::Duration;

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select};
use types::{
    Page, PageQuery, Timestamp,
    deliveries::{Attempt, Delivery},
};

use crate::{
    Result,
    base::{paging, time::DAY},
    store::{
        db::Db,
        rows::{delivery, delivery::Column, delivery_attempt},
    },
};

const KEPT_FOR: Duration = DAY.saturating_mul(30);
/// Few, because incoming messages wait for the same writer.
const FORGOTTEN_AT_ONCE: u64 = 200;

/// Newest first, each with its attempts. The search looks at the event and the origin.
pub(crate) async fn page(db: &Db, rows: Select<delivery::Entity>, query: &PageQuery) -> Result<Page<Delivery>> {
    use delivery_attempt::Column::{DeliveryId, Number};
    let rows = rows.filter(paging::matching(query, &[Column::Event, Column::Origin])?);
    // One moment, so that a delivery's state agrees with its last attempt.
    let db = db.begin_read().await?;
    let page = paging::newest_first(&db, rows, Column::Id, query).await?;
    let attempts = delivery_attempt::Entity::find().filter(DeliveryId.is_in(page.items.iter().map(|row| row.id)));
    let mut attempts = attempts.order_by_asc(Number).all(&db).await?;
    Ok(page.map(|row| {
        let own = attempts.extract_if(.., |attempt| attempt.delivery_id == row.id);
        let own =
            own.map(|it| Attempt { began_at: it.began_at, millis: it.millis, status: it.status, error: it.error });
        Delivery { attempts: own.collect(), ..view(row) }
    }))
}

/// Without its attempts.
pub(crate) fn view(row: delivery::Model) -> Delivery {
    let body = row.body.and_then(|body| serde_json::from_str::<serde_json::Value>(&body).ok());
    Delivery {
        id: row.id,
        event: row.event,
        text: body.and_then(|body| Some(body["summary"].as_str()?.to_owned())),
        origin: row.origin,
        state: row.state,
        created_at: row.created_at,
        next_attempt_at: row.due_at,
        attempts: Vec::new(),
    }
}

pub(crate) async fn forget_old(db: Db) -> Result<()> {
    let old = delivery::Entity::find().filter(Column::CreatedAt.lt(Timestamp::now() - KEPT_FOR));
    let some = old.filter(Column::DueAt.is_null()).select_only().column(Column::Id).limit(FORGOTTEN_AT_ONCE);
    let forget = delivery::Entity::delete_many().filter(Column::Id.in_subquery(some.into_query()));
    while forget.clone().exec(&db.write).await?.rows_affected == FORGOTTEN_AT_ONCE {}
    Ok(())
}
