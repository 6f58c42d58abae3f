//! This replica's search model: whether it has one, and fetching it when the operator asks.

mod download;
mod installed;

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

pub use download::{NAME, download};
pub(crate) use installed::{InstalledModel, cores};
use parking_lot::Mutex;
use types::search::SearchModelState;
use uuid::Uuid;

use crate::{Result, catalog::Catalog, people::Member, store::change::AuditEntry};

pub(crate) struct SearchModel {
    folder: PathBuf,
    installed: OnceLock<Arc<InstalledModel>>,
    /// What to report until there is a model.
    download: Mutex<SearchModelState>,
}

impl SearchModel {
    pub(super) fn new(folder: PathBuf) -> Self {
        let download = Mutex::new(SearchModelState::Missing { failure: None });
        let model = Self { folder, installed: OnceLock::new(), download };
        model.look_in_folder();
        model
    }

    /// A model that is put there is used without a restart.
    pub(super) fn look_in_folder(&self) {
        if self.installed.get().is_none()
            && let Ok(found) = InstalledModel::open(&self.folder)
        {
            self.installed.get_or_init(|| Arc::new(found));
        }
    }

    pub(super) fn usable(&self) -> Option<&Arc<InstalledModel>> {
        self.installed.get().filter(|model| model.fault().is_none())
    }
}

pub fn state(app: &Catalog) -> SearchModelState {
    match app.search_model.installed.get().map(|model| model.fault()) {
        Some(None) => SearchModelState::Ready,
        Some(Some(failure)) => SearchModelState::Unusable { failure },
        None => app.search_model.download.lock().clone(),
    }
}

/// A failure can name the hub or a file of the server.
pub fn read(app: &Catalog, member: &Member) -> Result<SearchModelState> {
    member.require_operator()?;
    Ok(state(app))
}

/// Starts the download, unless there is a model or one is on its way. [`state`] follows it.
pub async fn start_download(app: &Catalog, member: &Member) -> Result<()> {
    member.require_operator()?;
    let is_missing = |state: &SearchModelState| matches!(state, SearchModelState::Missing { .. });
    if !is_missing(&state(app)) {
        return Ok(());
    }
    let change = member.begin_change(app).await?;
    change.commit(AuditEntry::new("search_model.requested", Uuid::nil(), NAME)).await?;
    let (model, hub, stopping) = (app.search_model.clone(), app.settings.model_hub.clone(), app.jobs.stopping.clone());
    if !is_missing(&std::mem::replace(&mut *model.download.lock(), SearchModelState::Downloading { percent: 0 })) {
        return Ok(());
    }
    let proxy = app.settings.outbound_proxy.clone();
    app.jobs.spawn(async move {
        let progress = |percent| *model.download.lock() = SearchModelState::Downloading { percent };
        let outcome = stopping.run_until_cancelled(download(&hub, proxy, &model.folder, progress)).await;
        model.look_in_folder();
        let failure = outcome.and_then(Result::err).map(|error| error.to_string());
        *model.download.lock() = SearchModelState::Missing { failure };
    });
    Ok(())
}
