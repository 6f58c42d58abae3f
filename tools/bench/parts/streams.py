"""What open streams cost in memory."""

import asyncio
import contextlib
import json
import resource
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass

from bench import gateways, servers
from bench.run import SERVER_CPU, Run, Table
from bench.servers import DOORPLATE, TITLES, Target
from rig import web
from rig.door import COMPLETED, Door, envelope, message, piece_of, result_of, state_of
from rig.installation import running
from rig.provider import Provider, is_whole
from rig.web import Json

# What a server may have open besides its streams.
OTHER_FILES = 200


@contextlib.contextmanager
def model_agent() -> Iterator[Target]:
    with Provider() as provider, running(cpu=SERVER_CPU) as (_, server, owner):
        yield Target(server, owner.open_door(owner.create_model_agent("Shop", provider.base_url, is_tested=True)))


async def events_of(reader: asyncio.StreamReader) -> AsyncIterator[Json]:
    """Reads a chunked reply by hand: an HTTP client would take more of the load's core than 5,000 streams leave."""
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    if b"text/event-stream" not in head:
        raise web.RefusedError(f"no event stream: {head[:200]!r}")
    pending = b""
    while size := int(await reader.readuntil(b"\r\n"), 16):
        *lines, pending = (pending + (await reader.readexactly(size + 2))[:-2]).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                yield result_of(json.loads(line.removeprefix(b"data:")))


class Crowd:
    """Many slow streams at once."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.open = self.most_open = 0
        self.peak_mib = 0.0
        # Stays inside any server's listen backlog.
        self.opening = asyncio.Semaphore(100)

    async def hold(self, count: int) -> list[BaseException]:
        """The failures, after all streams have ended."""
        streams = (asyncio.wait_for(self.follow(self.target.door), 300) for _ in range(count))
        outcomes = asyncio.gather(*streams, return_exceptions=True)
        while not outcomes.done():
            self.peak_mib = max(self.peak_mib, self.target.server.anonymous_mib())
            await asyncio.sleep(0.1)
        return [outcome for outcome in outcomes.result() if outcome]

    async def follow(self, door: Door) -> None:
        body = json.dumps(envelope("SendStreamingMessage", message("slow")))
        headers = {**door.headers, "Host": "127.0.0.1", "Content-Type": "application/json", "Content-Length": len(body)}
        head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        with contextlib.ExitStack() as stack:
            async with self.opening:
                reader, writer = await asyncio.open_connection("127.0.0.1", web.loopback_port(door.url))
                stack.callback(writer.close)
                writer.write(f"POST {door.url.removeprefix(door.origin)} HTTP/1.1\r\n{head}\r\n{body}".encode())
                events = events_of(reader)
                last = await anext(events)
            self.open += 1
            self.most_open = max(self.most_open, self.open)
            answer = ""
            try:
                async for last in events:
                    answer += piece_of(last)
            finally:
                self.open -= 1
        if not is_whole(answer) or state_of(last) != COMPLETED:
            raise web.RefusedError(f"{len(answer)} bytes of the answer, then {last}")


@dataclass(frozen=True)
class Held:
    idle_mib: float
    kib_each: float


def hold(table: Table, name: str, target: Target, count: int) -> Held:
    """The server must be fresh: a used one hides streams in memory that it has freed."""
    # So that what is loaded on first use is not charged to the crowd.
    list(target.door.stream(target.stream_text))
    idle, crowd = target.server.anonymous_mib(), Crowd(target)
    failures = asyncio.run(crowd.hold(count))
    each = (crowd.peak_mib - idle) * 1024 / max(1, crowd.most_open)
    table.row(TITLES[name], count, crowd.most_open, count - len(failures), idle, crowd.peak_mib, each)
    if failures or crowd.most_open < count:
        raise RuntimeError(f"{crowd.most_open} of {count} streams were open at once. Failures: {failures[:3]!r}")
    return Held(idle, each)


COLUMNS = ("Server", "Streams", "Open at once", "Whole", "Idle MiB", "Peak MiB", "KiB each")


def open_streams(run: Run) -> None:
    """memory for each of 500 open streams, Doorplate's connection to the model included"""
    table, count, each = Table("Memory per open stream", *COLUMNS), run.scaled(500), {}
    for name in (name for name in TITLES if name in run.servers):
        if name == DOORPLATE:
            with model_agent() as target:
                each[name] = hold(table, name, target, count).kib_each
        elif name != "axum":
            with servers.start(name) as target:
                each[name] = hold(table, name, target, count).kib_each
    if {DOORPLATE, "js"} <= each.keys():
        run.at_most("Memory per open stream against the JS SDK", each[DOORPLATE] / each["js"], 0.5, "times")


def crowd(run: Run) -> None:
    """5,000 slow streams at once through the model engine"""
    count = run.scaled(5_000)
    with model_agent() as target:
        hold(Table("A crowd of slow streams", *COLUMNS), DOORPLATE, target, count)
    run.judge("Slow streams at once that arrive whole", f"{count:,}", "all", holds=True)


def upstream_streams(run: Run) -> None:
    """memory with 10,000 slow streams open in front of an agent"""
    wanted = run.scaled(10_000)
    # Each stream takes a socket on either side of the server.
    count = min(wanted, (resource.getrlimit(resource.RLIMIT_NOFILE)[0] - OTHER_FILES) // 2)
    with gateways.upstream(gateways.AGENT) as behind, gateways.doorplate(behind) as fronting:
        held = hold(Table("Open streams in front of an agent", *COLUMNS), DOORPLATE, fronting.target, count)
    what = f"Memory with {wanted:,} open upstream streams"
    if count < wanted:
        what += f", extrapolated from the {count:,} that `ulimit -n` allows"
    run.at_most(what, held.idle_mib + held.kib_each * wanted / 1024, 400, "MiB")
