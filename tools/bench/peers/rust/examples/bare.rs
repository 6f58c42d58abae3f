//! Bare axum answering with a constant 2 KB of JSON: what HTTP alone costs. Usage: `bare PORT`

use std::error::Error;

use axum::{Router, http::header::CONTENT_TYPE, routing::get, serve::ListenerExt};
use tokio::net::TcpListener;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BODY_BYTES: usize = 2048;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let port: u16 = std::env::args().nth(1).ok_or("usage: bare PORT")?.parse()?;

    let (head, tail) = (r#"{"name":"bare","skills":[],"description":""#, r#""}"#);
    let padding = "x".repeat(BODY_BYTES - head.len() - tail.len());
    let body: &'static str = format!("{head}{padding}{tail}").leak();

    let app = Router::new().route(
        "/.well-known/agent-card.json",
        get(move || async move { ([(CONTENT_TYPE, "application/json")], body) }),
    );
    let listener = TcpListener::bind(("127.0.0.1", port)).await?.tap_io(|tcp| {
        let _ = tcp.set_nodelay(true);
    });
    axum::serve(listener, app).await?;
    Ok(())
}
