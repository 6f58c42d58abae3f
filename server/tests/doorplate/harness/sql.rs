//! The test's own connection to a server's database. Settings written through it are not seen by the cache until the
//! next change.

use std::time::Duration;

use sea_orm::{
    ConnectionTrait, DatabaseConnection, DbBackend, QueryResult, Statement, TransactionTrait, TryGetableMany, Value,
};

use super::eventually;

pub struct Sql(pub DatabaseConnection);

impl Sql {
    pub async fn run(&self, sql: &str) {
        self.0.execute_unprepared(sql).await.unwrap();
    }

    /// `values` stand in for `$1`, `$2` and so on.
    pub async fn run_with(&self, sql: &str, values: Vec<Value>) {
        self.0.execute_raw(Statement::from_sql_and_values(self.0.get_database_backend(), sql, values)).await.unwrap();
    }

    /// Commits `sql` after `work` has read its rows and before it writes them.
    pub async fn overtake<T>(&self, sql: &str, work: impl Future<Output = T>) -> T {
        const WAITING: &str =
            "SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))";
        let transaction = self.0.begin().await.unwrap();
        transaction.execute_unprepared(sql).await.unwrap();
        let commit = async {
            if self.0.get_database_backend() == DbBackend::Postgres {
                let waiting = || transaction.query_one_raw(Statement::from_string(DbBackend::Postgres, WAITING));
                eventually("a write waits", async || waiting().await.unwrap().is_some()).await;
            } else {
                // SQLite does not show who waits. A pause that is too short only misses the race.
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
            transaction.commit().await.unwrap();
        };
        tokio::join!(work, commit).0
    }

    pub async fn rows(&self, sql: &str, values: Vec<Value>) -> Vec<QueryResult> {
        self.0.query_all_raw(Statement::from_sql_and_values(self.0.get_database_backend(), sql, values)).await.unwrap()
    }

    /// Each row as a value or a tuple.
    pub async fn all<T: TryGetableMany>(&self, sql: &str) -> Vec<T> {
        self.rows(sql, vec![]).await.iter().map(|row| row.try_get_many_by_index().unwrap()).collect()
    }

    pub async fn one<T: TryGetableMany>(&self, sql: &str) -> T {
        let Ok([row]) = <[T; 1]>::try_from(self.all(sql).await) else { panic!("{sql} did not give one row") };
        row
    }

    /// Gives any task a file, and returns the file's id.
    pub async fn add_file(&self, task: &str, content: &str) -> String {
        let (task, id) = (task.parse::<uuid::Uuid>().unwrap(), uuid::Uuid::now_v7());
        let file = "INSERT INTO task_files (upload, task_id, id, created_at) VALUES ($1, $2, $1, 1)";
        self.run_with(file, vec![id.into(), task.into()]).await;
        let piece = "INSERT INTO task_file_pieces (upload, place, bytes) VALUES ($1, 0, $2)";
        self.run_with(piece, vec![id.into(), content.as_bytes().into()]).await;
        id.to_string()
    }

    /// No task is stored until the transaction is dropped.
    pub async fn hold_writes(&self) -> sea_orm::DatabaseTransaction {
        let transaction = sea_orm::TransactionTrait::begin(&self.0).await.unwrap();
        let is_postgres = self.0.get_database_backend() == sea_orm::DbBackend::Postgres;
        let lock = if is_postgres { "LOCK tasks IN SHARE MODE" } else { "UPDATE installation SET id = id" };
        transaction.execute_unprepared(lock).await.unwrap();
        transaction
    }

    pub async fn count(&self, table: &str) -> i64 {
        self.one(&format!("SELECT count(*) FROM {table}")).await
    }

    /// All text and all bytes in the table, for showing that a secret is not among them.
    pub async fn text_of(&self, table: &str) -> String {
        let rows = self.rows(&format!("SELECT * FROM {table}"), vec![]).await;
        let cells = rows.iter().flat_map(|row| (0..row.column_names().len()).map(move |column| (row, column)));
        let texts = cells.filter_map(|(row, column)| {
            let bytes = row.try_get_by_index::<Vec<u8>>(column);
            bytes.map(|bytes| String::from_utf8_lossy(&bytes).into()).or_else(|_| row.try_get_by_index(column)).ok()
        });
        let text = texts.collect::<Vec<String>>().join(" ");
        assert!(!text.is_empty(), "{table} has no text");
        text
    }
}
