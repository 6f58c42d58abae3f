//! The files of one fixture, and its dump restored into a store.

use std::{
    fs,
    path::{Path, PathBuf},
};

use sea_orm::{ConnectionTrait, Database, DatabaseConnection};
use serde_json::Value;

use crate::harness::Store;

pub struct Fixture {
    dump: String,
    /// Secrets, ids and addresses.
    pub facts: Value,
    /// Requests with their replies, in the order in which they were made.
    pub exchanges: Vec<Value>,
}

/// A folder for each released data format.
pub fn formats() -> Vec<PathBuf> {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")).unwrap();
    let formats = Vec::from_iter(folders.map(|entry| entry.unwrap().path()));
    assert!(!formats.is_empty(), "there is no fixture");
    formats
}

pub async fn connect(store: &Store) -> DatabaseConnection {
    let sqlite = || format!("sqlite://{}/doorplate.db?mode=rwc", store.folder().display());
    Database::connect(store.postgres_url().unwrap_or_else(sqlite)).await.unwrap()
}

impl Fixture {
    /// The one for the database that `store` is on.
    pub fn read(format: &Path, store: &Store) -> Self {
        let folder = format.join(if store.postgres_url().is_some() { "postgres" } else { "sqlite" });
        let file = |name| fs::read_to_string(folder.join(name)).unwrap();
        Self {
            dump: file("dump.sql"),
            facts: serde_json::from_str(&file("facts.json")).unwrap(),
            exchanges: file("replies.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect(),
        }
    }

    pub fn fact(&self, pointer: &str) -> &str {
        self.facts.pointer(pointer).and_then(Value::as_str).unwrap_or_else(|| panic!("facts.json lacks {pointer}"))
    }

    /// What the released server was started with, the master key included.
    pub fn flags(&self) -> Vec<&str> {
        self.facts["flags"].as_array().unwrap().iter().map(|flag| flag.as_str().unwrap()).collect()
    }

    pub async fn restore(&self, store: &Store) -> DatabaseConnection {
        let db = connect(store).await;
        db.execute_unprepared(&self.dump).await.unwrap();
        // A dump of PostgreSQL empties its session's search path.
        db.close().await.unwrap();
        connect(store).await
    }
}
