"""What sends cost while settings change, which empties whatever the server keeps of them."""

import threading
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from bench import gateways, wrk
from bench.gateways import UPSTREAMS, Fronting
from bench.run import Run, Table
from bench.servers import Target

CHANGES_PER_SECOND = 5
# The changes' own work is part of it.
MOST_CPU = 1.2


def changes_to(fronting: Fronting) -> dict[str, Callable[[], object]]:
    owner, other = fronting.owner, fronting.owner.create_agent("Other")
    partner = owner.call("GET", "/partners")["items"][0]["id"]

    def edit(path: str, field: str) -> Callable[[], object]:
        return lambda: owner.call("PATCH", path, {field: f"Edition {uuid.uuid4().hex}"})

    return {
        "another agent": edit(f"/agents/{other}", "description"),
        "the called agent": edit(f"/agents/{fronting.agent}", "description"),
        "the calling partner": edit(f"/partners/{partner}", "name"),
    }


def measure_beside(run: Run, target: Target, change: Callable[[], object]) -> tuple[wrk.Outcome, int]:
    """Returns the number of changes too."""
    done = threading.Event()

    def keep_changing() -> int:
        count = 0
        while not done.wait(1 / CHANGES_PER_SECOND):
            change()
            count += 1
        return count

    wrk.warm_up(target, "send")
    with ThreadPoolExecutor(1) as pool, run.attached(target.server):
        changing = pool.submit(keep_changing)
        try:
            outcome = wrk.load(target, "send", run.seconds)
        finally:
            done.set()
        return outcome, changing.result()


def changes(run: Run) -> None:
    """sends in front of an agent and of a model, while settings change five times a second"""
    columns = ("In front of", "Changes to", "Changes", "CPU µs each", "Per second", "p50 ms", "p99 ms")
    table = Table("Sends while settings change", *columns)
    for kind in run.upstreams:
        with gateways.upstream(kind) as behind, gateways.doorplate(behind) as fronting:
            quiet = wrk.measure(run, fronting.target, "send")
            table.row(UPSTREAMS[kind], "nothing", 0, quiet.server_cpu_us, quiet.per_second, quiet.p50_ms, quiet.p99_ms)
            for subject, change in changes_to(fronting).items():
                got, count = measure_beside(run, fronting.target, change)
                table.row(UPSTREAMS[kind], subject, count, got.server_cpu_us, got.per_second, got.p50_ms, got.p99_ms)
                what = f"In front of {UPSTREAMS[kind]}: CPU for a send beside changes to {subject}"
                run.at_most(what, got.server_cpu_us / quiet.server_cpu_us, MOST_CPU, "times")
