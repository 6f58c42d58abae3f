//! One file of a task.

use bytes::Bytes;
use types::FileId;

use super::{ConversationKey, TaskError, TaskRecord, Tasks, files, read, storage::file_rows};
use crate::{Error, Result, publishing::access::Partner};

/// A file with the name that its part gives it.
pub struct Download {
    pub name: String,
    pub bytes: Bytes,
}

/// A file of one of the partner's own tasks.
pub async fn download(app: &Tasks, partner: &Partner, task: &str, file: &str) -> Result<Download, TaskError> {
    read::admit(app, partner)?;
    let record = read::current(app, read::stored(app, &ConversationKey::of(partner), task).await?);
    Ok(download_from(app, &record, file.parse().map_err(|_| TaskError::NotFound)?).await?)
}

pub(crate) async fn download_from(app: &Tasks, record: &TaskRecord, id: FileId) -> Result<Download> {
    let bytes = match record.files.bytes_of(id) {
        Some(bytes) => bytes.clone(),
        None => file_rows::read(app, record.id, &[id]).await?.pop().ok_or_else(|| Error::not_found("file"))?.1,
    };
    let name = files::views(record.parts()).into_iter().find(|file| file.id == Some(id)).and_then(|file| file.name);
    Ok(Download { name: name.unwrap_or_else(|| id.to_string()), bytes })
}
