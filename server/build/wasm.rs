//! A nested cargo build of `frontend`, bound for the browser.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

use crate::assets::File;

const TARGET: &str = "wasm32-unknown-unknown";

pub fn build(workspace: &Path, out: &Path, release: bool) -> Result<Vec<File>> {
    require_target()?;
    let wasm = compile(workspace, out, release)?;
    watch_sources(workspace, &wasm)?;

    let bound = out.join("bound");
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).out_name("cabinet").web(true)?.typescript(false);
    bindgen.remove_name_section(release).remove_producers_section(true).generate(&bound)?;
    Ok(vec![
        File { name: "cabinet.js".into(), bytes: fs::read(bound.join("cabinet.js"))? },
        File { name: "cabinet.wasm".into(), bytes: fs::read(bound.join("cabinet_bg.wasm"))? },
    ])
}

fn require_target() -> Result<()> {
    let printed = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    ensure!(
        Path::new(String::from_utf8(printed.stdout)?.trim()).is_dir(),
        "the cabinet needs Rust's WebAssembly target. Run `rustup target add {TARGET}`, or pass \
         --no-default-features to build without the cabinet"
    );
    Ok(())
}

fn compile(workspace: &Path, out: &Path, release: bool) -> Result<PathBuf> {
    // The outer build holds the lock on its own folder. OUT_DIR is <target>/<profile>/build/<package>/out.
    let target_dir = out.ancestors().nth(4).context("OUT_DIR is not inside a target folder")?.join("wasm");
    let (profile, folder) = if release { ("wasm-release", "wasm-release") } else { ("dev", "debug") };
    // This flag changes the HTML, so the wasm follows the server in it, even where .cargo/config.toml was not read.
    let flags = if env::var_os("CARGO_CFG_ERASE_COMPONENTS").is_some() { "--cfg\x1ferase_components" } else { "" };

    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--package", "frontend", "--target", TARGET, "--profile", profile, "--target-dir"])
        .arg(&target_dir)
        .current_dir(workspace)
        .env("CARGO_ENCODED_RUSTFLAGS", flags)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the cabinet's wasm did not build");
    Ok(target_dir.join(TARGET).join(folder).join("frontend.wasm"))
}

/// Pages are not part of the wasm, so cargo's own list of its sources spares a rerun when one of them changes.
fn watch_sources(workspace: &Path, wasm: &Path) -> Result<()> {
    let rule = fs::read_to_string(wasm.with_extension("d"))?.replace("\\ ", "\0");
    for source in rule.split_whitespace().skip(1) {
        println!("cargo::rerun-if-changed={}", source.replace('\0', " "));
    }
    for manifest in ["Cargo.toml", "Cargo.lock", "app/Cargo.toml", "frontend/Cargo.toml"] {
        println!("cargo::rerun-if-changed={}", workspace.join(manifest).display());
    }
    Ok(())
}
