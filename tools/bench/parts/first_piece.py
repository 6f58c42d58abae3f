"""How much later the first piece of an answer arrives through Doorplate than directly."""

import json
import socket
import statistics
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import product
from urllib.parse import urlsplit

from bench import gateways, wrk
from bench.gateways import COMPLETIONS, FLOOR, GATEWAYS, IN_PIECES, MODEL, UPSTREAMS
from bench.run import Run, Table, p99
from bench.servers import DOORPLATE, Target
from rig import web
from rig.door import Door, envelope, message
from rig.provider import PIECE, PIECES
from rig.web import Json

SENTENCE = PIECE.strip().encode()
LAST_CHUNK = b"\r\n0\r\n\r\n"
# So many that the load's rate follows from their pauses, and hardly from how soon they are answered.
PACED_CONNECTIONS = 128
# Keeps the timed streams from being a load of their own.
PAUSE_SECONDS = 0.005


class Probe:
    """Times streams on one open connection. It parses nothing, since a client's own work would blur a millisecond."""

    def __init__(self, url: str, headers: Mapping[str, str], body: Callable[[], Json]) -> None:
        self.port, self.body = web.loopback_port(url), body
        headers = {**headers, "Host": "127.0.0.1", "Content-Type": "application/json"}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        self.head = f"POST {urlsplit(url).path} HTTP/1.1\r\n{lines}"

    def connect(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def milliseconds(self, connection: socket.socket) -> float:
        body = json.dumps(self.body())
        request = f"{self.head}Content-Length: {len(body)}\r\n\r\n{body}".encode()
        start, first, reply = time.perf_counter(), 0.0, b""
        connection.sendall(request)
        while not reply.endswith(LAST_CHUNK):
            reply += (more := connection.recv(65536))
            if not first and SENTENCE in reply:
                first = time.perf_counter()
            if not more or not reply.startswith(b"HTTP/1.1 200"):
                break
        if reply.count(SENTENCE) != PIECES:
            raise web.RefusedError(f"not the whole answer: {reply[-500:]!r}")
        return (first - start) * 1000


def door_probe(door: Door) -> Probe:
    return Probe(door.url, door.headers, lambda: envelope("SendStreamingMessage", message(IN_PIECES)))


def native_probe(kind: str, door: Door) -> Probe:
    """Speaks the upstream's own protocol."""
    return Probe(door.url, {}, lambda: gateways.completion(IN_PIECES)) if kind == MODEL else door_probe(door)


def sample(probes: list[Probe], seconds: int) -> list[list[float]]:
    """They take turns, so that both meet the same machine."""
    times, deadline = [list[float]() for _ in probes], time.monotonic() + seconds
    with probes[0].connect() as one, probes[1].connect() as other:
        while time.monotonic() < deadline or len(times[0]) < 2:
            for probe, connection, own in zip(probes, (one, other), times, strict=True):
                own.append(probe.milliseconds(connection))
                time.sleep(PAUSE_SECONDS)
    return times


def sample_at_half_load(run: Run, target: Target, load: str, probes: list[Probe]) -> tuple[float, list[list[float]]]:
    """Beside half as many streams a second as the server can serve. Returns the rate that was reached too."""
    full = wrk.load(target, load, run.seconds).per_second
    wrk.settle(target)
    pause_ms = PACED_CONNECTIONS / (full / 2) * 1000
    with ThreadPoolExecutor(1) as pool, run.attached(target.server):
        half = pool.submit(wrk.load, target, load, run.seconds, connections=PACED_CONNECTIONS, pause_ms=pause_ms)
        times = sample(probes, run.seconds)
        return half.result().per_second, times


def samples(run: Run, gateway: str, kind: str) -> dict[str, tuple[float, list[list[float]]]]:
    with ExitStack() as servers:
        behind, load = servers.enter_context(gateways.upstream(kind)), "stream"
        if gateway == DOORPLATE:
            target = servers.enter_context(gateways.doorplate(behind)).target
            through = door_probe(target.door)
        else:
            target = servers.enter_context(gateways.OTHERS[gateway](behind))
            through, load = native_probe(kind, target.door), COMPLETIONS[load] if kind == MODEL else load
        probes = [native_probe(kind, behind.door), through]
        wrk.warm_up(target, load)
        idle = sample(probes, run.seconds)
        return {"idle": (0.0, idle), "at half load": sample_at_half_load(run, target, load, probes)}


def first_piece(run: Run) -> None:
    """the time that Doorplate and the floor add to the first piece of an agent and of a model, idle and at half load"""
    times = ("Timed", "Directly, median", "p99", "Through", "p99")
    table = Table("Milliseconds to the first piece", "In front of", "Gateway", "Other streams a second", *times)
    for kind, gateway in product(run.upstreams, (name for name in (DOORPLATE, FLOOR) if name in run.servers)):
        for state, (rate, (directly, through)) in samples(run, gateway, kind).items():
            medians, tails = [statistics.median(directly), statistics.median(through)], [p99(directly), p99(through)]
            table.row(
                UPSTREAMS[kind], GATEWAYS[gateway], rate, len(through), medians[0], tails[0], medians[1], tails[1]
            )
            if gateway != DOORPLATE:
                continue
            what = f"Added to the first piece of {UPSTREAMS[kind]}, {state}"
            run.at_most(f"{what}, median", medians[1] - medians[0], 1, "ms")
            if rate:
                run.at_most(f"{what}, 99th percentile", tails[1] - tails[0], 5, "ms")
