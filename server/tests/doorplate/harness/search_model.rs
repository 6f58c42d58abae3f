//! The real search model, for the tests that need one.

use std::{env, path::PathBuf};

use tokio::{net::TcpListener, process::Command, sync::OnceCell};

static FOLDER: OnceCell<PathBuf> = OnceCell::const_new();

/// The flag that gives a server the model. The first run on a machine fetches it into the cache.
pub async fn search_model_flag() -> String {
    format!("--search-model={}", search_model_folder().await.display())
}

/// The flag that gives a server a hub without models, so that a download fetches nothing.
pub async fn empty_hub_flag() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let flag = format!("--model-hub=http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, axum::Router::new()).into_future());
    flag
}

pub async fn search_model_folder() -> &'static PathBuf {
    let fetch = async || {
        let cache = env::var_os("XDG_CACHE_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache"), Into::into);
        let folder = cache.join("doorplate/search-model");
        let mut command = Command::new(env!("CARGO_BIN_EXE_doorplate"));
        let fetched = command.args(["download-search-model", "--search-model"]).arg(&folder).output().await.unwrap();
        assert!(fetched.status.success(), "{}", String::from_utf8_lossy(&fetched.stderr));
        folder
    };
    FOLDER.get_or_init(fetch).await
}
