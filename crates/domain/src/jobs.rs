//! Work that runs in the background.

use std::time::Duration;

use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, sea_query::OnConflict};
use types::Timestamp;

use crate::{
    App, Result, cache, conversations::retention, directory::watch, rows::job, sessions, stamps, turns::recovery,
};

pub(crate) fn start(app: &App) {
    every(app, "flush", Duration::from_secs(1), |app| async move { flush(&app).await });
    every(app, "watch settings", Duration::from_millis(200), cache::watch);
    every(app, "notice cancellations", Duration::from_millis(200), recovery::notice_cancellations);
    every(app, "heartbeat", recovery::HEARTBEAT, recovery::beat);
    every(app, "fail orphans", recovery::HEARTBEAT, recovery::fail_orphans);
    once_every(app, "retention", Duration::from_secs(60), retention::enforce);
    once_every(app, "sweep sign-ins", Duration::from_secs(3600), sessions::sweep);
    once_every(app, "check counterparties", watch::ROUND, watch::revalidate);
    once_every(app, "forget readers", Duration::from_secs(3600), crate::readers::forget_old);
}

/// Writes what requests only noted in memory.
pub(crate) async fn flush(app: &App) -> Result<()> {
    stamps::flush(app).await?;
    crate::readers::flush(app).await
}

/// Runs `work` on this replica, `pause` after its last run ended.
fn every<Work>(app: &App, name: &'static str, pause: Duration, work: impl Fn(App) -> Work + Send + 'static)
where
    Work: Future<Output = Result<()>> + Send,
{
    let replica = app.clone();
    app.jobs.spawn(async move {
        while replica.stopping.run_until_cancelled(tokio::time::sleep(pause)).await.is_some() {
            if let Err(error) = work(replica.clone()).await {
                tracing::warn!(job = name, %error, "a background job failed and will run again");
            }
        }
    });
}

/// Runs `work` once per `period`, on whichever replica finds it due.
fn once_every<Work>(app: &App, name: &'static str, period: Duration, work: fn(App) -> Work)
where
    Work: Future<Output = Result<()>> + Send + 'static,
{
    every(app, name, period.min(Duration::from_secs(5)), move |app| async move {
        let now = Timestamp::now();
        let claim = OnConflict::column(job::Column::Name)
            .update_column(job::Column::DueAt)
            .action_and_where(job::Column::DueAt.lte(now))
            .to_owned();
        let next = job::ActiveModel { name: Set(name.into()), due_at: Set(now + period) };
        match job::Entity::insert(next).on_conflict(claim).exec_without_returning(&app.db.write).await? {
            0 => Ok(()),
            _ => work(app).await,
        }
    });
}
