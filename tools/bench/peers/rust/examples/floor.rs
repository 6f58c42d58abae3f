//! The least that a gateway on Doorplate's libraries can do if each task is synced to disk before it starts and before its
//! reply ends. It checks no key, parses nothing and keeps no totals. Usage: `floor PORT UPSTREAM_PORT DATABASE`

use std::{error::Error, sync::mpsc, thread};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::State,
    http::{HeaderMap, StatusCode, Uri, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::post,
    serve::ListenerExt,
};
use futures::stream;
use rusqlite::{Connection, params};
use tokio::{
    net::TcpListener,
    sync::{mpsc::UnboundedSender, oneshot},
};
use uuid::Uuid;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Doorplate's journal, and those of its indexes without which there is no listing, thread, retry or recovery.
const SCHEMA: &str = "
    PRAGMA journal_mode = wal; PRAGMA synchronous = full; PRAGMA wal_autocheckpoint = 16000; PRAGMA temp_store = memory;
    CREATE TABLE tasks (id blob PRIMARY KEY, thread text, updated_at integer, retry_key blob UNIQUE, is_running integer,
        message blob, answer blob);
    CREATE INDEX by_time ON tasks (updated_at, id);
    CREATE INDEX by_thread ON tasks (thread, id);
    CREATE INDEX running ON tasks (is_running) WHERE is_running;";
const OPEN: &str = "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, 1, ?5, NULL)";
const FINISH: &str = "UPDATE tasks SET updated_at = ?2, is_running = 0, answer = ?3 WHERE id = ?1";
/// Of a reply, since Doorplate stores the answer without the events around its pieces.
const STORED_BYTES: usize = 500;

enum Write {
    Open(Uuid, Bytes),
    Finish(Uuid, Vec<u8>),
}

type Queued = (Write, oneshot::Sender<()>);
type Failure = Box<dyn Error + Send + Sync>;

#[derive(Clone)]
struct Gateway {
    client: reqwest::Client,
    upstream_port: u16,
    writes: UnboundedSender<Queued>,
}

impl Gateway {
    async fn store(&self, write: Write) -> Result<(), Failure> {
        let (tell, told) = oneshot::channel();
        self.writes.send((write, tell)).map_err(|_| "the writer has ended")?;
        Ok(told.await?)
    }

    async fn pass(self, uri: Uri, headers: HeaderMap, body: Bytes) -> Result<Response, Failure> {
        let task = Uuid::now_v7();
        self.store(Write::Open(task, body.clone())).await?;
        let url = format!("http://127.0.0.1:{}{uri}", self.upstream_port);
        let reply = self.client.post(url).headers(headers).body(body).send().await?;
        let (status, head) = (reply.status(), [(CONTENT_TYPE, reply.headers()[CONTENT_TYPE].clone())]);
        if reply.content_length().is_some() {
            let answer = reply.bytes().await?;
            self.store(Write::Finish(task, answer[..answer.len().min(STORED_BYTES)].to_vec())).await?;
            return Ok((status, head, answer).into_response());
        }
        let pieces =
            stream::try_unfold((self, reply, Vec::new()), move |(gateway, mut reply, mut answer)| async move {
                let Some(piece) = reply.chunk().await? else {
                    return gateway.store(Write::Finish(task, answer)).await.map(|()| None);
                };
                answer.extend(piece.iter().take(STORED_BYTES - answer.len()));
                Ok(Some((piece, (gateway, reply, answer))))
            });
        Ok((status, head, Body::from_stream(pieces)).into_response())
    }
}

fn commit(database: &mut Connection, now: i64, batch: &[Queued]) -> rusqlite::Result<()> {
    let transaction = database.transaction()?;
    for (write, _) in batch {
        match write {
            // A retry key is a digest, and so as scattered as a random one.
            Write::Open(id, message) => transaction.prepare_cached(OPEN)?.execute(params![
                id,
                id.to_string(),
                now,
                Uuid::new_v4(),
                &message[..]
            ]),
            Write::Finish(id, answer) => transaction.prepare_cached(FINISH)?.execute(params![id, now, answer]),
        }?;
    }
    transaction.commit()
}

/// Group commit as in Doorplate: a round lets the requests that have arrived join it, and runs on a thread of its own.
fn start_writer(mut database: Connection) -> UnboundedSender<Queued> {
    let (rounds, to_commit) = mpsc::channel::<(Vec<Queued>, oneshot::Sender<Vec<Queued>>)>();
    thread::spawn(move || {
        for (now, (batch, tell)) in (0..).zip(to_commit) {
            commit(&mut database, now, &batch).expect("the commit failed");
            drop(tell.send(batch));
        }
    });
    let (writes, mut waiting) = tokio::sync::mpsc::unbounded_channel();
    tokio::spawn(async move {
        while let Some(first) = waiting.recv().await {
            for _ in 0..4 {
                let before = waiting.len();
                tokio::task::yield_now().await;
                if waiting.len() == before {
                    break;
                }
            }
            let batch = std::iter::once(first).chain(std::iter::from_fn(|| waiting.try_recv().ok())).collect();
            let (tell, told) = oneshot::channel();
            drop(rounds.send((batch, tell)));
            told.await.into_iter().flatten().for_each(|(_, asker)| _ = asker.send(()));
        }
    });
    writes
}

async fn handle(State(gateway): State<Gateway>, uri: Uri, headers: HeaderMap, body: Bytes) -> Response {
    let passed = gateway.pass(uri, headers, body).await;
    passed.unwrap_or_else(|failure| (StatusCode::BAD_GATEWAY, failure.to_string()).into_response())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let [_, port, upstream_port, file] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: floor PORT UPSTREAM_PORT DATABASE".into());
    };
    let database = Connection::open(file)?;
    database.execute_batch(SCHEMA)?;
    let client = reqwest::Client::builder().no_proxy().build()?;
    let gateway = Gateway { client, upstream_port: upstream_port.parse()?, writes: start_writer(database) };

    let app = Router::new().fallback(post(handle)).with_state(gateway);
    let listener = TcpListener::bind(("127.0.0.1", port.parse::<u16>()?)).await?.tap_io(|tcp| {
        let _ = tcp.set_nodelay(true);
    });
    axum::serve(listener, app).await?;
    Ok(())
}
