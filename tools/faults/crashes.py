"""Kills servers and databases under load."""

import time
from contextlib import ExitStack

from faults.traffic import Traffic
from rig.installation import Installation, running
from rig.postgres import Postgres
from rig.provider import Provider

OUTAGE_SECONDS = 3


def kill_sqlite(times: int) -> str:
    with ExitStack() as stack:
        provider = stack.enter_context(Provider())
        installation, server, owner = stack.enter_context(running())
        traffic = Traffic(owner, provider, [server.url])
        with traffic.flowing():
            for _ in range(times):
                traffic.await_answers()
                server.kill()
                server = stack.enter_context(installation.serve(port=server.port))
        return traffic.audit(server.url)


def kill_replicas(times: int) -> str:
    """Two replicas are killed in turn. The last victim never returns, so the survivor has to end its tasks."""
    with ExitStack() as stack:
        provider, database = stack.enter_context(Provider()), stack.enter_context(Postgres())
        installation = stack.enter_context(Installation(database.url))
        survivor, victim = (stack.enter_context(installation.serve()) for _ in range(2))
        traffic = Traffic(installation.first_owner(survivor), provider, [survivor.url, victim.url])
        with traffic.flowing():
            for left in reversed(range(times)):
                traffic.await_answers()
                victim.kill()
                if left:
                    survivor, victim = stack.enter_context(installation.serve(port=victim.port)), survivor
        return traffic.audit(survivor.url)


def restart_postgres(times: int) -> str:
    with Provider() as provider, Postgres() as database, running(database.url) as (_installation, server, owner):
        traffic = Traffic(owner, provider, [server.url])
        with traffic.flowing():
            for _ in range(times):
                traffic.await_answers()
                database.crash()
                time.sleep(OUTAGE_SECONDS)
                database.start()
            traffic.await_answers()
        return traffic.audit(server.url)
