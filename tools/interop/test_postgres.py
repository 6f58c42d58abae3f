"""PostgreSQL as it is rented: behind a pooler, with other defaults, failing over, paused, and losing replies."""

import contextlib
import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig import shop, web
from rig.door import Door, Task, message, result_of
from rig.installation import Installation, Server, running
from rig.pgbouncer import pgbouncer
from rig.postgres import Postgres
from rig.process import wait_until
from rig.provider import ANSWER, Provider
from rig.relay import Relay, Watcher

ROUTES = {
    "direct": None,
    "session": ("session", "default_pool_size = 40"),
    "transaction": ("transaction", "default_pool_size = 4"),
    "transaction-dropping-options": ("transaction", "ignore_startup_parameters = options,extra_float_digits"),
}
SETTINGS = ("transaction_isolation", "synchronous_commit", "idle_in_transaction_session_timeout", "lock_timeout")
READ_SETTINGS = "concat_ws(', ', " + ", ".join(f"current_setting('{name}')" for name in SETTINGS) + ")"


@pytest.fixture
def postgres() -> Iterator[Postgres]:
    with Postgres(synced=False) as postgres:
        yield postgres


def reached(postgres: Postgres, route: str) -> contextlib.AbstractContextManager[str]:
    pooler = ROUTES[route]
    return pgbouncer(postgres, *pooler) if pooler else contextlib.nullcontext(postgres.url)


def url_of(relay: Relay) -> str:
    return f"postgres://postgres@127.0.0.1:{relay.port}/postgres"


def readiness(server: Server) -> int:
    return web.request("GET", f"{server.url}/readyz").status


def status_of_send(door: Door) -> int:
    return door.post("SendMessage", message(shop.QUESTION)).status


def note_settings_of_writes(postgres: Postgres) -> None:
    """Tasks are written in a transaction, and a replica's heartbeat is a statement on its own."""
    postgres.sql(f"""
        CREATE TABLE noted (name text, settings text);
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN INSERT INTO noted VALUES (TG_TABLE_NAME, {READ_SETTINGS}); RETURN NULL; END $$;
        CREATE TRIGGER note AFTER INSERT ON tasks EXECUTE FUNCTION note();
        CREATE TRIGGER note AFTER INSERT ON replicas EXECUTE FUNCTION note();
    """)


def noted_settings(postgres: Postgres) -> str:
    wait_until(lambda: postgres.sql("SELECT count(DISTINCT name) FROM noted") == "2", "both have been written")
    return postgres.sql("SELECT DISTINCT settings FROM noted")


@pytest.mark.parametrize(
    ("route", "isolation"),
    [
        ("direct", "repeatable read"),
        ("direct", "serializable"),
        ("session", "serializable"),
        ("transaction", "repeatable read"),
        ("transaction-dropping-options", "serializable"),
    ],
)
def test_replicas_work_together_whatever_the_route_and_the_defaults(
    postgres: Postgres, provider: Provider, route: str, isolation: str
) -> None:
    postgres.sql(f"ALTER ROLE postgres SET default_transaction_isolation = '{isolation}'")
    postgres.sql("ALTER ROLE postgres SET synchronous_commit = off")
    with reached(postgres, route) as url, Installation(url) as installation, contextlib.ExitStack() as servers:
        # Both start at once, and so contend for the migration.
        starting = [installation.serve("--public-url", "http://127.0.0.1:1") for _ in range(2)]
        for server in starting:
            servers.push(server)
        for server in starting:
            server.wait_until_ready()
        owner = installation.first_owner(starting[0])
        agents = [shop.create(owner), owner.create_model_agent("Thinker", provider.base_url)]
        doors = [door.through(server.url) for door in map(owner.open_door, agents) for server in starting]
        note_settings_of_writes(postgres)

        def converse(number: int) -> str:
            door = doors[number % len(doors)]
            owner.call("PATCH", f"/agents/{agents[0]}", {"description": f"Shop number {number}."})
            return door.get(door.send(shop.QUESTION).completed().id).answer.strip()

        with ThreadPoolExecutor(8) as callers:
            assert set(callers.map(converse, range(80))) == {ANSWER.strip()}
        assert owner.call("GET", "/usage")["totals"]["tasks"] == 80
        assert noted_settings(postgres) == "read committed, on, 10s, 15s"
        assert not any('"ERROR"' in server.log() for server in starting)
        assert ("behind a pooler" in starting[0].log()) == (route != "direct")
        if route.startswith("transaction"):
            # Other programs get the same sessions.
            left = f"SELECT {READ_SETTINGS}, (SELECT count(*) FROM pg_prepared_statements)"
            assert {postgres.sql(left, url) for _ in range(20)} == {f"{isolation}, off, 0, 0|0"}


@pytest.mark.parametrize("route", ["direct", "transaction"])
def test_a_stronger_synchronous_commit_is_kept(postgres: Postgres, route: str) -> None:
    postgres.sql("ALTER ROLE postgres SET synchronous_commit = remote_apply")
    with reached(postgres, route) as url, running(url) as (_, _, owner):
        note_settings_of_writes(postgres)
        owner.open_door(shop.create(owner)).send(shop.QUESTION)
        assert noted_settings(postgres) == "read committed, remote_apply, 10s, 15s"


def test_a_failure_of_the_database_is_not_blamed_on_the_master_key(postgres: Postgres) -> None:
    with running(postgres.url) as (installation, _, _):
        postgres.sql("ALTER TABLE installation RENAME master_key_proof TO other")
        with pytest.raises(RuntimeError, match="exited") as failure, installation.serve():
            pass
    assert "--master-key" not in str(failure.value)


