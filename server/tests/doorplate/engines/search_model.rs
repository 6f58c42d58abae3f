//! Getting the search model, and doing without it.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use axum::{Router, extract::Path, routing::get};
use domain::catalog::search_model;
use serde_json::json;
use tokio::net::TcpListener;
use types::search::SearchModelState;

use super::Scene;
use crate::harness::{eventually, search_model_folder};

/// Serves the real files, with another tokenizer while `is_tampering`.
async fn hub(is_tampering: Arc<AtomicBool>) -> String {
    let folder = search_model_folder().await;
    let file = move |Path((_, name)): Path<(String, String)>| {
        let mut bytes = fs::read(folder.join(&name)).unwrap();
        bytes[0] ^= u8::from(name == "tokenizer.json" && is_tampering.load(Ordering::Relaxed));
        std::future::ready(bytes)
    };
    let route = format!("/{}/resolve/{{revision}}/{{name}}", search_model::NAME);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route(&route, get(file))).into_future());
    address
}

#[tokio::test]
async fn the_operator_fetches_the_model_and_only_files_with_the_right_checksum_are_kept() {
    let is_tampering = Arc::new(AtomicBool::new(true));
    let scene = Scene::new(&[&format!("--model-hub={}", hub(is_tampering.clone()).await)]).await;
    let (app, operator) = (&scene.app.app, &scene.owner);
    let state = async || operator.get("/search-model").await.ok();
    scene.teach("Account", "Cancel a subscription in your settings.").await;
    assert!(scene.ask("Quit my membership").await.answer().starts_with("I found nothing"));
    assert!(!app.settings.search_model.exists());
    assert_eq!(state().await, json!({"state": "missing", "failure": null}));

    assert_eq!(operator.post("/search-model/download", json!({})).await.status, 202);
    eventually("it has failed", async || state().await["failure"].to_string().contains("checksum")).await;
    let kept = fs::read_dir(&app.settings.search_model).unwrap().map(|file| file.unwrap().file_name());
    assert_eq!(Vec::from_iter(kept), ["config.json"]);

    is_tampering.store(false, Ordering::Relaxed);
    assert_eq!(operator.post("/search-model/download", json!({})).await.status, 202);
    eventually("it is there", async || state().await == json!({"state": "ready"})).await;
    scene.until_indexed().await;
    assert!(scene.ask("Quit my membership").await.answer().starts_with("Cancel a subscription"));
}

/// The figures are those in the documentation of sentence-transformers.
#[tokio::test]
async fn the_model_finds_sentences_as_alike_as_its_own_library_does() {
    let model = search::Model::load(search_model_folder().await).unwrap();
    let weather = model.embed("The weather is lovely today.").unwrap();
    for (sentence, expected) in [("It's so sunny outside!", 0.6660), ("He drove to the stadium.", 0.1046)] {
        let similarity = weather.similarity(&model.embed(sentence).unwrap()).unwrap();
        assert!((similarity - expected).abs() < 0.003, "{sentence} {similarity}");
    }
}

#[tokio::test]
async fn with_a_damaged_model_words_still_serve() {
    let (real, folder) = (search_model_folder().await, tempfile::tempdir().unwrap());
    for name in ["config.json", "tokenizer.json"] {
        fs::copy(real.join(name), folder.path().join(name)).unwrap();
    }
    fs::write(folder.path().join("model.safetensors"), "<html>Not found</html>").unwrap();
    let scene = Scene::new(&[&format!("--search-model={}", folder.path().display())]).await;
    scene.teach("Hours", "We open at nine.").await;

    assert_eq!(scene.ask("When does the yard open?").await.answer(), "We open at nine.");
    scene.until_indexed().await;
    let SearchModelState::Unusable { failure } = search_model::state(&scene.app.app) else { panic!("it is usable") };
    assert!(failure.contains("model.safetensors"), "{failure}");
}
