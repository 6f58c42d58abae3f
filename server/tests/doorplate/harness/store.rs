//! One test's data folder and database.

use std::path::Path;

use sea_orm::{ConnectOptions, ConnectionTrait, Database};
use tempfile::TempDir;
use url::Url;

use super::sql::Sql;

pub struct Store {
    folder: TempDir,
    postgres: Option<Postgres>,
}

struct Postgres {
    server: Url,
    database: String,
}

impl Store {
    pub async fn fresh() -> Self {
        let server = std::env::var("DOORPLATE_TEST_POSTGRES").ok().filter(|url| !url.is_empty());
        let postgres = server.map(|server| Postgres {
            server: server.parse().expect("DOORPLATE_TEST_POSTGRES is a URL"),
            database: format!("doorplate_test_{}", uuid::Uuid::now_v7().simple()),
        });
        if let Some(postgres) = &postgres {
            postgres.run(format!("CREATE DATABASE {}", postgres.database)).await;
        }
        Self { folder: TempDir::new().unwrap(), postgres }
    }

    /// SQLite, whichever database the suite runs on.
    pub fn sqlite() -> Self {
        Self { folder: TempDir::new().unwrap(), postgres: None }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn flags(&self) -> Vec<String> {
        let mut flags = vec![format!("--data-dir={}", self.folder().display())];
        flags.extend(self.postgres_url().map(|url| format!("--database-url={url}")));
        flags
    }

    pub fn postgres_url(&self) -> Option<String> {
        let Postgres { server, database } = self.postgres.as_ref()?;
        let mut url = server.clone();
        url.set_path(database);
        Some(url.into())
    }

    /// It connects at its first use.
    pub async fn connect(&self) -> Sql {
        let sqlite = || format!("sqlite:{}", self.folder().join("doorplate.db").display());
        let mut options = ConnectOptions::new(self.postgres_url().unwrap_or_else(sqlite));
        options.connect_lazy(true).max_connections(1).sqlx_logging(false);
        Sql(Database::connect(options).await.unwrap())
    }

    /// Cuts this one database off, or lets it be connected to again.
    pub async fn let_postgres_be_reached(&self, reachable: bool) {
        let postgres @ Postgres { database, .. } = self.postgres.as_ref().unwrap();
        postgres.run(format!("ALTER DATABASE {database} ALLOW_CONNECTIONS {reachable}")).await;
        let sessions = format!("pg_stat_activity WHERE datname = '{database}' AND NOT {reachable}");
        postgres.run(format!("SELECT pg_terminate_backend(pid, 5000) FROM {sessions}")).await;
    }
}

impl Postgres {
    async fn run(&self, statement: String) {
        let connection = Database::connect(self.server.as_str()).await.expect("PostgreSQL is running");
        connection.execute_unprepared(&statement).await.unwrap();
        connection.close().await.unwrap();
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // The test's own runtime cannot be waited on from within.
        let remove = || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(self.run(format!("DROP DATABASE {} WITH (FORCE)", self.database)));
        };
        std::thread::scope(|scope| drop(scope.spawn(remove).join()));
    }
}
