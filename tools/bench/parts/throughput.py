"""Requests a second, beside the peers and on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from bench import chart, servers, wrk
from bench.run import SERVER_CPU, Run, Table
from bench.servers import DOORPLATE, TITLES, Target
from rig import places, shop
from rig.installation import running
from rig.postgres import Postgres

LOADS = {"card": "Card", "send": "Send", "get": "Get", "stream": "Stream of 20 pieces"}
# The load, the peer, and how many times that peer's rate Doorplate is to reach.
TARGETS = [("card", "axum", 0.85), ("send", "js", 10), ("send", "rust", 0.8), ("get", "js", 5), ("stream", "rust", 2.5)]
# A get picks among this many tasks, so that concurrent ones rarely share a reading.
TASKS_TO_GET = 5_000
CHART = places.ROOT / "docs/performance.svg"


def chosen_loads(run: Run) -> list[str]:
    return [load for load in LOADS if load in run.loads]


def measure(run: Run, target: Target, load: str, connections: int = wrk.CONNECTIONS) -> wrk.Outcome:
    with places.scratch() as folder:
        ids = Path(folder, "tasks")
        if load == "get":
            wrk.fill(target, ids, run.scaled(TASKS_TO_GET, least=100), connections)
        return wrk.measure(run, target, load, ids, connections)


def loads(run: Run) -> None:
    """card, send, get and stream on each server; a run of them all redraws docs/performance.svg"""
    table = Table("Throughput", "Server", "Load", "Per second", "p50 ms", "p99 ms", "CPU µs each", "MiB")
    for name in (name for name in TITLES if name in run.servers):
        with servers.start(name) as target:
            for load in (load for load in chosen_loads(run) if name != "axum" or load == "card"):
                got = measure(run, target, load)
                run.rates[name, load] = got.per_second
                figures = (got.per_second, got.p50_ms, got.p99_ms, got.server_cpu_us, got.server_mib)
                table.row(TITLES[name], LOADS[load], *figures)

    for load, peer, times in TARGETS:
        if {(DOORPLATE, load), (peer, load)} <= run.rates.keys():
            ratio = run.rates[DOORPLATE, load] / run.rates[peer, load]
            run.at_least(f"{LOADS[load]} against {TITLES[peer]}", ratio, times, "times")
    if run.scale == 1 and set(run.servers) >= set(TITLES) and set(run.loads) >= set(LOADS):
        panels = {
            title: {name: rate for (name, of), rate in run.rates.items() if of == load} for load, title in LOADS.items()
        }
        CHART.write_text(chart.draw(panels))


def postgres(run: Run) -> None:
    """the same loads on PostgreSQL, with one replica and with two on the server's core"""
    table = Table("PostgreSQL", "Replicas", "Load", "Per second", "p50 ms", "p99 ms", "Server's core, % busy")
    with ExitStack() as stack:
        database = stack.enter_context(Postgres())
        installation, first, owner = stack.enter_context(running(database.url, cpu=SERVER_CPU))
        door = owner.open_door(shop.create(owner))
        replicas = [Target(first, door)]
        send_rate = load_replicas(run, table, replicas).get("send")
        second = stack.enter_context(installation.serve("--public-url", first.url, cpu=SERVER_CPU))
        load_replicas(run, table, [*replicas, Target(second, door.through(second.url))])
    if send_rate and ("js", "send") in run.rates:
        run.at_least(f"Send on PostgreSQL against {TITLES['js']}", send_rate / run.rates["js", "send"], 3, "times")


def load_replicas(run: Run, table: Table, replicas: list[Target]) -> dict[str, float]:
    rates = {}
    for load in chosen_loads(run):
        share = partial(measure, run, load=load, connections=wrk.CONNECTIONS // len(replicas))
        with ThreadPoolExecutor(len(replicas)) as pool:
            shares = list(pool.map(share, replicas))
        rates[load] = sum(got.per_second for got in shares)
        busy = sum(got.per_second * got.server_cpu_us for got in shares) / 1e4
        p50, p99 = max(got.p50_ms for got in shares), max(got.p99_ms for got in shares)
        table.row(len(replicas), LOADS[load], rates[load], p50, p99, busy)
    return rates
