"""Whether memory and speed hold as the database grows to a million tasks."""

import functools
from dataclasses import dataclass
from pathlib import Path

from bench import wrk
from bench.run import SERVER_CPU, Run, Table
from bench.servers import Target
from rig import shop
from rig.installation import Installation, running
from rig.owner import Owner

SMALL, LARGE = 1_000, 1_000_000
# Send is last, because it makes the small database less small.
LOADS = {"get": "Get of a random task", "list": "List", "send": "Send"}
# What allocators and caches that are still filling may add after the first quarter.
FLAT_WITHIN = 1.25


@dataclass
class Store:
    """An installation that is filled through its door, as a real one is."""

    installation: Installation
    owner: Owner
    agent: str
    target: Target
    ids: Path
    tasks: int = 0

    def fill_to(self, count: int) -> None:
        self.tasks += wrk.fill(self.target, self.ids, count - self.tasks)


@functools.cache
def store_of(run: Run) -> Store:
    """One for the whole run, because filling it takes minutes."""
    installation, server, owner = run.kept.enter_context(running(cpu=SERVER_CPU))
    agent = shop.create(owner)
    return Store(installation, owner, agent, Target(server, owner.open_door(agent)), installation.folder / "ids")


def million(run: Run) -> None:
    """memory over a million sends, and send, get and list then against a small database"""
    store, large = store_of(run), run.scaled(LARGE, least=2 * SMALL)

    def rates() -> list[float]:
        return [wrk.measure(run, store.target, load, store.ids).per_second for load in LOADS]

    store.fill_to(SMALL)
    when_small = rates()

    table, memory = Table("Memory while filling", "Sends", "MiB"), []
    for quarter in range(1, 5):
        store.fill_to(large * quarter // 4)
        memory.append(store.target.server.anonymous_mib())
        table.row(store.tasks, memory[-1])
    run.at_most(f"Memory after {large:,} sends against a quarter of them", memory[-1] / memory[0], FLAT_WITHIN, "times")

    table = Table("Requests a second by stored tasks", "Load", f"{SMALL:,} tasks", f"{large:,} tasks")
    for title, before, after in zip(LOADS.values(), when_small, rates(), strict=True):
        table.row(title, before, after)
        run.at_least(f"{title}: speed kept at {large:,} tasks", after / before * 100, 80, "%")
