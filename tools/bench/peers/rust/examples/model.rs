//! A model that costs almost nothing, behind OpenAI's chat completions. Usage: `model PORT`
//!
//! It reads the last message as the peers do: `stream` gets 20 pieces, `slow` gets them a second apart, and any other
//! gets the same answer in one piece.

use std::{convert::Infallible, error::Error, sync::LazyLock, time::Duration};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
    routing::post,
    serve::ListenerExt,
};
use futures::stream::{self, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpListener;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PIECE: &str = "The answer is here. ";
const PIECES: usize = 20;

static ONE_PIECE: LazyLock<Bytes> = LazyLock::new(|| text_event(PIECE));
static ALL_PIECES: LazyLock<Bytes> = LazyLock::new(|| text_event(&PIECE.repeat(PIECES)));
static END: LazyLock<Bytes> = LazyLock::new(|| {
    let last = completion("chat.completion.chunk", json!({"index": 0, "delta": {}, "finish_reason": "stop"}));
    format!("data: {}\n\ndata: [DONE]\n\n", with_usage(last)).into()
});
static UNSTREAMED: LazyLock<Bytes> = LazyLock::new(|| {
    let message = json!({"role": "assistant", "content": PIECE.repeat(PIECES)});
    let whole = completion("chat.completion", json!({"index": 0, "message": message, "finish_reason": "stop"}));
    with_usage(whole).to_string().into()
});

fn completion(object: &str, choice: Value) -> Value {
    json!({"id": "chatcmpl-mock", "object": object, "created": 1_700_000_000, "model": "mock", "choices": [choice]})
}

fn with_usage(mut completion: Value) -> Value {
    completion["usage"] = json!({"prompt_tokens": 100, "completion_tokens": PIECES, "total_tokens": 100 + PIECES});
    completion
}

fn text_event(text: &str) -> Bytes {
    let choice = json!({"index": 0, "delta": {"content": text}, "finish_reason": null});
    format!("data: {}\n\n", completion("chat.completion.chunk", choice)).into()
}

async fn complete(Json(request): Json<Value>) -> Response {
    if request["stream"] != true {
        return ([(CONTENT_TYPE, "application/json")], UNSTREAMED.clone()).into_response();
    }
    let text = request["messages"].as_array().and_then(|messages| messages.last()?["content"].as_str());
    let slow = text == Some("slow");
    let (piece, count) = if slow || text == Some("stream") { (&ONE_PIECE, PIECES) } else { (&ALL_PIECES, 1) };

    let pieces = stream::iter(0..count).then(move |i| async move {
        if slow {
            tokio::time::sleep(Duration::from_secs(1)).await;
        } else if i > 0 {
            // Otherwise hyper joins the pieces into one write, which no real model does.
            tokio::task::yield_now().await;
        }
        Bytes::clone(piece)
    });
    let events = pieces.chain(stream::iter([END.clone()])).map(Ok::<Bytes, Infallible>);
    ([(CONTENT_TYPE, "text/event-stream")], Body::from_stream(events)).into_response()
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let port: u16 = std::env::args().nth(1).ok_or("usage: model PORT")?.parse()?;

    let app = Router::new().route("/v1/chat/completions", post(complete));
    let listener = TcpListener::bind(("127.0.0.1", port)).await?.tap_io(|tcp| {
        let _ = tcp.set_nodelay(true);
    });
    axum::serve(listener, app).await?;
    Ok(())
}
