//! The files of a zip or of a form. Nothing is unpacked to disk, so a path is only a name.

use std::io::{Cursor, Read, Write};

use bytes::Bytes;
use documents::LARGEST_FILE;
use unicode_normalization::UnicodeNormalization;
use zip::{ZipArchive, ZipWriter, result::ZipResult, write::SimpleFileOptions};

use crate::{Error, ErrorKind, Result};

pub(super) const MOST_ENTRIES: usize = 100_000;
/// Of an entry. It leaves room for the longest path inside a skill, with what an export adds to that.
const LONGEST_PATH: usize = 1_024;

/// An ordinary file.
#[derive(Clone)]
pub(super) struct Entry {
    /// Where it comes among all entries.
    pub position: usize,
    pub path: String,
    /// Its path is not UTF-8. A zip does not say which other encoding it uses.
    pub is_garbled: bool,
}

pub(super) enum Archive {
    Zip(ZipArchive<Cursor<Bytes>>),
    Form(Vec<(String, Bytes)>),
}

pub(super) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"PK\x05\x06")
}

impl Archive {
    pub fn unzip(bytes: Bytes) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        if zip.len() > MOST_ENTRIES {
            return Err(too_large(format!("The zip has more than {MOST_ENTRIES} entries.")));
        }
        Ok(Self::Zip(zip))
    }

    pub fn entries(&mut self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        let mut add = |position, path: &str, is_garbled| {
            entries.push(Entry { position, path: plain_path(path), is_garbled });
        };
        match self {
            Self::Form(files) => files.iter().zip(0..).for_each(|((path, _), position)| add(position, path, false)),
            Self::Zip(zip) => {
                for position in 0..zip.len() {
                    let entry = zip.by_index_raw(position).map_err(unreadable)?;
                    if entry.is_file() {
                        add(position, &entry.name().map_err(unreadable)?, str::from_utf8(entry.name_raw()).is_err());
                    }
                }
            }
        }
        let is_litter = |path: &str| path.starts_with("__MACOSX/") || path.rsplit('/').next() == Some(".DS_Store");
        entries.retain(|entry| !entry.path.is_empty() && !is_litter(&entry.path));
        if entries.iter().any(|entry| entry.path.len() > LONGEST_PATH) {
            return Err(too_large(format!("A file has a path of more than {LONGEST_PATH} bytes.")));
        }
        Ok(entries)
    }

    /// It stops one byte past the largest file, since the sizes that a zip declares may be false.
    pub fn read(&mut self, position: usize) -> ZipResult<Bytes> {
        let mut bytes = Vec::new();
        match self {
            Self::Form(files) => return Ok(files[position].1.clone()),
            Self::Zip(zip) => zip.by_index(position)?.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes)?,
        };
        Ok(bytes.into())
    }
}

/// A zip of the files, under their paths.
pub fn pack(files: &[(String, impl AsRef<[u8]>)]) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(path, SimpleFileOptions::default())?;
        zip.write_all(bytes.as_ref())?;
    }
    Ok(zip.finish()?.into_inner())
}

/// A relative path without `..`, so that an export is safe to unpack too. macOS spells `é` as two characters.
pub(super) fn plain_path(path: &str) -> String {
    let path = String::from_iter(path.nfc()).replace(|c: char| c.is_control() || c == ':', "_");
    path.split(['/', '\\']).filter(|name| !name.trim_matches(['.', ' ']).is_empty()).collect::<Vec<_>>().join("/")
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::invalid("file", format!("The zip cannot be read: {cause}."))
}

pub(super) fn too_large(message: String) -> Error {
    Error::new(ErrorKind::TooLarge, message)
}
