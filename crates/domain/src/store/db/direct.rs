//! A connection to SQLite that runs its statements on the thread that asks.
//!
//! The ORM's driver hands each statement and each row to another thread and back, which costs more than a small statement.

use std::{path::Path, time::Duration};

use parking_lot::Mutex;
use rusqlite::{
    Connection, OpenFlags, Statement,
    types::{ToSqlOutput, ValueRef},
};
use sea_orm::Value;

use crate::{Error, Result};

const STATEMENTS_KEPT: usize = 100;

/// None once it is closed.
pub(crate) struct Direct(Mutex<Option<Connection>>);

impl Direct {
    /// `patience` is how long a statement waits for another connection's lock.
    pub(super) fn open(file: &Path, patience: Duration, pragmas: &[(&str, &str)]) -> rusqlite::Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(file, flags)?;
        connection.busy_timeout(patience)?;
        connection.set_prepared_statement_cache_capacity(STATEMENTS_KEPT);
        pragmas.iter().try_for_each(|(name, value)| connection.pragma_update(None, name, value))?;
        Ok(Self(Mutex::new(Some(connection))))
    }

    /// Runs the statement once for each list of values, and returns how many rows that changed.
    pub(super) fn run_each(&self, sql: &str, lists: impl IntoIterator<Item = Vec<Value>>) -> Result<u64> {
        self.with_statement(sql, |statement| {
            lists.into_iter().try_fold(0, |changed, values| {
                bind(statement, &values)?;
                Ok(changed + statement.raw_execute()? as u64)
            })
        })
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        values: &[Value],
        read: impl Fn(&rusqlite::Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.with_statement(sql, |statement| {
            bind(statement, values)?;
            statement.raw_query().and_then(read).collect()
        })
    }

    /// Commits if `work` succeeds. The outer error means that no transaction began.
    pub(super) fn in_transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Result<T>> {
        struct RollBack<'a>(&'a Direct);

        impl Drop for RollBack<'_> {
            fn drop(&mut self) {
                if let Some(connection) = self.0.0.lock().as_ref().filter(|connection| !connection.is_autocommit()) {
                    drop(connection.execute_batch("ROLLBACK"));
                }
            }
        }

        let _unless_committed = RollBack(self);
        self.run_each("BEGIN IMMEDIATE", [Vec::new()])?;
        Ok(work().and_then(|outcome| self.run_each("COMMIT", [Vec::new()]).map(|_| outcome)))
    }

    pub(super) fn close(&self) {
        self.0.lock().take();
    }

    fn with_statement<T>(&self, sql: &str, work: impl FnOnce(&mut Statement) -> Result<T>) -> Result<T> {
        work(&mut *self.0.lock().as_ref().ok_or_else(Error::unavailable)?.prepare_cached(sql)?)
    }
}

/// As the ORM's driver stores each type.
fn bind(statement: &mut Statement, values: &[Value]) -> Result<()> {
    for (place, value) in (1usize..).zip(values) {
        let value = match value {
            Value::Bool(flag) => flag.map(|flag| ValueRef::Integer(flag.into())),
            Value::Int(number) => number.map(|number| ValueRef::Integer(number.into())),
            Value::BigInt(number) => number.map(ValueRef::Integer),
            Value::String(text) => text.as_deref().map(ValueRef::from),
            Value::Bytes(bytes) => bytes.as_deref().map(ValueRef::Blob),
            Value::Uuid(id) => id.as_ref().map(|id| ValueRef::Blob(id.as_bytes())),
            _ => return Err(Error::internal("a value of this type cannot be bound")),
        };
        statement.raw_bind_parameter(place, ToSqlOutput::Borrowed(value.unwrap_or(ValueRef::Null)))?;
    }
    Ok(())
}
