"""What the parts of one run share: its settings, its cores and its report."""

import os
import signal
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from rig.process import Process

CORES = sorted(os.sched_getaffinity(0))
# The load's core also runs this program, and so whatever answers behind the server, and PostgreSQL.
SERVER_CPU, LOAD_CPU = CORES[0], CORES[-1]


@dataclass(eq=False)
class Run:
    seconds: int
    scale: float
    servers: Sequence[str]
    loads: Sequence[str]
    upstreams: Sequence[str]
    features: Sequence[str]
    # A profiler's command, without the process id that ends it.
    attach: Sequence[str]
    # Servers that several parts use, and that end with the run.
    kept: ExitStack = field(default_factory=ExitStack)
    rates: dict[tuple[str, str], float] = field(default_factory=dict)
    targets: list[tuple[str, str, str, str]] = field(default_factory=list)
    missed: int = 0

    def scaled(self, count: int, least: int = 1) -> int:
        return max(least, round(count * self.scale))

    @contextmanager
    def attached(self, server: Process) -> Iterator[None]:
        if not self.attach:
            yield
            return
        with subprocess.Popen([*self.attach, str(server.pid)]) as profiler:
            try:
                yield
            finally:
                profiler.send_signal(signal.SIGINT)

    def at_least(self, what: str, measured: float, target: float, unit: str) -> None:
        self.judge(what, f"{figure(measured)} {unit}", f"at least {target:g} {unit}", measured >= target)

    def at_most(self, what: str, measured: float, target: float, unit: str) -> None:
        self.judge(what, f"{figure(measured)} {unit}", f"at most {target:g} {unit}", measured <= target)

    def judge(self, what: str, measured: str, target: str, holds: bool) -> None:
        self.targets.append((what, measured, target, "met" if holds else "MISSED"))
        self.missed += not holds


def figure(value: float) -> str:
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.3g}"


class Table:
    """Markdown, printed a row at a time, so that a long part shows its progress."""

    def __init__(self, title: str, *columns: str) -> None:
        print(f"\n## {title}\n")
        self.row(*columns)
        self.row(*["---"] * len(columns))

    def row(self, *cells: str | float) -> None:
        print("|", " | ".join(cell if isinstance(cell, str) else figure(cell) for cell in cells), "|", flush=True)


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def median_milliseconds(action: Callable[[], object], times: int) -> float:
    return statistics.median(milliseconds(action) for _ in range(times))


def p99(samples: Iterable[float]) -> float:
    return statistics.quantiles(samples, n=100, method="inclusive")[-1]
