//! Reading the generation counter, which every request to a card or a door waits for.

use futures::TryFutureExt;
use sea_orm::{
    ConnectionTrait, DbErr, RuntimeErr, Statement,
    sqlx::{self, Connection, PgConnection, Row, SqliteConnection},
};

use super::{Db, Transaction, pool::Breaker};

const READ_COUNTER: &str = "SELECT generation FROM installation";

/// Has a connection of its own: a pool pings each one that is handed back, which would double the round trips.
pub(crate) struct CounterReader {
    db: Db,
    held: Option<OwnConnection>,
}

enum OwnConnection {
    Sqlite(SqliteConnection),
    Postgres(PgConnection, Breaker),
}

impl CounterReader {
    pub fn new(db: Db) -> Self {
        Self { db, held: None }
    }

    pub async fn read(&mut self) -> Result<i64, DbErr> {
        // A connection may have broken while it was idle, so a failure is tried again on a new one.
        if let Some(held) = self.held.take()
            && let Ok(number) = self.read_on(held).await
        {
            return Ok(number);
        }
        self.read_on(acquire(&self.db).await?).await
    }

    /// SQLite folds its journal into the database when the last connection closes.
    pub async fn close(&mut self) -> Result<(), DbErr> {
        match self.held.take() {
            Some(OwnConnection::Sqlite(connection)) => connection.close().await.map_err(failed),
            _ => Ok(()),
        }
    }

    async fn read_on(&mut self, mut held: OwnConnection) -> Result<i64, DbErr> {
        let number = match &mut held {
            OwnConnection::Sqlite(connection) => {
                sqlx::query_scalar(READ_COUNTER).fetch_one(connection).await.map_err(failed)?
            }
            // Not prepared, so that it takes one round trip and no transaction.
            OwnConnection::Postgres(connection, breaker) if self.db.door.is_behind_pooler() => {
                let row = breaker.guard(sqlx::raw_sql(READ_COUNTER).fetch_one(connection).map_err(failed)).await?;
                row.try_get(0).map_err(failed)?
            }
            OwnConnection::Postgres(connection, breaker) => {
                breaker.guard(sqlx::query_scalar(READ_COUNTER).fetch_one(connection).map_err(failed)).await?
            }
        };
        self.held = Some(held);
        Ok(number)
    }
}

async fn acquire(db: &Db) -> Result<OwnConnection, DbErr> {
    let (door, breaker) = db.door.current();
    Ok(if db.is_shared() {
        let connection = breaker.guard(door.get_postgres_connection_pool().acquire().map_err(failed)).await?;
        OwnConnection::Postgres(connection.detach(), breaker)
    } else {
        OwnConnection::Sqlite(door.get_sqlite_connection_pool().acquire().await.map_err(failed)?.detach())
    })
}

fn failed(cause: sqlx::Error) -> DbErr {
    DbErr::Query(RuntimeErr::SqlxError(cause.into()))
}

/// The counter as `transaction` sees it.
pub(crate) async fn read_in(transaction: &Transaction) -> crate::Result<i64> {
    let row =
        transaction.query_one_raw(Statement::from_string(transaction.get_database_backend(), READ_COUNTER)).await?;
    Ok(row.ok_or_else(|| crate::Error::internal("the installation row is missing"))?.try_get_by_index(0)?)
}
