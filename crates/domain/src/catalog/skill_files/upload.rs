//! What is sent to an import: one file's bytes, or a form of files with their paths.

use std::convert::Infallible;

use bytes::Bytes;
use futures::stream;
use sha2::{Digest, Sha256};

use super::archive::MOST_ENTRIES;
use crate::{Error, ErrorKind, Result};

/// A help centre's zip is mostly pictures.
pub const LARGEST_UPLOAD: usize = 256 << 20;

pub struct Upload {
    /// With their paths. That of a file which came as the whole body is empty.
    pub(super) files: Vec<(String, Bytes)>,
    /// The form's field `name`.
    pub(super) name: Option<String>,
}

impl Upload {
    pub async fn from_body(content_type: Option<&str>, body: Bytes) -> Result<Self> {
        let Some(boundary) = content_type.and_then(|content_type| multer::parse_boundary(content_type).ok()) else {
            return Ok(Self { files: vec![(String::new(), body)], name: None });
        };
        let unreadable = |cause| Error::invalid("file", format!("The form cannot be read: {cause}."));
        let mut form = multer::Multipart::new(stream::iter([Ok::<_, Infallible>(body)]), boundary);
        let mut upload = Self { files: Vec::new(), name: None };
        while let Some(field) = form.next_field().await.map_err(unreadable)? {
            // Browsers and curl send a quotation mark in a file's name as `%22`, and leave `%` as it is.
            match (field.file_name().map(|path| path.replace("%22", "\"")), field.name()) {
                (Some(path), _) if upload.files.len() < MOST_ENTRIES => {
                    upload.files.push((path, field.bytes().await.map_err(unreadable)?));
                }
                (Some(_), _) => {
                    return Err(Error::new(ErrorKind::TooLarge, format!("There are more than {MOST_ENTRIES} files.")));
                }
                (None, Some("name")) => upload.name = Some(field.text().await.map_err(unreadable)?),
                (None, _) => return Err(Error::invalid("file", "A form's fields are `name` and files with names.")),
            }
            // The whole form is in memory, so nothing else here would let other requests run.
            tokio::task::coop::consume_budget().await;
        }
        Ok(upload)
    }

    pub fn of_texts(files: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { files: files.into_iter().map(|(path, text)| (path, text.into())).collect(), name: None }
    }

    pub(super) fn digest(&self) -> String {
        let mut digest = Sha256::new();
        for (path, bytes) in &self.files {
            digest.update(format!("{path:?}{}:", bytes.len()));
            digest.update(bytes);
        }
        hex::encode(digest.finalize())
    }
}
