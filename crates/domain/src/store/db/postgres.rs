//! Connecting to PostgreSQL, directly or through a pooler, with settings that do not depend on the server's defaults.

use std::time::Duration;

use futures::TryFutureExt;
use sea_orm::{
    DatabaseConnection, DbErr, RuntimeErr,
    sqlx::{
        self, AssertSqlSafe, ConnectOptions, Connection, Executor, PgConnection, Row,
        postgres::{PgConnectOptions, PgPoolOptions},
    },
};

use super::PATIENCE;

/// A connection that has been idle for longer is tried before it is used.
const TRUSTED_WHILE_IDLE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Route {
    /// Each connection is one session, which keeps its settings and prepared statements.
    Direct,
    /// Each transaction may get another session, shared with other programs, so nothing is left in one.
    Pooler,
}

#[derive(Clone)]
pub(super) struct Server {
    options: PgConnectOptions,
    pub route: Route,
}

impl Server {
    /// Waits a little for a server that is starting.
    pub async fn reach(url: &str) -> Result<Self, DbErr> {
        let failed = |cause: sqlx::Error| DbErr::Conn(RuntimeErr::SqlxError(cause.into()));
        let options: PgConnectOptions = url.parse().map_err(failed)?;
        // PgBouncer refuses a client that names `extra_float_digits`. It affects only floats that are sent as text.
        let options = options.extra_float_digits(None).disable_statement_logging();
        let first = PgPoolOptions::new().acquire_timeout(PATIENCE).connect_with(options.clone());
        first.await.map_err(failed)?.close().await;

        if let Ok(Ok(true)) = tokio::time::timeout(PATIENCE, starts_a_session(&options)).await {
            return Ok(Self { options, route: Route::Direct });
        }
        tracing::info!("PostgreSQL is behind a pooler, so no prepared statements are kept");
        Ok(Self { options: options.statement_cache_capacity(0), route: Route::Pooler })
    }

    pub async fn connect(&self) -> sqlx::Result<PgConnection> {
        self.options.connect().await
    }

    /// It connects at its first use.
    pub fn connections(&self, most: u32) -> DatabaseConnection {
        let pool = PgPoolOptions::new().max_connections(most).acquire_timeout(PATIENCE).test_before_acquire(false);
        let mut pool = pool.before_acquire(|connection, held| {
            Box::pin(async move {
                if held.idle_for > TRUSTED_WHILE_IDLE {
                    connection.ping().await?;
                }
                Ok(true)
            })
        });
        if self.route == Route::Direct {
            pool = pool
                .after_connect(|session, _| Box::pin(session.execute(AssertSqlSafe(session_settings())).map_ok(drop)));
        }
        pool.connect_lazy_with(self.options.clone()).into()
    }
}

/// Whether the server itself gets a connection's start-up options. A pooler refuses them, drops them or sets them later.
async fn starts_a_session(options: &PgConnectOptions) -> sqlx::Result<bool> {
    const IS_FROM_START_UP: &str = "SELECT source = 'client' FROM pg_settings WHERE name = 'lock_timeout'";
    let mut connection = options.clone().options([("lock_timeout", "15s")]).connect().await?;
    let is_from_start_up = sqlx::raw_sql(IS_FROM_START_UP).fetch_one(&mut connection).await?.try_get(0)?;
    connection.close().await?;
    Ok(is_from_start_up)
}

/// Conditional writes rely on seeing the row that they waited for, where stricter levels fail.
fn session_settings() -> String {
    format!("SET default_transaction_isolation = 'read committed'; {}", settings(false))
}

pub(super) fn transaction_settings(isolation: &str) -> String {
    format!("SET TRANSACTION ISOLATION LEVEL {isolation}; {}", settings(true))
}

/// Without the timeouts, a replica that vanishes in mid-transaction would hold its locks, and so the others, for hours.
/// Each value of `synchronous_commit` but `off` syncs the commit, and is kept because some wait for standbys too.
fn settings(is_local: bool) -> String {
    format!(
        "SELECT set_config('idle_in_transaction_session_timeout', '10s', {is_local}), \
         set_config('lock_timeout', '15s', {is_local}), \
         set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), {is_local})"
    )
}
