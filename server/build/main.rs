//! Builds the cabinet's wasm, and writes the table of assets that the binary embeds.

mod assets;
mod wasm;

use std::{env, path::PathBuf};

use anyhow::{Context, Result};

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build");
    if !cfg!(feature = "cabinet") {
        return Ok(());
    }
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let workspace = package.parent().context("the server's folder has no parent")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let release = env::var("PROFILE")? == "release";

    let mut files = assets::styles_and_pictures(workspace)?;
    // cargo-leptos builds the wasm itself. Clippy makes no binary, and cargo keeps its output apart from a build's.
    println!("cargo::rerun-if-env-changed=LEPTOS_OUTPUT_NAME");
    if env::var_os("LEPTOS_OUTPUT_NAME").is_none() && !cfg!(clippy) {
        files.extend(wasm::build(workspace, &out, release)?);
    }
    assets::write_table(&files, &out, release)
}
