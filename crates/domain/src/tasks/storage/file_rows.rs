//! Reading the bytes of a task's files.

use a2a::Part;
use bytes::Bytes;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use types::{AgentId, FileId, TaskId};

use crate::{
    Result,
    store::rows::task_file::{self, Column},
    tasks::{TaskRecord, Tasks, files::TaskFiles},
};

/// Readies a stored task to be shown to its caller. `known` are files that need not be read again.
pub(crate) async fn load(app: &Tasks, agent: AgentId, record: &mut TaskRecord, known: &TaskFiles) -> Result<()> {
    if record.parts().any(Part::is_file) {
        let read = read(app, record.id, &known.missing(record.parts())).await?;
        record.files.fill(known, read);
        record.files.serve_at(&app.settings.public_url, agent, record.id);
    }
    Ok(())
}

pub(crate) async fn read(app: &Tasks, task: TaskId, files: &[FileId]) -> Result<Vec<(FileId, Bytes)>> {
    let mut found = Vec::new();
    for ids in files.chunks(1_000) {
        let rows =
            task_file::Entity::find().filter(Column::TaskId.eq(task)).filter(Column::Id.is_in(ids.iter().copied()));
        found.extend(rows.all(&app.db.read).await?.into_iter().map(|row| (row.id, row.bytes.into())));
    }
    Ok(found)
}
