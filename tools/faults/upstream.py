"""Kills and stops servers while upstream agents work on their tasks."""

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from faults.fronted import CountingAgent, Fronted
from rig.installation import Installation, Server
from rig.owner import Owner
from rig.postgres import Postgres

Fault = Callable[[Server], None]

SHORT_GRACE = ("--grace-seconds", "1")
# The server stores an upstream task's id within milliseconds of learning it. This leaves room for a slow disk.
STORING_SECONDS = 0.5


class Trial:
    def __init__(self, fronted: list[Fronted]) -> None:
        self._fronted = fronted
        self._recoveries: list[float] = []

    def interrupt(self, victim: Server, fault: Fault) -> None:
        """Begins tasks on the victim, and ends it at a random moment while further messages arrive."""
        for each in self._fronted:
            each.begin_tasks(victim.url)
        time.sleep(STORING_SECONDS)
        with ThreadPoolExecutor() as pool:
            senders = [pool.submit(each.send_until_gone, victim.url) for each in self._fronted]
            time.sleep(random.uniform(0.05, 0.3))
            fault(victim)
        for each, sender in zip(self._fronted, senders, strict=True):
            sender.result()
            each.finish_some_upstream()

    def await_recovery(self, server: Server) -> None:
        start = time.monotonic()
        for each in self._fronted:
            each.await_recovery(server.url)
        self._recoveries.append(time.monotonic() - start)

    def audit(self, server: Server) -> str:
        lines = [f"A2A {each.agent.revision}: {each.audit(server.url)}" for each in self._fronted]
        summary = f"none ran twice or was cancelled upstream; all had ended after {max(self._recoveries):.1f} s at most"
        return "\n  ".join([summary, *lines])


@contextmanager
def trial_of(owner: Owner) -> Iterator[Trial]:
    with CountingAgent("1.0") as current, CountingAgent("0.3") as older:
        yield Trial([Fronted(owner, current), Fronted(owner, older)])


def restart(fault: Fault, times: int) -> str:
    """On SQLite, where the next start takes the tasks up."""
    with ExitStack() as stack:
        installation = stack.enter_context(Installation())
        server = stack.enter_context(installation.serve(*SHORT_GRACE))
        trial = stack.enter_context(trial_of(installation.first_owner(server)))
        for _ in range(times):
            trial.interrupt(server, fault)
            server = stack.enter_context(installation.serve(*SHORT_GRACE, port=server.port))
            trial.await_recovery(server)
        return trial.audit(server)


def lose_replica(fault: Fault, times: int) -> str:
    """On PostgreSQL. No other replica runs until the survivor has ended the victim's tasks."""
    with ExitStack() as stack:
        installation = stack.enter_context(Installation(stack.enter_context(Postgres()).url))
        survivor = stack.enter_context(installation.serve())
        trial = stack.enter_context(trial_of(installation.first_owner(survivor)))
        for _ in range(times):
            with installation.serve(*SHORT_GRACE) as victim:
                trial.interrupt(victim, fault)
            trial.await_recovery(survivor)
        return trial.audit(survivor)
