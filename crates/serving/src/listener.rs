//! Accepts connections, within limits that `axum::serve` has no settings for.

use std::{io, net::SocketAddr, os::fd::RawFd, pin::pin, sync::Arc, time::Duration};

use axum::{Router, body::Body, extract::Request};
use domain::{App, base::ClientAddress};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::{GracefulShutdown, Watcher},
};
use ipnet::IpNet;
use rustix::{
    io::{Errno, fcntl_dupfd_cloexec},
    process::{Resource, getrlimit},
};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpSocket, TcpStream},
    task::JoinHandle,
};
use tokio_util::sync::CancellationToken;

use crate::{
    card,
    connections::{Connections, Presence},
    http::{MinRateBody, client_address},
    long_heads::Heads,
    observe::observed,
    routes::{self, Routes},
};

/// Also how long an idle connection is kept.
const HEADER_TIME: Duration = Duration::from_secs(30);
/// The most that is buffered for one connection in either direction, and so the limit on a request's headers.
const BUFFER_SIZE: usize = 64 * 1024;
const BACKLOG: u32 = 4096;
const TRIM_EVERY: Duration = Duration::from_millis(100);
const LAST_REPLIES: Duration = Duration::from_secs(2);
const TOO_MANY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 5\r\nconnection: close\r\n\
    content-type: text/plain\r\ncontent-length: 26\r\n\r\nToo many open connections\n";

pub struct Listener(TcpListener);

pub struct Serving {
    stopping: CancellationToken,
    accepting: JoinHandle<()>,
}

impl Listener {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG).map(Self)
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }

    /// Serves the card, the door and `others`. It is neither generic nor async, so that this crate compiles their code.
    pub fn serve_app(
        self,
        app: &App,
        others: Router<App>,
        max_connections: u32,
        trusted_proxies: Vec<IpNet>,
    ) -> Serving {
        self.serve(routes::all(app, others), max_connections, trusted_proxies)
    }

    pub fn serve(self, router: impl Routes, max_connections: u32, trusted_proxies: Vec<IpNet>) -> Serving {
        tokio::task::spawn_blocking(move || reserve_descriptors(max_connections));
        let stopping = CancellationToken::new();
        let accepting = tokio::spawn(self.accept(router, max_connections, trusted_proxies.into(), stopping.clone()));
        Serving { stopping, accepting }
    }

    async fn accept(
        self,
        router: impl Routes,
        max_connections: u32,
        proxies: Arc<[IpNet]>,
        stopping: CancellationToken,
    ) {
        let (open, mut connections) = (GracefulShutdown::new(), Connections::default());
        let mut trims = tokio::time::interval(TRIM_EVERY);
        loop {
            let accepted = tokio::select! {
                biased;
                () = stopping.cancelled() => break,
                _ = trims.tick() => {
                    connections.trim_crowds(|network| proxies.iter().any(|proxy| proxy.contains(&network)));
                    continue;
                }
                accepted = self.0.accept() => accepted,
            };
            let (mut stream, peer) = match accepted.and_then(|(stream, peer)| Ok((tuned(stream)?, peer))) {
                Ok(accepted) => accepted,
                Err(cause) => {
                    // Usually out of file descriptors.
                    tracing::warn!(%cause, "cannot accept a connection");
                    if matches!(Errno::from_io_error(&cause), Some(Errno::MFILE | Errno::NFILE)) {
                        connections.make_room();
                    }
                    tokio::time::sleep(Duration::from_millis(20)).await;
                    continue;
                }
            };
            if connections.count() >= max_connections as usize && !connections.make_room() {
                tokio::spawn(async move { stream.write_all(TOO_MANY).await });
                continue;
            }
            let (router, proxies, watcher, stopping) =
                (router.clone(), proxies.clone(), open.watcher(), stopping.clone());
            connections.add(ClientAddress(peer.ip().to_canonical()).network(), async move |presence| {
                // A connection gets its buffers only once it has sent something.
                let spoken = stopping.run_until_cancelled(tokio::time::timeout(HEADER_TIME, stream.readable())).await;
                if let Some(Ok(Ok(()))) = spoken {
                    Box::pin(serve(stream, peer, router, proxies, presence, watcher)).await;
                }
            });
        }
        drop(self);
        drop(tokio::time::timeout(LAST_REPLIES, open.shutdown()).await);
    }
}

async fn serve(
    stream: TcpStream,
    peer: SocketAddr,
    router: impl Routes,
    proxies: Arc<[IpNet]>,
    presence: Presence,
    watcher: Watcher,
) {
    presence.note_activity();
    let heads = Heads::default();
    let (reader, writer) = stream.into_split();
    let socket = TokioIo::new(tokio::io::join(heads.reader(reader), writer));
    let of_requests = heads.clone();
    let service = service_fn(move |request: Request<Incoming>| {
        of_requests.request_began();
        let mut request = request.map(|body| match http_body::Body::is_end_stream(&body) {
            true => Body::empty(),
            false => Body::new(MinRateBody::new(body, of_requests.open_body())),
        });
        let client = client_address(peer.ip(), request.headers(), &proxies);
        request.extensions_mut().insert(client);
        presence.note_activity();
        // A link is read most often, and needs none.
        if !request.uri().path().starts_with(card::LINKS) {
            request.extensions_mut().insert(presence.clone());
        }
        let (method, busy_route) = (request.method().clone(), routes::busy(request.uri().path()));
        observed(method, client, busy_route, router.clone().call(request))
    });
    let mut protocol = http1::Builder::new();
    protocol.timer(TokioTimer::new()).header_read_timeout(HEADER_TIME).max_buf_size(BUFFER_SIZE);
    heads.drive(pin!(watcher.watch(protocol.serve_connection(socket, service)))).await;
}

/// Linux doubles a process's table of descriptors on demand, and accepting then stops for some 20 ms each time. In a
/// burst of connections the backlog would overflow meanwhile, and other clients would retry only after a second.
fn reserve_descriptors(count: u32) {
    // Each takes 8 bytes of the kernel's memory, and `--max-connections` may be set to billions.
    const MOST: u32 = 1 << 20;
    let allowed = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX).saturating_sub(1);
    drop(fcntl_dupfd_cloexec(io::stderr(), allowed.min(count.min(MOST).into()) as RawFd));
}

fn tuned(stream: TcpStream) -> io::Result<TcpStream> {
    stream.set_nodelay(true)?;
    // Drops a reader that has taken nothing for this long.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(Duration::from_secs(60)))?;
    Ok(stream)
}

impl Serving {
    /// Stops listening, and gives replies that are under way a moment to end.
    pub async fn stop(self) {
        self.stopping.cancel();
        drop(self.accepting.await);
    }
}
