//! Running a batch of messages' statements. On SQLite the whole batch takes one hop to another thread.

use std::{path::Path, time::Duration};

use futures::{FutureExt, future::BoxFuture};
use sea_orm::{ConnectionTrait, DbErr, RuntimeErr};
use tokio::sync::oneshot;

use super::{DOOR_PRAGMAS, Db, PATIENCE, Row, Session, Sql, WRITER_PRAGMAS, direct::Direct, own_thread::OwnThread};
use crate::{Error, Result};

/// It must wait for nothing but its statements.
pub(crate) trait Batch<T>: FnOnce(Session<'_>) -> BoxFuture<'_, Result<T>> + Send + 'static {}

impl<T, Work: FnOnce(Session<'_>) -> BoxFuture<'_, Result<T>> + Send + 'static> Batch<T> for Work {}

pub(super) struct DirectConnections {
    writer: OwnThread,
    reader: OwnThread,
    /// It is read on the async threads, so it waits for no lock.
    pub counter: Direct,
}

impl DirectConnections {
    pub fn open(file: &Path) -> Result<Self, DbErr> {
        let for_writing = [WRITER_PRAGMAS, &[("synchronous", "full"), ("foreign_keys", "on")]].concat();
        let failed = |cause: String| DbErr::Conn(RuntimeErr::Internal(cause));
        let open = |patience, pragmas| Direct::open(file, patience, pragmas).map_err(|cause| failed(cause.to_string()));
        let start =
            |name, pragmas| OwnThread::start(name, open(PATIENCE, pragmas)?).map_err(|cause| failed(cause.to_string()));
        Ok(Self {
            writer: start("sqlite-writer", &for_writing[..])?,
            reader: start("sqlite-reader", DOOR_PRAGMAS)?,
            counter: open(Duration::ZERO, &[])?,
        })
    }

    pub fn close(&self) {
        [&self.counter, &self.reader.connection, &self.writer.connection].into_iter().for_each(Direct::close);
    }
}

impl Db {
    /// Runs `batch` in one synced transaction. The outer error means that none began.
    pub(crate) async fn commit_batch<T: Send + 'static>(&self, batch: impl Batch<T>) -> Result<Result<T>> {
        let Some(direct) = &self.direct else {
            let db = self.begin_write().await?;
            let outcome = batch(Session::Transaction(&db)).await;
            return Ok(async { Ok((outcome?, db.commit().await?).0) }.await);
        };
        // Whoever holds the pool's one connection is the only writer, and the others wait in order.
        let (pool, _) = self.write.current();
        let _turn = pool.get_sqlite_connection_pool().acquire().await.map_err(super::failed)?;
        let (given_up, _waiting) = oneshot::channel::<()>();
        // Whoever has stopped waiting has told its callers that nothing was stored.
        let unless_given_up = move |outcome| if given_up.is_closed() { Err(Error::unavailable()) } else { Ok(outcome) };
        direct.writer.run(|writer| writer.in_transaction(|| at_once(batch, writer).and_then(unless_given_up))).await
    }

    /// Gives a setting to both connections that write to SQLite.
    pub(crate) async fn set_writers_pragma(&self, pragma: &str) -> Result<()> {
        self.write.execute_unprepared(pragma).await?;
        self.direct.iter().try_for_each(|direct| direct.writer.connection.rows(pragma, &[], |_| Ok(())).map(drop))
    }

    /// Runs `batch` where no slow report holds it up.
    pub(crate) async fn read_batch<T: Send + 'static>(&self, batch: impl Batch<T>) -> Result<T> {
        match &self.direct {
            Some(direct) => direct.reader.run(|reader| at_once(batch, reader)).await,
            None => batch(Session::Pool(&self.door)).await,
        }
    }

    /// The first row of one quick query that a message waits for.
    pub(crate) async fn read_first<T: Send + 'static>(
        &self,
        sql: Sql,
        read: fn(Row) -> Result<T>,
    ) -> Result<Option<T>> {
        let rows = match self.is_shared() {
            true => Session::Pool(&self.read).rows(sql, read).await?,
            false => self.read_batch(move |db: Session| db.rows(sql, read).boxed()).await?,
        };
        Ok(rows.into_iter().next())
    }
}

fn at_once<T>(batch: impl Batch<T>, connection: &Direct) -> Result<T> {
    let outcome = batch(Session::Direct(connection)).now_or_never();
    outcome.ok_or_else(|| Error::internal("a batch waited for something else than its statements"))?
}
