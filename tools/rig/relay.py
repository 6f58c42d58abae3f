"""A TCP relay on loopback. It stands for a host name that a failover moves, or for a network that loses a reply."""

import contextlib
import selectors
import socket
import ssl
import threading
from collections.abc import Callable
from typing import Self

# Is given all that a connection's client sends, and says whether to hang up in place of passing on the next reply.
Watcher = Callable[[bytes], bool]


class Relay:
    """New connections go to `target`, and open ones stay where they are. With `tls`, clients must speak that."""

    def __init__(
        self, target: int, *, watch: Callable[[], Watcher] | None = None, tls: ssl.SSLContext | None = None
    ) -> None:
        self.target = target
        self._watch, self._tls = watch, tls
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = int(self._listener.getsockname()[1])

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        watcher, loses_reply = self._watch and self._watch(), False
        with contextlib.suppress(OSError), contextlib.ExitStack() as opened:
            client = opened.enter_context(self._tls.wrap_socket(client, server_side=True) if self._tls else client)
            server = opened.enter_context(socket.create_connection(("127.0.0.1", self.target)))
            selector = opened.enter_context(selectors.DefaultSelector())
            for side in (client, server):
                side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                selector.register(side, selectors.EVENT_READ)
            while True:
                for ready, _ in selector.select():
                    source, sink = (client, server) if ready.fileobj is client else (server, client)
                    data = source.recv(1 << 16)
                    if not data or (source is server and loses_reply):
                        return
                    if source is client and watcher:
                        loses_reply |= watcher(data)
                    sink.sendall(data)
