//! What a database error means for whoever asked: a conflict, an outage that will pass, or a bug of ours.

use sea_orm::{
    DbErr, RuntimeErr,
    sqlx::{self, error::DatabaseError, sqlite::SqliteError},
};

use crate::Error;

impl From<DbErr> for Error {
    fn from(cause: DbErr) -> Self {
        if cause.sql_err().is_some() {
            conflict(cause)
        } else if is_outage(&cause) {
            outage(cause)
        } else {
            Self::internal(cause)
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        use rusqlite::ffi::{SQLITE_CONSTRAINT_FOREIGNKEY, SQLITE_CONSTRAINT_PRIMARYKEY, SQLITE_CONSTRAINT_UNIQUE};
        match cause.sqlite_error().map(|error| error.extended_code) {
            Some(SQLITE_CONSTRAINT_FOREIGNKEY | SQLITE_CONSTRAINT_PRIMARYKEY | SQLITE_CONSTRAINT_UNIQUE) => {
                conflict(cause)
            }
            Some(code) if is_sqlite_outage(code) => outage(cause),
            _ => Self::internal(cause),
        }
    }
}

fn conflict(cause: impl std::fmt::Display) -> Error {
    tracing::warn!(%cause, "a write broke a constraint");
    Error::conflict("This conflicts with something that is already stored. Reload and try again.")
}

fn outage(cause: impl std::fmt::Display) -> Error {
    tracing::error!(%cause, "the database is unavailable");
    Error::unavailable()
}

/// The low byte is the primary result code: busy, locked, no memory, read-only, I/O, full, cannot open, protocol.
fn is_sqlite_outage(code: i32) -> bool {
    matches!(code & 0xff, 5..=8 | 10 | 13..=15)
}

fn is_outage(error: &DbErr) -> bool {
    use sqlx::Error::{Database, Io, PoolClosed, PoolTimedOut, Protocol, Tls, WorkerCrashed};
    match error {
        DbErr::ConnectionAcquire(_) | DbErr::Conn(_) => true,
        DbErr::Exec(RuntimeErr::SqlxError(error)) | DbErr::Query(RuntimeErr::SqlxError(error)) => match &**error {
            Database(error) => is_outage_code(&**error),
            Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed => true,
            _ => false,
        },
        _ => false,
    }
}

fn is_outage_code(error: &dyn DatabaseError) -> bool {
    let code = error.code().unwrap_or_default();
    if error.try_downcast_ref::<SqliteError>().is_some() {
        return code.parse().is_ok_and(is_sqlite_outage);
    }
    // PostgreSQL's classes: connection, authorization, no such database, rollback, resources, object state, operator
    // and system. Then a read-only standby, and a transaction that timed out.
    ["08", "28", "3D", "40", "53", "55", "57", "58", "25006", "25P03"].iter().any(|class| code.starts_with(class))
}
