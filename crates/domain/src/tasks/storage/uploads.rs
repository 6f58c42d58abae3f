//! Storing and deleting files a mebibyte at a time, since every other message waits for the same writer.
//!
//! A file's pieces are stored first, and belong to no task. The task's own write then attaches them, if it wins.

use std::time::Duration;

use bytes::Bytes;
use sea_orm::{
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QuerySelect, QueryTrait, UpdateMany,
    sea_query::{Expr, ExprTrait},
};
use types::{FileId, TaskId, Timestamp};
use uuid::Uuid;

use crate::{
    Error, Result,
    store::{
        Store,
        db::{Session, Transaction},
        rows::{file_piece, task_file, task_file::Column},
    },
};

const PIECE_BYTES: usize = 1 << 20;
const PIECES_PER_STEP: usize = 200;
const PIECES_PER_CHECKPOINT: i64 = 4;
/// As its `created_at`, this marks a file whose pieces are being deleted. After a crash the next sweep goes on with it.
const DISCARDED: Timestamp = Timestamp(0);
/// An upload that has no task by then was left by a crash.
pub(crate) const ABANDONED_AFTER: Duration = Duration::from_secs(600);

#[derive(Clone, Copy)]
pub(crate) struct Upload {
    upload: Uuid,
    file: FileId,
}

/// Stores `files`, and has `write` attach them. Those that it does not attach are deleted again.
pub(super) async fn storing<T, Writing: Future<Output = Result<T>>>(
    app: &Store,
    files: &[(FileId, Bytes)],
    write: impl FnOnce(Vec<Upload>) -> Writing,
) -> Result<T> {
    app.disk.require_room(files.iter().map(|(_, bytes)| bytes.len()).sum())?;
    let uploads = Vec::from_iter(files.iter().map(|(file, _)| Upload { upload: Uuid::now_v7(), file: *file }));
    let these = Column::Upload.is_in(uploads.iter().map(|upload| upload.upload));
    let written = match store(app, &uploads, files).await {
        // A write that is reported as failed may yet go through, and then needs its files.
        Ok(()) => Ok(write(uploads).await?),
        Err(error) => Err(error),
    };
    if let Err(error) = discard(app, these).await {
        tracing::warn!(%error, "unused files are left for the next sweep");
    }
    written
}

async fn store(app: &Store, uploads: &[Upload], files: &[(FileId, Bytes)]) -> Result<()> {
    let pieces = uploads.iter().zip(files).flat_map(|(upload, (_, bytes))| {
        // An empty file has one piece too.
        let pieces = bytes.chunks(PIECE_BYTES).chain(bytes.is_empty().then_some(&[][..]));
        (0..).zip(pieces).map(move |(place, piece)| (upload, place, piece))
    });
    let pieces = Vec::from_iter(pieces);
    for step in steps(&pieces, |(.., piece)| piece.len()) {
        let db = app.db.begin_write().await?;
        for &(&Upload { upload, file }, place, piece) in step {
            if place == 0 {
                let row = task_file::Model { upload, task_id: None, id: file, created_at: Timestamp::now() };
                task_file::Entity::insert(row.into_active_model()).exec_without_returning(&db).await?;
            }
            let row = file_piece::Model { upload, place, bytes: piece.into() };
            file_piece::Entity::insert(row.into_active_model()).exec_without_returning(&db).await?;
        }
        db.commit().await?;
        if step.last().is_some_and(|(_, place, _)| place % PIECES_PER_CHECKPOINT == PIECES_PER_CHECKPOINT - 1) {
            app.db.checkpoint().await;
        }
    }
    Ok(())
}

/// Runs of pieces that make about one whole piece.
fn steps<T>(mut pieces: &[T], bytes: fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
    std::iter::from_fn(move || {
        let mut room = PIECE_BYTES;
        let fits = |piece: &&T| room.checked_sub(bytes(piece)).map(|left| room = left).is_some();
        let count = pieces.iter().take(PIECES_PER_STEP).take_while(fits).count();
        pieces.split_off(..count.max(1))
    })
}

/// A file that the task has already stays as it is.
pub(super) async fn attach(db: Session<'_>, task: TaskId, uploads: &[Upload]) -> Result<()> {
    for Upload { upload, file } in uploads {
        let twin = task_file::Entity::find().filter(Column::TaskId.eq(task)).filter(Column::Id.eq(*file));
        let attach = task_file::Entity::update_many().col_expr(Column::TaskId, Expr::value(task));
        let attach = attach.filter(Column::Upload.eq(*upload)).filter(Column::CreatedAt.ne(DISCARDED));
        let attach = attach.filter(Expr::not_exists(twin.clone().into_query()));
        // A sweep took it for abandoned, so the write must be made again.
        if db.run(db.sql(attach.as_query())).await? == 0
            && db.rows(db.sql(twin.as_query()), |_| Ok(())).await?.is_empty()
        {
            return Err(Error::unavailable());
        }
    }
    Ok(())
}

/// Takes their files from tasks that are about to be deleted, and says whether that leaves any to [`delete_discarded`].
pub(crate) async fn detach(db: &Transaction, tasks: Expr) -> Result<bool> {
    Ok(mark_discarded().col_expr(Column::TaskId, Expr::null()).filter(tasks).exec(db).await?.rows_affected > 0)
}

fn mark_discarded() -> UpdateMany<task_file::Entity> {
    task_file::Entity::update_many().col_expr(Column::CreatedAt, Expr::value(DISCARDED))
}

/// Deletes those of the `wanted` files that belong to no task.
async fn discard(app: &Store, wanted: Expr) -> Result<()> {
    let unused = Column::TaskId.is_null().and(wanted);
    if task_file::Entity::find().filter(unused.clone()).one(&app.db.read).await?.is_some() {
        mark_discarded().filter(unused).exec(&app.db.write).await?;
        delete_discarded(app).await?;
    }
    Ok(())
}

pub(crate) async fn delete_discarded(app: &Store) -> Result<()> {
    use file_piece::Column::{Place, Upload};
    let unused = Column::TaskId.is_null().and(Column::CreatedAt.eq(DISCARDED));
    let files = task_file::Entity::find().filter(unused.clone()).select_only().column(Column::Upload).into_query();
    let pieces = file_piece::Entity::find().filter(Upload.in_subquery(files)).select_only().columns([Upload, Place]);
    let pieces = pieces.expr(Expr::cust("CAST(octet_length(bytes) AS bigint)")).into_tuple::<(Uuid, i64, i64)>();
    let pieces = pieces.all(&app.db.read).await?;
    for step in steps(&pieces, |(.., bytes)| *bytes as usize) {
        let these =
            Expr::tuple([Expr::col(Upload), Expr::col(Place)]).in_tuples(step.iter().map(|piece| (piece.0, piece.1)));
        let these = Upload.is_in(step.iter().map(|piece| piece.0)).and(these);
        file_piece::Entity::delete_many().filter(these).exec(&app.db.write).await?;
        app.db.checkpoint().await;
    }
    task_file::Entity::delete_many().filter(unused).exec(&app.db.write).await?;
    Ok(())
}

pub(crate) async fn discard_abandoned(app: Store) -> Result<()> {
    discard(&app, Column::CreatedAt.lt(Timestamp::now() - ABANDONED_AFTER)).await
}
