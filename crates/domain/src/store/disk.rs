//! Room on SQLite's disk. Messages stop before it is full, so that revoking and erasing still work.

use std::{
    fs::{self, OpenOptions},
    io,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::atomic::{AtomicI64, Ordering::Relaxed},
};

use rustix::fs::{FallocateFlags, fallocate, statvfs};
use sea_orm::{ConnectionTrait, DbBackend, Statement};

use super::{Store, db::Db, in_flight::SMALL_BYTES};
use crate::{Error, ErrorKind, Result, base::off_the_runtime};

const MIB: i64 = 1 << 20;
/// Its blocks are given up when a member needs them. Any earlier, whatever fills the disk would take them too.
const RESERVE_FILE: &str = "disk.reserve";

pub(crate) struct Disk {
    /// None on PostgreSQL, whose disk is not ours to see.
    database: Option<PathBuf>,
    /// What may still be stored, and how much of that only by small writes.
    room: AtomicI64,
    margin: AtomicI64,
}

struct Space {
    total: i64,
    free: i64,
    /// The database grows by this much at the next checkpoint, at most.
    journal: i64,
}

impl Disk {
    pub(super) fn new(db: &Db) -> Self {
        Self { database: db.sqlite_file(), room: AtomicI64::new(i64::MAX), margin: AtomicI64::new(0) }
    }

    /// For before a member's write.
    pub fn free_reserve_if_full(&self) {
        if let Some(database) = &self.database
            && self.room.load(Relaxed) <= self.margin.load(Relaxed)
            && Space::beside(database).is_ok_and(|space| space.free < reserve_bytes(self.margin.load(Relaxed)))
        {
            // It may be gone already.
            drop(fs::remove_file(database.with_file_name(RESERVE_FILE)));
        }
    }

    /// Refuses `bytes` that would eat into what is kept free. Large writes stop first, which leaves room for a great many
    /// small ones.
    pub fn require_room(&self, bytes: usize) -> Result<()> {
        let is_large = bytes > SMALL_BYTES;
        // Once in the journal, and once in the database. The next look at the disk replaces this guess.
        let needed = if is_large { 2 * bytes.cast_signed() as i64 } else { 0 };
        let least = if is_large { self.margin.load(Relaxed) } else { 0 };
        let left = |room: i64| Some(room - needed).filter(|left| *left > least);
        let refusal = if is_large { "too full for a request this large" } else { "full" };
        let taken =
            if is_large { self.room.fetch_update(Relaxed, Relaxed, left).ok() } else { left(self.room.load(Relaxed)) };
        taken.map(drop).ok_or_else(|| {
            Error::new(ErrorKind::Unavailable, format!("The server's disk is {refusal}. Try again later."))
        })
    }
}

impl Store {
    pub fn require_disk_room_if_large(&self, bytes: usize) -> Result<()> {
        if bytes > SMALL_BYTES { self.disk.require_room(bytes) } else { Ok(()) }
    }
}

pub(crate) async fn measure(app: Store) -> Result<()> {
    let Some(database) = app.disk.database.clone() else { return Ok(()) };
    let chosen = app.settings.keep_free_bytes;
    let (space, margin) = off_the_runtime(move || {
        let space = Space::beside(&database).map_err(Error::internal)?;
        let margin = chosen.unwrap_or((space.total / 10).clamp(16 * MIB, 256 * MIB));
        space.make_reserve(&database.with_file_name(RESERVE_FILE), margin).map_err(Error::internal)?;
        Ok((space, margin))
    })
    .await?;
    let mut room = space.free - space.journal - margin;
    // Erased pages are used again, though the file does not shrink. The journal still needs the disk itself.
    if room <= margin {
        room = (room + erased_bytes(&app.db).await?).min(2 * space.free - margin);
    }
    app.disk.margin.store(margin, Relaxed);
    let before = app.disk.room.swap(room, Relaxed);
    metrics::gauge!("doorplate_disk_room_bytes").set(room as f64);
    if room <= 0 && before > 0 {
        tracing::error!(free_mib = space.free / MIB, "the disk is full, so messages are refused");
    }
    Ok(())
}

fn reserve_bytes(margin: i64) -> i64 {
    (margin / 2).min(64 * MIB)
}

async fn erased_bytes(db: &Db) -> Result<i64> {
    const QUERY: &str = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size";
    let row = db.door.query_one_raw(Statement::from_string(DbBackend::Sqlite, QUERY)).await?;
    Ok(row.map(|row| row.try_get_by_index(0)).transpose()?.unwrap_or(0))
}

impl Space {
    fn beside(database: &Path) -> io::Result<Self> {
        let disk = statvfs(database)?;
        let bytes = |blocks: u64| i64::try_from(blocks.saturating_mul(disk.f_frsize)).unwrap_or(i64::MAX / 4);
        let journal = fs::metadata(format!("{}-wal", database.display())).map_or(0, |file| file.len().cast_signed());
        Ok(Self { total: bytes(disk.f_blocks), free: bytes(disk.f_bavail), journal })
    }

    fn make_reserve(&self, reserve: &Path, margin: i64) -> io::Result<()> {
        let size = reserve_bytes(margin);
        if self.free > 2 * margin + size && !reserve.exists() {
            let file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(reserve)?;
            // Some file systems cannot set blocks aside. The margin still holds against our own writes.
            if let Err(cause) = fallocate(file, FallocateFlags::empty(), 0, size.unsigned_abs()) {
                tracing::info!(%cause, "no disk space is set aside for revoking and erasing");
            }
        }
        Ok(())
    }
}
