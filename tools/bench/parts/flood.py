"""Whether strangers can slow a partner down."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from bench import servers, wrk
from bench.run import Run, Table, milliseconds, p99
from bench.servers import DOORPLATE, Target


def turn_times(target: Target, seconds: float) -> list[float]:
    deadline, times = time.monotonic() + seconds, list[float]()
    while time.monotonic() < deadline or len(times) < 2:
        times.append(milliseconds(lambda: target.door.send(target.send_text).completed()))
    return times


def flood(run: Run) -> None:
    """a good partner's turns while made-up keys and links pour in as fast as the server refuses them"""
    table = Table("A partner during a flood", "Flood", "Refusals a second", "Turn, median ms", "Turn, p99 ms", "MiB")
    with servers.start(DOORPLATE) as target, ThreadPoolExecutor(1) as pool:
        times = turn_times(target, run.seconds)
        table.row("none", 0, statistics.median(times), p99(times), target.server.anonymous_mib())
        for kind in ("bad keys", "bad links"):
            flooding = pool.submit(wrk.load, target, kind, run.seconds)
            times = turn_times(target, run.seconds)
            refusals = flooding.result().per_second
            table.row(kind, refusals, statistics.median(times), p99(times), target.server.anonymous_mib())
