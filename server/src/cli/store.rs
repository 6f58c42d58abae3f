//! Where an installation keeps its database and its master key.

use std::{
    fs::{self, DirBuilder, File, OpenOptions, TryLockError},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail};
use domain::{
    ErrorKind,
    store::{
        db::Db,
        secrets::{MasterKey, Vault},
    },
};
use secrecy::{ExposeSecret, SecretString};

#[derive(clap::Args, Clone)]
pub struct StoreArgs {
    /// The folder for the SQLite database and the master key
    #[arg(long, global = true, env = "DOORPLATE_DATA_DIR", value_name = "DIR", default_value = "data")]
    pub data_dir: PathBuf,

    /// postgres://… or sqlite://FILE, in place of the database in the data folder
    #[arg(long, global = true, env = "DOORPLATE_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub database_url: Option<SecretString>,

    /// 64 hexadecimal digits, in place of master.key in the data folder; replicas must share it
    #[arg(long, global = true, env = "DOORPLATE_MASTER_KEY", value_name = "KEY", hide_env_values = true)]
    pub master_key: Option<SecretString>,
}

pub enum Location<'a> {
    Sqlite(PathBuf),
    Postgres(&'a str),
}

impl StoreArgs {
    pub fn location(&self) -> Result<Location<'_>> {
        let url = self.database_url.as_ref().map_or("", |url| url.expose_secret().trim());
        Ok(match url.split_once(':') {
            _ if url.is_empty() => Location::Sqlite(self.data_dir.join("doorplate.db")),
            Some(("postgres" | "postgresql", _)) => Location::Postgres(url),
            Some(("sqlite", file)) if !file.contains(['?', ':']) => {
                Location::Sqlite(file.strip_prefix("//").unwrap_or(file).into())
            }
            _ => bail!("--database-url must be postgres://… or sqlite://FILE, the latter without options"),
        })
    }

    /// For a command that has nothing to do in an empty database, which a forgotten flag would make it create.
    pub async fn open_existing_db(&self) -> Result<Db> {
        match self.location()? {
            Location::Sqlite(file) if !file.exists() => {
                bail!("there is no database at {}; check --data-dir", file.display())
            }
            _ => self.open_db().await,
        }
    }

    pub async fn open_db(&self) -> Result<Db> {
        match self.location()? {
            // The driver's complaint about a bad URL would repeat the password in it.
            Location::Postgres(url) if url::Url::parse(url).is_err() => bail!("--database-url is not a valid URL"),
            Location::Postgres(url) => domain::open_postgres(url).await.context("cannot open the PostgreSQL database"),
            Location::Sqlite(file) => {
                // SQLite gives its journal files the permissions of this one.
                if !file.exists() {
                    open_private(&file)?;
                }
                domain::open_sqlite(&file).await.with_context(|| format!("cannot open the database {}", file.display()))
            }
        }
    }

    /// Makes a master key only for a database that has never had one.
    pub async fn open_vault(&self, db: &Db) -> Result<Vault> {
        let file = self.data_dir.join("master.key");
        let (key, source) = match &self.master_key {
            Some(key) => (key.clone(), "--master-key".to_owned()),
            None => (read_or_create_key(&file, db).await?, file.display().to_string()),
        };
        let key: MasterKey = key.expose_secret().parse().map_err(|cause| anyhow!("{source}: {cause}"))?;
        Vault::open(db, &key).await.map_err(|error| match error.kind {
            ErrorKind::Forbidden => anyhow!(error).context(source),
            _ => anyhow!(error),
        })
    }

    /// Keeps a second server off a SQLite database for as long as the returned file is open.
    pub fn lock(&self) -> Result<Option<File>> {
        let Location::Sqlite(database) = self.location()? else { return Ok(None) };
        let database = fs::canonicalize(&database).unwrap_or(database);
        let lock = open_private(&database.with_added_extension("lock"))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => bail!(
                "another server is already running on {}; replicas need PostgreSQL (--database-url)",
                database.display()
            ),
            Err(TryLockError::Error(cause)) => Err(cause).context("cannot lock the database"),
        }
    }
}

async fn read_or_create_key(file: &Path, db: &Db) -> Result<SecretString> {
    // Asked before the file is read: a replica that starts beside this one writes the file first, and then the database.
    let is_in_use = Vault::is_in_use(db).await?;
    match fs::read_to_string(file) {
        Ok(key) if !key.is_empty() => return Ok(key.into()),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            return Err(cause).with_context(|| format!("cannot read {}", file.display()));
        }
        _ => {}
    }
    if is_in_use {
        bail!("the database has a master key, but {} is missing; restore it or pass --master-key", file.display());
    }
    // Replicas that share a folder may start together: the first to lock the file writes it.
    let mut created = open_private(file)?;
    created.lock()?;
    if created.metadata()?.len() == 0 {
        // One write, so that nobody reads half a key.
        created.write_all(format!("{}\n", MasterKey::generate().reveal()).as_bytes())?;
        created.sync_all()?;
    }
    Ok(fs::read_to_string(file)?.into())
}

pub(super) fn create_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Opens `file`, creating it and its folder for this user alone.
pub(super) fn open_private(file: &Path) -> Result<File> {
    let open = || {
        create_private_folder(file.parent().unwrap_or(Path::new(".")))?;
        OpenOptions::new().append(true).create(true).mode(0o600).open(file)
    };
    open().with_context(|| format!("cannot create {}", file.display()))
}
