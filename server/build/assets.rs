//! Names each asset by its content, compresses it, and lists it for `include!`.

use std::{
    fmt::Write as _,
    fs,
    hash::{DefaultHasher, Hasher},
    io::Write,
    path::Path,
};

use anyhow::{Context, Result, bail};
use flate2::{Compression, write::GzEncoder};

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// The files of `public/`, and those of `style/` as one sheet, in order of name. `base.css` orders the layers.
pub fn styles_and_pictures(workspace: &Path) -> Result<Vec<File>> {
    let sheet = read_folder(&workspace.join("style"))?.into_iter().flat_map(|file| file.bytes).collect();
    let mut files = read_folder(&workspace.join("public"))?;
    files.push(File { name: "cabinet.css".into(), bytes: sheet });
    Ok(files)
}

fn read_folder(folder: &Path) -> Result<Vec<File>> {
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') {
            files.push(File { name, bytes: fs::read(entry.path())? });
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

pub fn write_table(files: &[File], out: &Path, release: bool) -> Result<()> {
    let mut table = String::from("&[\n");
    for File { name, bytes } in files {
        let (stem, extension) = name.rsplit_once('.').with_context(|| format!("{name} has no extension"))?;
        let hashed_name = format!("{stem}.{}.{extension}", hash(bytes));
        let content_type = match extension {
            "css" => "text/css; charset=utf-8",
            "js" => "text/javascript; charset=utf-8",
            "svg" => "image/svg+xml",
            "wasm" => "application/wasm",
            _ => bail!("no content type is known for {name}"),
        };
        write!(table, "Asset {{ name: {name:?}, hashed_name: {hashed_name:?}, content_type: {content_type:?}")?;
        for (encoding, body) in
            [("plain", bytes), ("gzip", &gzip(bytes, release)?), ("brotli", &brotli(bytes, release)?)]
        {
            let path = out.join(format!("{name}.{encoding}"));
            fs::write(&path, body)?;
            write!(table, ", {encoding}: include_bytes!({path:?})")?;
        }
        table.push_str(" },\n");
    }
    Ok(fs::write(out.join("assets.rs"), table + "]")?)
}

/// Tells one version of a file from the next. Nobody hostile chooses the files, so the hash need not be cryptographic.
pub fn hash(bytes: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(bytes);
    format!("{:016x}", hasher.finish())
}

fn gzip(bytes: &[u8], release: bool) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), if release { Compression::best() } else { Compression::fast() });
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

fn brotli(mut bytes: &[u8], release: bool) -> Result<Vec<u8>> {
    let params = brotli::enc::BrotliEncoderParams { quality: if release { 11 } else { 1 }, ..Default::default() };
    let mut compressed = Vec::new();
    brotli::BrotliCompress(&mut bytes, &mut compressed, &params)?;
    Ok(compressed)
}
