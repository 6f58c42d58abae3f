//! One file of a task.

use a2a::wire::limits::MAX_FILE_BYTES;
use bytes::Bytes;
use types::FileId;

use super::{ConversationKey, TaskError, TaskRecord, Tasks, files, read, storage::file_rows};
use crate::{
    Claim, Error, Result,
    publishing::access::{Caller, Partner},
};

/// A file with the name that its part gives it.
pub struct Download {
    pub name: String,
    pub bytes: Bytes,
}

/// A file of one of the partner's own tasks.
pub async fn download(
    app: &Tasks,
    partner: &Partner,
    claim: &Claim,
    task: &str,
    file: &str,
) -> Result<Download, TaskError> {
    let caller = Caller::from(partner);
    read::admit(app, &caller)?;
    let record = read::current(app, read::stored(app, claim, &ConversationKey::of(&caller), task).await?);
    Ok(download_from(app, claim, &record, file.parse().map_err(|_| TaskError::NotFound)?).await?)
}

pub(crate) async fn download_from(app: &Tasks, claim: &Claim, record: &TaskRecord, id: FileId) -> Result<Download> {
    let shown = files::views(record.parts()).into_iter().find(|file| file.id == Some(id));
    // No part names a file that has been replaced, but a caller may still have its address.
    let (name, size) = shown.map_or((None, None), |file| (file.name, file.bytes));
    let size = size.unwrap_or(record.files.total_bytes.min(MAX_FILE_BYTES));
    claim.add(size).await?;
    let bytes = match record.files.bytes_of(id) {
        Some(bytes) => bytes.clone(),
        None => file_rows::one(app, record.id, id, size).await?.ok_or_else(|| Error::not_found("file"))?,
    };
    Ok(Download { name: name.unwrap_or_else(|| id.to_string()), bytes: claim.kept_by(bytes) })
}
