"""Somebody's server that takes push notifications and alerts."""

import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self

from rig.process import wait_until


@dataclass(frozen=True)
class Post:
    path: str
    # By their names in lower case.
    headers: dict[str, str]
    body: str
    status: int | None


class Receiver:
    def __init__(self) -> None:
        # None leaves a request unanswered.
        self.status: int | None = 200
        self.posts: list[Post] = []
        self._closing = threading.Event()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body, status = self.rfile.read(int(self.headers["Content-Length"])).decode(), receiver.status
                headers = {name.lower(): value for name, value in self.headers.items()}
                receiver.posts.append(Post(self.path, headers, body, status))
                if status is None:
                    receiver._closing.wait()
                    return
                self.send_response(status)
                self.end_headers()

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def taken(self, path: str, holding: str = "") -> Post:
        """Waits for a request to `path` that it answers with 200, and whose body is `holding` that text."""

        def found() -> list[Post]:
            return [post for post in self.posts if (post.path, post.status) == (path, 200) and holding in post.body]

        wait_until(found, f"the receiver has taken {holding!r} at {path}", seconds=120)
        return found()[0]
