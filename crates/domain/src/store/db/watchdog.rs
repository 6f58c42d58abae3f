//! Gives up all connections to a PostgreSQL that has gone silent or read-only, and opens new ones when it takes writes.
//!
//! A time limit on each statement could not tell a silent server from a long report. Reads are given up too, because a
//! former primary does not hear of revocations.

use std::time::Duration;

use sea_orm::sqlx::{self, PgConnection, Row};
use tokio::time::sleep;

use super::{
    pool::{Breaker, Pool},
    postgres::Server,
};

const PAUSE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(250);
/// With [`PAUSE`], a caller waits four seconds at most.
const SILENT_AFTER_TICKS: u32 = 12;
const TAKES_WRITES: &str = "SELECT current_setting('transaction_read_only') = 'off'";

pub(super) struct Watchdog {
    server: Server,
    breaker: Breaker,
    /// Each with its size.
    pools: Vec<(Pool, u32)>,
    /// Its own, so that busy pools do not look like a silent server.
    connection: Option<PgConnection>,
}

enum Finding {
    Writable,
    ReadOnly,
    Silent,
    /// The server is there and takes no further connection. Those that are open may still work.
    Refused,
}

impl Watchdog {
    pub fn new(server: Server) -> Self {
        Self { server, breaker: Breaker::default(), pools: Vec::new(), connection: None }
    }

    pub fn pool(&mut self, size: u32) -> Pool {
        let pool = Pool::new(self.server.connections(size), self.breaker.clone(), self.server.route);
        self.pools.push((pool.clone(), size));
        pool
    }

    /// Never returns.
    pub async fn run(mut self) {
        loop {
            let was_tripped = self.breaker.is_tripped();
            if was_tripped {
                // Only a new connection shows where the address leads now.
                self.connection = None;
            }
            let finding = tokio::select! {
                finding = self.ask() => finding,
                () = silence() => Finding::Silent,
            };
            match finding {
                Finding::Writable if was_tripped => self.reconnect(),
                Finding::Writable | Finding::Refused => {}
                Finding::ReadOnly => self.give_up("PostgreSQL is read-only"),
                Finding::Silent => self.give_up("PostgreSQL does not answer"),
            }
            sleep(if self.breaker.is_tripped() { TICK } else { PAUSE }).await;
        }
    }

    async fn ask(&mut self) -> Finding {
        loop {
            let is_new = self.connection.is_none();
            match self.takes_writes().await {
                Ok(true) => return Finding::Writable,
                Ok(false) => return Finding::ReadOnly,
                Err(sqlx::Error::Database(_)) if is_new => return Finding::Refused,
                Err(_) => sleep(TICK).await,
            }
        }
    }

    async fn takes_writes(&mut self) -> sqlx::Result<bool> {
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => self.server.connect().await?,
        };
        let takes_writes = sqlx::raw_sql(TAKES_WRITES).fetch_one(&mut connection).await?.try_get(0)?;
        self.connection = Some(connection);
        Ok(takes_writes)
    }

    fn give_up(&self, cause: &str) {
        if !self.breaker.is_tripped() {
            tracing::error!(cause, "gave up the connections to the database");
            self.breaker.trip();
        }
    }

    /// Whole pools are replaced, because one waits without a limit for each connection that was in use.
    fn reconnect(&mut self) {
        tracing::info!("PostgreSQL takes writes again");
        self.breaker = Breaker::default();
        for (pool, size) in &self.pools {
            pool.replace(self.server.connections(*size), self.breaker.clone());
        }
    }
}

/// In ticks, so that a time in which this process stood still is not held against the server.
async fn silence() {
    for _ in 0..SILENT_AFTER_TICKS {
        sleep(TICK).await;
    }
}
