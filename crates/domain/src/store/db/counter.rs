//! Reading the generation counter, which every request to a card or a door waits for.

use futures::TryFutureExt;
use sea_orm::sqlx::{self, PgConnection, Row};

use super::{Db, Session, Sql, Transaction, failed, pool::Breaker};
use crate::{Error, Result};

const READ_COUNTER: &str = "SELECT generation FROM installation";

pub(crate) struct CounterReader {
    db: Db,
    /// Its own: a pool pings each connection that is handed back, which would double the round trips.
    held: Option<(PgConnection, Breaker)>,
}

impl CounterReader {
    pub fn new(db: Db) -> Self {
        Self { db, held: None }
    }

    pub async fn read(&mut self) -> Result<i64> {
        // SQLite has the one page in memory, and takes less time over it than a hop to another thread would.
        if let Some(direct) = &self.db.direct {
            return match direct.counter.rows(READ_COUNTER, &[], |row| Ok(row.get(0)?)).as_deref() {
                Ok([number]) => Ok(*number),
                _ => read_by(Session::Pool(&self.db.door)).await,
            };
        }
        // A connection may have broken while it was idle, so a failure is tried again on a new one.
        if let Some(held) = self.held.take()
            && let Ok(number) = self.read_on(held).await
        {
            return Ok(number);
        }
        let (door, breaker) = self.db.door.current();
        let connection = breaker.guard(door.get_postgres_connection_pool().acquire().map_err(failed)).await?;
        Ok(self.read_on((connection.detach(), breaker)).await?)
    }

    async fn read_on(&mut self, (mut connection, breaker): (PgConnection, Breaker)) -> Result<i64, sea_orm::DbErr> {
        let row = match self.db.door.is_behind_pooler() {
            // Not prepared, so that it takes one round trip and no transaction.
            true => breaker.guard(sqlx::raw_sql(READ_COUNTER).fetch_one(&mut connection).map_err(failed)).await?,
            false => breaker.guard(sqlx::query(READ_COUNTER).fetch_one(&mut connection).map_err(failed)).await?,
        };
        self.held = Some((connection, breaker));
        row.try_get(0).map_err(failed)
    }
}

/// The counter as `transaction` sees it.
pub(crate) async fn read_in(transaction: &Transaction) -> Result<i64> {
    read_by(Session::Transaction(transaction)).await
}

async fn read_by(db: Session<'_>) -> Result<i64> {
    let mut numbers = db.rows(Sql::new(READ_COUNTER), |row| row.get(0)).await?;
    numbers.pop().ok_or_else(|| Error::internal("the installation row is missing"))
}
