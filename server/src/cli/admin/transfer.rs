//! `admin backup` and `admin move-to-postgres`.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use domain::store::db::{Db, transfer};
use secrecy::SecretString;

use crate::cli::store::{Location, StoreArgs};

pub async fn back_up(store: &StoreArgs, file: &Path) -> Result<()> {
    let db = open_existing_sqlite(store, "PostgreSQL is backed up with its own pg_dump").await?;
    ensure!(!file.exists(), "{} already exists; a backup never overwrites a file", file.display());
    let folder = std::path::absolute(file)?.parent().map(PathBuf::from).unwrap_or_default();
    // Private from its first byte, and under its own name only once it is whole.
    let partial =
        tempfile::NamedTempFile::new_in(&folder).with_context(|| format!("cannot write in {}", folder.display()))?;
    transfer::back_up(&db, partial.path()).await.context("the backup failed")?;
    partial.as_file().sync_all()?;
    partial.persist_noclobber(file)?;
    File::open(folder)?.sync_all()?;
    println!("Wrote {}. It does not hold the master key, which a restore needs too.", file.display());
    Ok(())
}

pub async fn move_to_postgres(store: &StoreArgs, to: SecretString) -> Result<()> {
    let target = StoreArgs { database_url: Some(to), ..store.clone() };
    ensure!(matches!(target.location(), Ok(Location::Postgres(_))), "the target must be a postgres://… URL");
    let source = open_existing_sqlite(store, "the installation to move must be on SQLite").await?;
    let _no_server = store.lock().context("stop the server first, or what it takes in meanwhile would stay behind")?;
    let rows = transfer::copy(&source, &target.open_db().await?).await.context("nothing was moved")?;
    println!("Copied {rows} rows. Start the server with that --database-url and the same master key.");
    Ok(())
}

async fn open_existing_sqlite(store: &StoreArgs, otherwise: &'static str) -> Result<Db> {
    ensure!(matches!(store.location()?, Location::Sqlite(_)), otherwise);
    store.open_existing_db().await
}
