//! The files that go with a call, and those that come back.

use std::{
    fmt,
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use a2a::{Content, Part, wire::limits::MAX_FILE_BYTES};
use a2a_client::call::{Answer, Client};
use anyhow::{Context, Result, ensure};
use serde::Serialize;

use crate::http::safe_file_name;

/// Each file's media type is taken from its extension.
pub(super) fn read(paths: &[PathBuf]) -> Result<Vec<Part>> {
    let mut room = MAX_FILE_BYTES;
    let read_one = |path: &PathBuf| {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(room as u64 + 1).read_to_end(&mut bytes));
        ensure!(
            read.with_context(|| path.display().to_string())? <= room,
            "the files are over {} MiB together",
            MAX_FILE_BYTES >> 20
        );
        room -= bytes.len();
        Ok(Part {
            filename: path.file_name().map(|name| name.to_string_lossy().into_owned()),
            media_type: Some(mime_guess::from_path(path).first_or_octet_stream().to_string()),
            ..Part::new(Content::Raw(bytes.into()))
        })
    };
    paths.iter().map(read_one).collect()
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Saved {
    Path(PathBuf),
    /// An address on another origin than the agent's, which is not fetched.
    Url(String),
}

impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => write!(f, "Saved {}", path.display()),
            Self::Url(url) => write!(f, "A file is at {url}"),
        }
    }
}

pub(super) async fn save(client: &Client, answer: &Answer, directory: &Path) -> Result<Vec<Saved>> {
    let mut saved = Vec::new();
    for part in answer.files() {
        let bytes = match &part.content {
            Content::Raw(bytes) => bytes.clone(),
            Content::Url(address) if let Some(url) = client.own_address(address) => {
                client.download(&url).await.context("a file of the answer could not be fetched")?
            }
            Content::Url(address) => {
                saved.push(Saved::Url(address.clone()));
                continue;
            }
            Content::Text(_) | Content::Data(_) => continue,
        };
        let name = safe_file_name(part.filename.as_deref().unwrap_or_default());
        let path = write_new(directory, &name, &bytes).with_context(|| directory.join(name).display().to_string())?;
        saved.push(Saved::Path(path));
    }
    Ok(saved)
}

/// Under `name`, or else with the first free number before it.
fn write_new(directory: &Path, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    fs::create_dir_all(directory)?;
    let (mut path, mut number) = (directory.join(name), 1);
    loop {
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            file => return file?.write_all(bytes).map(|()| path),
        }
        path = directory.join(format!("{number}-{name}"));
    }
}
