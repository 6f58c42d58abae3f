//! Reading the bytes of a task's files.

use a2a::Part;
use bytes::Bytes;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait};
use types::{AgentId, FileId, TaskId};
use uuid::Uuid;

use crate::{
    Claim, Result,
    store::{
        db::Pool,
        rows::{file_piece, task_file},
    },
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

/// None also if an erasure takes a piece meanwhile.
async fn joined_pieces(db: Pool, task: TaskId, file: FileId, bytes: usize) -> Result<Option<Bytes>> {
    use file_piece::Column::{Place, Upload};
    let upload =
        task_file::Entity::find().filter(task_file::Column::TaskId.eq(task)).filter(task_file::Column::Id.eq(file));
    let upload = upload.select_only().column(task_file::Column::Upload).into_query();
    let pieces = file_piece::Entity::find().filter(Upload.in_subquery(upload)).order_by_asc(Place);
    let pieces: Vec<(Uuid, i64)> = pieces.select_only().columns([Upload, Place]).into_tuple().all(&db).await?;
    let mut whole = Vec::with_capacity(bytes);
    for key in &pieces {
        let Some(piece) = file_piece::Entity::find_by_id(*key).one(&db).await? else { return Ok(None) };
        whole.extend_from_slice(&piece.bytes);
    }
    Ok((!pieces.is_empty()).then(|| whole.into()))
}
