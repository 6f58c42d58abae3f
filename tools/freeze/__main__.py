import argparse
import json
import os
import time
from datetime import UTC, datetime

from freeze import replies
from freeze.database import Database, PostgresDatabase, SqliteDatabase
from freeze.filling import PROVIDER_KEY, PUBLIC_URL, Filling
from freeze.leftovers import leave_unfinished_work
from freeze.upstream import KEY, PORT, Upstream
from rig import places
from rig.installation import PASSWORD, Installation
from rig.postgres import Postgres
from rig.process import clean_up_on_sigterm, free_port, wait_until
from rig.provider import Provider

FIXTURES = places.ROOT / "server/tests/fixtures"
MASTER_KEY = "7e57" * 16
FLAGS = [f"--public-url={PUBLIC_URL}", f"--master-key={MASTER_KEY}", "--allow-outbound=127.0.0.1/32"]


def freeze(installation: Installation, database: Database) -> None:
    port, day = free_port(), datetime.now(UTC).date()
    with Provider() as provider, Upstream() as upstream:
        with installation.serve(*FLAGS, port=port) as server:
            [data_format] = database.run("SELECT max(version) FROM seaql_migrations")
            folder = FIXTURES / data_format / database.name
            if folder.exists():
                raise SystemExit(f"{folder} exists, and a released format is frozen only once.")
            filling = Filling(installation, server, provider, upstream)
            filling.fill()
            wait_until(lambda: database.run("SELECT name FROM jobs"), "the background jobs have run")
        with installation.serve(*FLAGS, port=port) as server:
            unfinished = leave_unfinished_work(installation, server, database, provider)
        dump, frozen_at = database.dump(), time.time_ns() // 10**6
        # The test also starts a server on the dump and asks in this order, so reads leave the same traces there.
        with installation.serve(*FLAGS, port=port) as server:
            exchanges = replies.record(server.url, filling)
    if datetime.now(UTC).date() != day:
        raise SystemExit("The date changed meanwhile, and the test takes all usage to be of one day. Run it again.")

    facts = {
        "notice": "Test data. These secrets open nothing but this fixture.",
        "frozen_at": frozen_at,
        "flags": FLAGS,
        "password": PASSWORD,
        "provider": {"url": provider.base_url, "key": PROVIDER_KEY},
        "upstream": {"port": PORT, "key": KEY, "documents": upstream.documents},
        "unfinished": unfinished,
        **filling.facts,
    }
    folder.mkdir(parents=True)
    (folder / "dump.sql").write_text(dump)
    (folder / "facts.json").write_text(json.dumps(facts, ensure_ascii=False, indent=1) + "\n")
    lines = (json.dumps(exchange, ensure_ascii=False, separators=(",", ":")) + "\n" for exchange in exchanges)
    (folder / "replies.jsonl").write_text("".join(lines))
    print(f"{folder}: {len(exchanges)} replies")


def main() -> None:
    parser = argparse.ArgumentParser(prog="freeze", description="Writes a fixture for SQLite and one for PostgreSQL.")
    parser.add_argument("binary", help="the path of a released doorplate")
    os.environ[places.BINARY_VARIABLE] = parser.parse_args().binary
    clean_up_on_sigterm()
    with Installation() as installation:
        freeze(installation, SqliteDatabase(installation.folder / "data/doorplate.db"))
    with Postgres(synced=False) as postgres, Installation(postgres.url) as installation:
        freeze(installation, PostgresDatabase(postgres.url))


main()
