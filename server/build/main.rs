//! Prepares what the binary embeds: Swagger UI, the cabinet's wasm, and the table of the cabinet's assets.

mod assets;
mod swagger_ui;
mod wasm;

use std::{env, path::PathBuf};

use anyhow::{Context, Result};

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    swagger_ui::unpack(&out)?;
    if !cfg!(feature = "cabinet") {
        return Ok(());
    }
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let workspace = package.parent().context("the server's folder has no parent")?;
    let release = env::var("PROFILE")? == "release";

    let mut files = assets::styles_and_pictures(workspace)?;
    // cargo-leptos builds the wasm itself. Clippy makes no binary, and cargo keeps its output apart from a build's.
    println!("cargo::rerun-if-env-changed=LEPTOS_OUTPUT_NAME");
    if env::var_os("LEPTOS_OUTPUT_NAME").is_none() && !cfg!(clippy) {
        files.extend(wasm::build(workspace, &out, release)?);
    }
    assets::write_table(&files, &out, release)
}
