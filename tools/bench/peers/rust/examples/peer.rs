//! Peer on the official Rust SDK. Usage: `PEER_KEY=... peer PORT`

use std::{error::Error, sync::Arc, time::Duration};

use a2a::{
    A2AError, AgentCard, Artifact, Part, StreamResponse, Task, TaskArtifactUpdateEvent, TaskState, TaskStatus,
    TaskStatusUpdateEvent,
};
use a2a_server::{
    AgentExecutor, DefaultRequestHandler, ExecutorContext, InMemoryTaskStore, StaticAgentCard,
    agent_card::agent_card_router, jsonrpc::jsonrpc_router,
};
use axum::{
    extract::{Request, State},
    http::StatusCode,
    middleware::{self, Next},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use futures::stream::{self, BoxStream, StreamExt};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CHUNK: &str = "The answer is here. ";
const CHUNKS: usize = 20;

type Events = BoxStream<'static, Result<StreamResponse, A2AError>>;

/// The request handler fills the timestamp in.
fn status(state: TaskState) -> TaskStatus {
    TaskStatus { state, message: None, timestamp: None }
}

fn status_update(ctx: &ExecutorContext, state: TaskState) -> StreamResponse {
    StreamResponse::StatusUpdate(TaskStatusUpdateEvent {
        task_id: ctx.task_id.clone(),
        context_id: ctx.context_id.clone(),
        status: status(state),
        metadata: None,
    })
}

struct FixedAgent;

impl AgentExecutor for FixedAgent {
    fn execute(&self, ctx: ExecutorContext) -> Events {
        let text = ctx.message.as_ref().and_then(|message| message.text());
        let slow = text == Some("slow");
        let pieces = if slow || text == Some("stream") { CHUNKS } else { 1 };

        let last = status_update(&ctx, TaskState::Completed);
        let (task_id, context_id) = ctx.task_info();
        let first = StreamResponse::Task(Task {
            id: ctx.task_id,
            context_id: ctx.context_id,
            status: status(TaskState::Submitted),
            artifacts: None,
            history: ctx.message.map(|message| vec![message]),
            metadata: None,
        });
        let chunks = stream::iter(0..pieces).then(move |i| {
            let update = TaskArtifactUpdateEvent {
                task_id: task_id.clone(),
                context_id: context_id.clone(),
                artifact: Artifact {
                    artifact_id: "answer".to_owned(),
                    name: None,
                    description: None,
                    parts: vec![Part::text(CHUNK.repeat(CHUNKS / pieces))],
                    metadata: None,
                    extensions: None,
                },
                append: Some(i > 0),
                last_chunk: Some(i + 1 == pieces),
                metadata: None,
            };
            async move {
                if slow {
                    tokio::time::sleep(Duration::from_secs(1)).await;
                }
                StreamResponse::ArtifactUpdate(update)
            }
        });

        stream::iter([first]).chain(chunks).chain(stream::iter([last])).map(Ok::<StreamResponse, A2AError>).boxed()
    }

    fn cancel(&self, ctx: ExecutorContext) -> Events {
        stream::iter([status_update(&ctx, TaskState::Canceled)]).map(Ok::<StreamResponse, A2AError>).boxed()
    }
}

async fn require_key(State(key): State<Arc<String>>, request: Request, next: Next) -> Response {
    let accepted =
        request.headers().get("x-embed-key").is_some_and(|given| bool::from(given.as_bytes().ct_eq(key.as_bytes())));
    if accepted { next.run(request).await } else { (StatusCode::UNAUTHORIZED, "X-Embed-Key required").into_response() }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let port: u16 = std::env::args().nth(1).ok_or("usage: peer PORT")?.parse()?;
    let key = Arc::new(std::env::var("PEER_KEY")?);

    let mut card: AgentCard = serde_json::from_str(include_str!("../../card.json"))?;
    card.supported_interfaces[0].url = format!("http://127.0.0.1:{port}/");

    let handler =
        DefaultRequestHandler::new(FixedAgent, InMemoryTaskStore::new()).with_capabilities(card.capabilities.clone());
    let app = jsonrpc_router(Arc::new(handler))
        .route_layer(middleware::from_fn_with_state(key, require_key))
        .merge(agent_card_router(Arc::new(StaticAgentCard::new(card))));

    // uvicorn and Node set TCP_NODELAY themselves; axum leaves it to the application.
    let listener = TcpListener::bind(("127.0.0.1", port)).await?.tap_io(|tcp| {
        let _ = tcp.set_nodelay(true);
    });
    axum::serve(listener, app).await?;
    Ok(())
}
