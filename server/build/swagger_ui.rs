//! Takes Swagger UI's script and style sheet out of its release archive. The rest, mostly source maps, is not served.

use std::{
    fs,
    io::{self, Cursor},
    path::Path,
};

use anyhow::{Context, Result};
use utoipa_swagger_ui_vendored::SWAGGER_UI_VENDORED;
use zip::ZipArchive;

use crate::assets;

pub fn unpack(out: &Path) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(SWAGGER_UI_VENDORED))?;
    let root = archive.root_dir(zip::read::root_dir_common_filter)?.context("the archive has no single folder")?;
    let mut both = String::new();
    for name in ["swagger-ui-bundle.js", "swagger-ui.css"] {
        let text = io::read_to_string(archive.by_path(root.join("dist").join(name))?)?;
        fs::write(out.join(name), &text)?;
        both += &text;
    }
    println!("cargo::rustc-env=SWAGGER_UI_HASH={}", assets::hash(both.as_bytes()));
    Ok(())
}
