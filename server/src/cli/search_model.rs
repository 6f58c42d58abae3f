//! Where the search model is, and fetching it.

use std::{
    io::{IsTerminal, stderr},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use domain::catalog::search_model;
use url::Url;

const HUB: &str = "https://huggingface.co";
const FOLDER: &str = "search-model";

#[derive(clap::Args, Clone)]
pub struct SearchModelArgs {
    /// The search model's folder [default: search-model beside this program if that exists, or else in the data folder]
    #[arg(long, env = "DOORPLATE_SEARCH_MODEL", value_name = "DIR")]
    pub search_model: Option<PathBuf>,

    /// Where the search model is fetched from, when you ask for it
    #[arg(long, env = "HF_ENDPOINT", value_name = "URL", default_value = HUB)]
    #[arg(hide_env_values = true, value_parser = hub)]
    pub model_hub: Url,
}

/// The variable is shared with other programs, which take an empty one for none.
fn hub(text: &str) -> Result<Url, url::ParseError> {
    Url::parse(if text.is_empty() { HUB } else { text })
}

impl SearchModelArgs {
    pub fn folder(&self, data_dir: &Path) -> PathBuf {
        let bundled = || Some(std::env::current_exe().ok()?.with_file_name(FOLDER)).filter(|folder| folder.is_dir());
        self.search_model.clone().or_else(bundled).unwrap_or_else(|| data_dir.join(FOLDER))
    }
}

#[derive(clap::Args)]
pub(super) struct DownloadArgs {
    /// The server's data folder
    #[arg(long, env = "DOORPLATE_DATA_DIR", value_name = "DIR", default_value = "data")]
    data_dir: PathBuf,

    #[command(flatten)]
    search: SearchModelArgs,

    #[command(flatten)]
    proxy: super::proxy::ProxyArgs,
}

pub(super) async fn download(DownloadArgs { data_dir, search, proxy }: DownloadArgs) -> Result<ExitCode> {
    let (folder, mut shown) = (search.folder(&data_dir), None);
    if folder.starts_with(&data_dir) {
        // The database will be put there too.
        super::store::create_private_folder(&data_dir)
            .with_context(|| format!("cannot create {}", data_dir.display()))?;
    }
    let progress = |percent| {
        if stderr().is_terminal() && shown.replace(percent) != Some(percent) {
            eprint!("\rFetching {}: {percent}%", search_model::NAME);
        }
    };
    let outcome = search_model::download(&search.model_hub, proxy.proxy()?, &folder, progress).await;
    if shown.is_some() {
        eprintln!();
    }
    // Its message has the causes already.
    outcome.map_err(|error| anyhow::anyhow!("{error}"))?;
    println!("The search model is in {}", folder.display());
    Ok(ExitCode::SUCCESS)
}