@pytest.mark.parametrize("fate", ["read-only", "silent"])
def test_a_failover_is_followed_although_the_old_connections_stay_open(postgres: Postgres, fate: str) -> None:
    with (
        Postgres(synced=False, standby_of=postgres) as standby,
        Relay(postgres.port) as address,
        running(url_of(address)) as (_, server, owner),
        contextlib.ExitStack() as pause,
    ):
        door = owner.open_door(shop.create(owner))
        before = door.send(shop.QUESTION)
        wait_until(lambda: standby.sql("SELECT count(*) FROM tasks") == "1", "the standby has the task")

        if fate == "silent":
            pause.enter_context(postgres.paused())
        else:
            postgres.sql("ALTER SYSTEM SET default_transaction_read_only = on")
            postgres.sql("SELECT pg_reload_conf()")
        wait_until(lambda: readiness(server) == 503, "it is not ready", 30)
        assert (status_of_send(door), web.request("GET", door.link).status, readiness(server)) == (503, 503, 503)

        standby.sql("SELECT pg_promote()")
        address.target = standby.port
        wait_until(lambda: readiness(server) == 200, "it is ready again", 30)
        assert door.get(before.id) == before
        door.send(shop.QUESTION).completed()
        owner.call("DELETE", f"/agents/{door.url.rpartition('/')[2]}/card-link")
        assert web.request("GET", door.link).status == 404
        assert standby.sql("SELECT count(*) FROM tasks") == "2"


@pytest.mark.parametrize("route", ["direct", "transaction"])
def test_every_kind_of_call_is_refused_while_the_server_is_paused(postgres: Postgres, route: str) -> None:
    with reached(postgres, route) as url, running(url) as (_, server, owner), ThreadPoolExecutor(8) as callers:
        door = owner.open_door(shop.create(owner))
        calls: list[Callable[[], int]] = [
            lambda: status_of_send(door),
            lambda: web.request("GET", door.link).status,
            lambda: web.request("GET", f"{server.url}/agents", headers=owner.headers).status,
            lambda: web.request("PATCH", f"{server.url}/team", {"name": "Quay"}, owner.headers).status,
            lambda: readiness(server),
        ]
        assert [call() for call in calls] == [200] * len(calls)

        with postgres.paused():
            assert list(callers.map(lambda call: call(), calls)) == [503] * len(calls)
            # No other limit ran out first.
            assert "PostgreSQL does not answer" in server.log()
            assert "timed out" not in server.log()

        wait_until(lambda: readiness(server) == 200, "it is ready again", 30)
        assert [call() for call in calls] == [200] * len(calls)


class LostCommit:
    """Has a relay hang up between one commit and its reply."""

    def __init__(self) -> None:
        self._text, self._times = b"", math.inf
        self.happened = threading.Event()

    def of_transaction_with(self, text: str, times: int = 1) -> None:
        self._text, self._times = text.encode(), times

    def __call__(self) -> Watcher:
        seen = 0

        def loses_reply(sent: bytes) -> bool:
            nonlocal seen
            seen = (0 if b"BEGIN\0" in sent else seen) + sent.count(self._text)
            if b"COMMIT\0" not in sent or seen < self._times or self.happened.is_set():
                return False
            self.happened.set()
            return True

        return loses_reply


def test_messages_whose_shared_commit_only_seemed_to_fail_are_answered_and_counted_once(postgres: Postgres) -> None:
    loss = LostCommit()
    with Relay(postgres.port, watch=loss) as relay, running(url_of(relay)) as (_, _, owner):
        door, sent = owner.open_door(shop.create(owner)), 0
        loss.of_transaction_with(shop.QUESTION, times=2)
        with ThreadPoolExecutor(16) as callers:
            while not loss.happened.is_set():
                assert sent < 2_000, "no two messages shared a commit"
                sent += len([task.completed() for task in callers.map(door.send, [shop.QUESTION] * 16)])

        assert owner.call("GET", "/usage")["totals"]["tasks"] == int(postgres.sql("SELECT count(*) FROM tasks")) == sent


def test_a_message_whose_own_commit_only_seemed_to_fail_is_found_by_its_retry(postgres: Postgres) -> None:
    loss = LostCommit()
    with Relay(postgres.port, watch=loss) as relay, running(url_of(relay)) as (_, _, owner):
        door, params = owner.open_door(shop.create(owner)), message(shop.QUESTION)
        loss.of_transaction_with(shop.QUESTION)
        assert door.post("SendMessage", params).status == 503

        task = Task.read(result_of(door.post("SendMessage", params).json())["task"]).completed()

        assert (postgres.sql("SELECT id FROM tasks"), owner.call("GET", "/usage")["totals"]["tasks"]) == (task.id, 1)


def test_an_ending_whose_commit_only_seemed_to_fail_is_charged_once(postgres: Postgres, provider: Provider) -> None:
    loss = LostCommit()
    with Relay(postgres.port, watch=loss) as relay, running(url_of(relay)) as (_, _, owner):
        door = owner.open_door(owner.create_model_agent("Thinker", provider.base_url))
        loss.of_transaction_with("completed")

        assert door.send("Hello").completed().answer == ANSWER

        assert loss.happened.is_set()
        totals = owner.call("GET", "/usage")["totals"]
        assert (totals["tasks"], totals["input_tokens"], totals["output_tokens"]) == (1, 100, 20)
