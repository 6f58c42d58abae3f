//! Pools and transactions whose statements fail at once when their connections are given up.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::RwLock;
use sea_orm::{
    ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr, ExecResult, QueryResult, RuntimeErr,
    SqliteTransactionMode, Statement, TransactionOptions, TransactionTrait,
};
use tokio_util::sync::CancellationToken;

use super::postgres::{self, Route};

const READ_ONLY_TRANSACTION: &str = "25006";

/// Clones share it, also across [`Pool::replace`].
#[derive(Clone)]
pub(crate) struct Pool {
    current: Arc<RwLock<(DatabaseConnection, Breaker)>>,
    route: Route,
}

/// Shared by the connections that were opened to one server. Once tripped it stays so. SQLite's never trips.
#[derive(Clone, Default)]
pub(crate) struct Breaker(CancellationToken);

/// Dropping it rolls it back.
pub(crate) struct Transaction {
    pub(super) inner: DatabaseTransaction,
    breaker: Breaker,
}

impl Breaker {
    pub(super) fn trip(&self) {
        self.0.cancel();
    }

    pub(super) fn is_tripped(&self) -> bool {
        self.0.is_cancelled()
    }

    pub(super) async fn guard<T>(&self, work: impl Future<Output = Result<T, DbErr>>) -> Result<T, DbErr> {
        let given_up = || Err(DbErr::Conn(RuntimeErr::Internal("PostgreSQL is silent or read-only".into())));
        let outcome = self.0.run_until_cancelled(work).await.unwrap_or_else(given_up);
        if let Err(DbErr::Exec(RuntimeErr::SqlxError(error)) | DbErr::Query(RuntimeErr::SqlxError(error))) = &outcome
            && error.as_database_error().and_then(|error| error.code()).as_deref() == Some(READ_ONLY_TRANSACTION)
        {
            self.trip();
        }
        outcome
    }
}

impl Pool {
    pub(super) fn new(connections: DatabaseConnection, breaker: Breaker, route: Route) -> Self {
        Self { current: Arc::new(RwLock::new((connections, breaker))), route }
    }

    /// Statements and transactions that have begun stay on the old connections.
    pub(super) fn replace(&self, connections: DatabaseConnection, breaker: Breaker) {
        *self.current.write() = (connections, breaker);
    }

    pub(super) fn current(&self) -> (DatabaseConnection, Breaker) {
        self.current.read().clone()
    }

    pub(super) fn is_behind_pooler(&self) -> bool {
        self.route == Route::Pooler
    }

    pub(super) async fn begin_write(&self) -> Result<Transaction, DbErr> {
        let transaction = self.begin(Some(SqliteTransactionMode::Immediate)).await?;
        if self.is_behind_pooler() {
            transaction.execute_unprepared(&postgres::transaction_settings("READ COMMITTED")).await?;
        }
        Ok(transaction)
    }

    pub(super) async fn begin_read(&self) -> Result<Transaction, DbErr> {
        const ONE_MOMENT: &str = "REPEATABLE READ READ ONLY";
        let transaction = self.begin(None).await?;
        if self.is_behind_pooler() {
            transaction.execute_unprepared(&postgres::transaction_settings(ONE_MOMENT)).await?;
        } else if self.get_database_backend() == DbBackend::Postgres {
            transaction.execute_unprepared(&format!("SET TRANSACTION ISOLATION LEVEL {ONE_MOMENT}")).await?;
        }
        Ok(transaction)
    }

    async fn begin(&self, sqlite_transaction_mode: Option<SqliteTransactionMode>) -> Result<Transaction, DbErr> {
        let (connections, breaker) = self.current();
        let options = TransactionOptions { sqlite_transaction_mode, ..Default::default() };
        Ok(Transaction { inner: breaker.guard(connections.begin_with_options(options)).await?, breaker })
    }

    /// Behind a pooler, a lone statement needs a transaction too: the driver prepares and runs it in two exchanges,
    /// and only a transaction keeps both on one session of the server.
    async fn begin_lone(&self, sql: &str) -> Result<Lone, DbErr> {
        let is_read = sql.starts_with("SELECT");
        let transaction = if is_read { self.begin(None).await? } else { self.begin_write().await? };
        Ok(Lone { transaction, is_read })
    }

    pub(super) async fn close(&self) -> Result<(), DbErr> {
        let (connections, breaker) = self.current();
        // Closing waits for the server, which may be silent.
        breaker.0.run_until_cancelled(connections.close()).await.unwrap_or(Ok(()))
    }
}

impl Transaction {
    pub async fn commit(self) -> Result<(), DbErr> {
        self.breaker.guard(self.inner.commit()).await
    }
}

/// The transaction around one statement.
struct Lone {
    transaction: Transaction,
    is_read: bool,
}

impl Lone {
    /// Nobody waits for the end of a read: it is rolled back on its connection's way into the pool.
    async fn end<T>(self, outcome: T) -> Result<T, DbErr> {
        if !self.is_read {
            self.transaction.commit().await?;
        }
        Ok(outcome)
    }
}

#[async_trait]
impl ConnectionTrait for Pool {
    fn get_database_backend(&self) -> DbBackend {
        self.current.read().0.get_database_backend()
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        if self.is_behind_pooler() {
            let lone = self.begin_lone(&statement.sql).await?;
            let outcome = lone.transaction.execute_raw(statement).await?;
            return lone.end(outcome).await;
        }
        let (connections, breaker) = self.current();
        breaker.guard(connections.execute_raw(statement)).await
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        if self.is_behind_pooler() {
            let lone = self.begin_lone(sql).await?;
            let outcome = lone.transaction.execute_unprepared(sql).await?;
            return lone.end(outcome).await;
        }
        let (connections, breaker) = self.current();
        breaker.guard(connections.execute_unprepared(sql)).await
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        if self.is_behind_pooler() {
            let lone = self.begin_lone(&statement.sql).await?;
            let outcome = lone.transaction.query_one_raw(statement).await?;
            return lone.end(outcome).await;
        }
        let (connections, breaker) = self.current();
        breaker.guard(connections.query_one_raw(statement)).await
    }

    async fn query_all_raw(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        if self.is_behind_pooler() {
            let lone = self.begin_lone(&statement.sql).await?;
            let outcome = lone.transaction.query_all_raw(statement).await?;
            return lone.end(outcome).await;
        }
        let (connections, breaker) = self.current();
        breaker.guard(connections.query_all_raw(statement)).await
    }
}

#[async_trait]
impl ConnectionTrait for Transaction {
    fn get_database_backend(&self) -> DbBackend {
        self.inner.get_database_backend()
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        self.breaker.guard(self.inner.execute_raw(statement)).await
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        self.breaker.guard(self.inner.execute_unprepared(sql)).await
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        self.breaker.guard(self.inner.query_one_raw(statement)).await
    }

    async fn query_all_raw(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        self.breaker.guard(self.inner.query_all_raw(statement)).await
    }
}
