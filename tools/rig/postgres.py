"""A throwaway PostgreSQL. `python3 -m rig.postgres COMMAND…` runs a command with DOORPLATE_TEST_POSTGRES set to one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Self

from rig import places
from rig.process import clean_up_on_sigterm, free_port, output_of

# PostgreSQL refuses to run as root.
IS_ROOT = os.geteuid() == 0


def program(name: str) -> Path | str:
    """Debian keeps the server's programs off the PATH, in a folder for each major version."""
    installed = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    return max(installed, key=lambda path: float(path.parts[-3]), default=name)


class Postgres:
    def __init__(self, *, synced: bool = True) -> None:
        self._folder = places.scratch()
        self._data = Path(self._folder.name)
        self._port = free_port()
        self._synced = synced
        self.url = f"postgres://postgres@127.0.0.1:{self._port}/postgres"

    def __enter__(self) -> Self:
        if IS_ROOT:
            shutil.chown(self._data, "postgres")
        self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self._port}\nunix_socket_directories = ''\n"
                f"max_connections = 400\nfsync = {self._synced}\n"
            )
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if (self._data / "postmaster.pid").exists():
            self.crash()
        self._folder.cleanup()

    def start(self) -> None:
        self._run("pg_ctl", "start", "--wait", f"--log={self._data}/server.log")

    def crash(self) -> None:
        """Stops without a checkpoint, so that the next start has to recover from the log."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def _run(self, name: str, *arguments: str) -> None:
        as_user = ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"] if IS_ROOT else []
        output_of([*as_user, program(name), f"--pgdata={self._data}", *arguments], cwd=self._data)


if __name__ == "__main__":
    clean_up_on_sigterm()
    with Postgres(synced=False) as postgres:
        sys.exit(subprocess.call(sys.argv[1:], env={**os.environ, "DOORPLATE_TEST_POSTGRES": postgres.url}))
