//! The files that the build script embedded. Each address holds a hash of its content, and so never goes stale.

use std::sync::LazyLock;

use app::document::Assets;
use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use domain::App;
use leptos::config::{LeptosOptions, get_configuration};
use types::cabinet::Address;

struct Asset {
    name: &'static str,
    hashed_name: &'static str,
    content_type: &'static str,
    plain: &'static [u8],
    gzip: &'static [u8],
    brotli: &'static [u8],
}

static EMBEDDED: &[Asset] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// Set if cargo-leptos built this binary. It keeps the script and the wasm in a folder of its own.
static WATCHED: LazyLock<Option<LeptosOptions>> = LazyLock::new(|| {
    option_env!("LEPTOS_OUTPUT_NAME").and_then(|_| Some(get_configuration(None).ok()?.leptos_options))
});

pub fn addresses() -> &'static Assets {
    static ADDRESSES: LazyLock<Assets> = LazyLock::new(|| {
        let [style, icon, script, wasm] = ["cabinet.css", "icon.svg", "cabinet.js", "cabinet.wasm"].map(|name| {
            let embedded = EMBEDDED.iter().find(|asset| asset.name == name);
            Address::Asset(embedded.map_or(name, |asset| asset.hashed_name).into()).to_string()
        });
        Assets { style, icon, script, wasm, reload: WATCHED.clone() }
    });
    &ADDRESSES
}

pub fn routes() -> Router<App> {
    Router::new().route(&Address::asset_pattern(), get(serve))
}

async fn serve(Path(name): Path<String>, request: HeaderMap) -> Response {
    let Some(asset) = EMBEDDED.iter().find(|asset| asset.hashed_name == name) else {
        return built_by_cargo_leptos(&name).await.unwrap_or_else(|| StatusCode::NOT_FOUND.into_response());
    };
    let accepted = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let compressed = [("br", asset.brotli), ("gzip", asset.gzip)].into_iter().find(|(name, _)| accepts(accepted, name));
    let headers = [
        (header::CONTENT_TYPE, asset.content_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    let encoding = compressed.map(|(name, _)| [(header::CONTENT_ENCODING, name)]);
    (headers, encoding, compressed.map_or(asset.plain, |(_, bytes)| bytes)).into_response()
}

fn accepts(header: &str, encoding: &str) -> bool {
    header.to_ascii_lowercase().split(',').any(|entry| {
        let (name, weight) = entry.split_once(';').unwrap_or((entry, "q=1"));
        name.trim() == encoding && weight.trim().trim_start_matches("q=").parse() != Ok(0.0_f32)
    })
}

async fn built_by_cargo_leptos(name: &str) -> Option<Response> {
    let options = WATCHED.as_ref()?;
    let content_type = match name {
        "cabinet.js" => "text/javascript",
        "cabinet.wasm" => "application/wasm",
        _ => return None,
    };
    let bytes = tokio::fs::read(format!("{}/{}/{name}", options.site_root, options.site_pkg_dir)).await.ok()?;
    Some(([(header::CONTENT_TYPE, content_type)], bytes).into_response())
}
