//! `doorplate export` and `doorplate apply`: a team's settings in a folder, through the management API.

mod folder;
mod remote;
mod report;

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use bytes::Bytes;
use clap::Args;
use domain::catalog::skill_files;
use types::settings_files::ApplyOptions;

use self::remote::Remote;
use super::terminal::{self, counted};

#[derive(Args)]
pub struct ExportArgs {
    /// The folder to write, which is made if need be
    dir: PathBuf,
    #[command(flatten)]
    remote: Remote,
}

#[derive(Args)]
#[command(after_help = "Exit codes: 0 fine, 1 a breaking change that is not allowed, 2 could not run.")]
pub struct ApplyArgs {
    /// A folder such as `doorplate export` writes
    dir: PathBuf,
    /// Show the plan, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Delete the agents, skills and documents that the folder lacks, and revoke the partners that it lacks
    #[arg(long)]
    prune: bool,
    /// Go on although callers will lose something
    #[arg(long)]
    allow_breaking: bool,
    /// Go on only if the plan is still the one that a dry run showed under this id
    #[arg(long, value_name = "ID")]
    plan: Option<String>,
    #[command(flatten)]
    remote: Remote,
}

pub async fn export(ExportArgs { dir, remote }: ExportArgs) -> Result<ExitCode> {
    let files = remote.export().await?.files;
    let folder::Written { changed, removed } = folder::write(&dir, &files)?;
    let removals = String::from_iter(removed.iter().map(|path| format!("Removed {}\n", terminal::line(path))));
    let (files, dir) = (counted(files.len(), "file"), terminal::line(dir.display()));
    terminal::print(&format!("{removals}Exported {files} to {dir}: {changed} written, {} removed.\n", removed.len()))?;
    Ok(ExitCode::SUCCESS)
}

pub async fn apply(args: ApplyArgs) -> Result<ExitCode> {
    let ApplyArgs { dir, dry_run, prune, allow_breaking, plan: expected, remote } = args;
    let zip = Bytes::from(skill_files::pack(&folder::read(&dir)?).context("the folder cannot be packed")?);
    let options = |dry_run, token| ApplyOptions {
        dry_run: Some(dry_run),
        prune: Some(prune),
        allow_breaking: Some(allow_breaking),
        token,
    };
    let plan = remote.apply(zip.clone(), &options(true, None)).await?;
    terminal::print(&report::of(&plan))?;
    if plan.changes.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    if expected.is_some_and(|expected| expected.trim() != plan.token) {
        anyhow::bail!(
            "this is not the plan that --plan names: the server or the folder has changed. Nothing was applied"
        );
    }
    if plan.breaking && !allow_breaking {
        eprintln!("doorplate: the plan is breaking, and nothing was applied. Pass --allow-breaking to go on.");
        return Ok(ExitCode::FAILURE);
    }
    if !dry_run {
        remote.apply(zip, &options(false, Some(plan.token))).await?;
    }
    terminal::print(if dry_run { "This was a dry run. Nothing was applied.\n" } else { "Applied.\n" })?;
    Ok(ExitCode::SUCCESS)
}
