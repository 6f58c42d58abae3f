//! Reading the bytes of a task's files.

use a2a::Part;
use bytes::Bytes;
use futures::TryStreamExt;
use sea_orm::{ColumnTrait, DatabaseConnection, EntityTrait, JoinType, QueryFilter, QueryOrder, QuerySelect};
use types::{AgentId, FileId, TaskId};

use crate::{
    Claim, Result,
    store::rows::{file_piece, task_file},
    tasks::{TaskRecord, Tasks, files::TaskFiles},
};

/// Readies a stored task to be shown to its caller. `known` are files that need not be read again.
pub(crate) async fn load(
    app: &Tasks,
    claim: &Claim,
    agent: AgentId,
    record: &mut TaskRecord,
    known: &TaskFiles,
) -> Result<()> {
    if record.parts().any(Part::is_file) {
        let mut read = Vec::new();
        let missing = known.missing(record.parts());
        claim.add(missing.values().sum()).await?;
        for (id, bytes) in missing {
            read.extend(one(app, record.id, id, bytes).await?.map(|file| (id, file)));
        }
        record.files.fill(known, read);
        record.files.serve_at(&app.settings.public_url, agent, record.id);
    }
    Ok(())
}

/// A file of about so many `bytes`.
pub(crate) async fn one(app: &Tasks, task: TaskId, file: FileId, bytes: usize) -> Result<Option<Bytes>> {
    app.loader.read(bytes, |db| joined_pieces(db, task, file, bytes)).await
}

/// One query reads them all, so an erasure cannot leave half of them.
async fn joined_pieces(db: DatabaseConnection, task: TaskId, file: FileId, bytes: usize) -> Result<Option<Bytes>> {
    let its_file = file_piece::Entity::belongs_to(task_file::Entity)
        .from(file_piece::Column::Upload)
        .to(task_file::Column::Upload);
    let pieces = file_piece::Entity::find()
        .join(JoinType::InnerJoin, its_file.into())
        .filter(task_file::Column::TaskId.eq(task))
        .filter(task_file::Column::Id.eq(file))
        .order_by_asc(file_piece::Column::Place);
    let (mut pieces, mut whole) = (pieces.stream(&db).await?, None);
    while let Some(piece) = pieces.try_next().await? {
        whole.get_or_insert_with(|| Vec::with_capacity(bytes)).extend_from_slice(&piece.bytes);
    }
    Ok(whole.map(Bytes::from))
}
