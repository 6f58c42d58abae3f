"""HTTP to loopback and nowhere else."""

import contextlib
import http.client
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

Json = dict[str, Any]
# What a call to a server that is down, or goes down, can raise.
CONNECTION_ERRORS = (OSError, http.client.HTTPException)


class RefusedError(Exception):
    """The server answered, but not with what was asked for."""


@dataclass(frozen=True)
class Reply:
    url: str
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def ok(self) -> Self:
        if not 200 <= self.status < 300:
            raise RefusedError(f"HTTP {self.status} from {self.url}: {self.body[:500]!r}")
        return self

    def json(self) -> Json:
        document: Json = json.loads(self.ok().body or b"{}")
        return document


def loopback_port(url: str) -> int:
    address = urlsplit(url)
    if (address.scheme, address.hostname) != ("http", "127.0.0.1") or not address.port:
        raise ValueError(f"only http://127.0.0.1:PORT is called, not {url}")
    return address.port


@contextlib.contextmanager
def opened(
    method: str, url: str, body: Json | bytes | list[bytes] | None = None, headers: Mapping[str, str] | None = None
) -> Iterator[http.client.HTTPResponse]:
    """The reply, with its body still to be read."""
    port, headers = loopback_port(url), dict(headers or {})
    if isinstance(body, dict):
        body, headers["Content-Type"] = json.dumps(body).encode(), "application/json"
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request(method, url.removeprefix(f"http://127.0.0.1:{port}") or "/", body, headers)
        with connection.getresponse() as response:
            yield response


def request(method: str, url: str, body: Json | bytes | None = None, headers: Mapping[str, str] | None = None) -> Reply:
    with opened(method, url, body, headers) as response:
        return Reply(url, response.status, response.headers, response.read())


def events(url: str, body: Json, headers: Mapping[str, str] | None = None) -> Iterator[str]:
    """The data of each server-sent event, as it arrives."""
    with opened("POST", url, body, headers) as response:
        if response.headers.get_content_type() != "text/event-stream":
            raise RefusedError(f"HTTP {response.status} and no event stream: {response.read(500)!r}")
        for line in response:
            # A line without its end was cut off with the connection.
            if line.startswith(b"data:") and line.endswith(b"\n"):
                yield line.removeprefix(b"data:").decode().strip()
