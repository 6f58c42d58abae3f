//! Reads long request heads in turns.
//!
//! A head is read before anybody knows whose it is. Thousands of long ones at once would fill every core's queue, and
//! a short request would wait behind them all.

use std::{
    future::poll_fn,
    io,
    pin::{Pin, pin},
    sync::{Arc, LazyLock},
    task::{Context, Poll},
    thread::available_parallelism,
};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncReadExt, ReadBuf},
    sync::{Semaphore, SemaphorePermit},
};

/// This much of a head is read without a turn.
const SHORT_HEAD: usize = 8 * 1024;

static TURNS: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(available_parallelism().map_or(1, |cores| cores.get().div_ceil(2))));

/// The request heads of one connection.
#[derive(Clone, Default)]
pub(crate) struct Heads(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// Read without a turn since the last request began.
    bytes: usize,
    open_bodies: usize,
    wants_turn: bool,
    turn: Option<SemaphorePermit<'static>>,
}

/// While it lives, what arrives is a request's body, which takes no turns.
pub(crate) struct OpenBody(Heads);

/// Works only inside [`Heads::drive`], which polls it again when it has its turn.
pub(crate) struct Reader<Socket> {
    socket: Socket,
    heads: Heads,
}

impl Heads {
    pub fn reader<Socket>(&self, socket: Socket) -> Reader<Socket> {
        Reader { socket, heads: self.clone() }
    }

    /// Ends the turn, so that no other head waits for this request's handler.
    pub fn request_began(&self) {
        let mut state = self.0.lock();
        (state.bytes, state.turn) = (0, None);
    }

    pub fn open_body(&self) -> OpenBody {
        self.0.lock().open_bodies += 1;
        OpenBody(self.clone())
    }

    /// Runs `connection` to its end. A turn lasts for one poll, so a sender that pauses holds up nobody.
    pub async fn drive(&self, mut connection: Pin<&mut impl Future>) {
        loop {
            let has_ended = poll_fn(|cx| {
                let polled = connection.as_mut().poll(cx);
                let mut state = self.0.lock();
                state.turn = None;
                match std::mem::take(&mut state.wants_turn) {
                    false if polled.is_pending() => Poll::Pending,
                    _ => Poll::Ready(polled.is_ready()),
                }
            });
            if has_ended.await {
                return;
            }
            let turn = TURNS.acquire().await;
            self.0.lock().turn = turn.ok();
        }
    }
}

impl Drop for OpenBody {
    fn drop(&mut self) {
        self.0.0.lock().open_bodies -= 1;
    }
}

impl<Socket: AsyncRead + Unpin> AsyncRead for Reader<Socket> {
    fn poll_read(self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let Self { socket, heads } = self.get_mut();
        let mut state = heads.0.lock();
        if state.open_bodies > 0 || state.turn.is_some() {
            return Pin::new(socket).poll_read(cx, buffer);
        }
        if state.bytes == SHORT_HEAD {
            state.wants_turn = true;
            return Poll::Pending;
        }
        let filled = buffer.filled().len();
        let polled = pin!(socket.take((SHORT_HEAD - state.bytes) as u64)).poll_read(cx, buffer);
        state.bytes += buffer.filled().len() - filled;
        polled
    }
}

#[cfg(test)]
mod tests {
    use futures::poll;
    use tokio::io::{AsyncWriteExt, duplex};

    use super::*;

    const LONG: usize = 3 * SHORT_HEAD;

    async fn read(heads: &Heads, socket: impl AsyncRead + Unpin, bytes: usize) {
        let (mut reader, mut buffer) = (heads.reader(socket), vec![0; bytes]);
        heads.drive(pin!(reader.read_exact(&mut buffer))).await;
    }

    #[tokio::test]
    async fn only_a_long_head_waits_for_a_turn_and_keeps_none_while_its_sender_pauses() {
        let (turns, endless) = (TURNS.available_permits(), || tokio::io::repeat(b'x'));
        let all = TURNS.acquire_many(turns as u32).await.unwrap();

        let kept_alive = Heads::default();
        assert!(poll!(pin!(read(&kept_alive, endless(), SHORT_HEAD))).is_ready());
        kept_alive.request_began();
        let body = kept_alive.open_body();
        assert!(poll!(pin!(read(&kept_alive, endless(), LONG))).is_ready(), "a body");
        drop(body);
        assert!(poll!(pin!(read(&kept_alive, endless(), SHORT_HEAD))).is_ready(), "the next short head");
        kept_alive.request_began();

        let (mut sender, socket) = duplex(LONG);
        sender.write_all(&[0; LONG - 1]).await.unwrap();
        let other = Heads::default();
        let (mut paused, mut whole) = (pin!(read(&other, socket, LONG)), pin!(read(&kept_alive, endless(), LONG)));
        assert!(poll!(&mut paused).is_pending());
        assert!(poll!(&mut whole).is_pending(), "a long head that has all arrived");

        drop(all);
        assert!(poll!(&mut paused).is_pending());
        assert!(poll!(&mut whole).is_ready());
        assert_eq!(TURNS.available_permits(), turns);
        sender.write_all(&[0]).await.unwrap();
        assert!(poll!(&mut paused).is_ready());
    }
}
