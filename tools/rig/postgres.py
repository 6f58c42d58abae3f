"""A throwaway PostgreSQL. `python3 -m rig.postgres COMMAND…` runs a command with DOORPLATE_TEST_POSTGRES set to one."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from rig import places
from rig.process import clean_up_on_sigterm, free_port, output_of

# PostgreSQL refuses to run as root.
IS_ROOT = os.geteuid() == 0
AS_OWNER = ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"] if IS_ROOT else []


def program(name: str) -> Path | str:
    """Debian keeps the server's programs off the PATH, in a folder for each major version."""
    installed = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    return max(installed, key=lambda path: float(path.parts[-3]), default=name)


def children_of(parent: int) -> list[int]:
    children = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if int(status.read_text().rpartition(")")[2].split()[1]) == parent:
                children.append(int(status.parent.name))
    return children


class Postgres:
    def __init__(
        self, *, synced: bool = True, standby_of: Self | None = None, tls: tuple[Path, Path] | None = None
    ) -> None:
        """`tls` is a certificate and its key."""
        self._folder = places.scratch()
        self._data = Path(self._folder.name)
        self.port = free_port()
        self._synced, self._primary, self._tls = synced, standby_of, tls
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"

    def __enter__(self) -> Self:
        if IS_ROOT:
            shutil.chown(self._data, "postgres")
        if self._primary:
            copy = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync"]
            self._run("pg_basebackup", f"--dbname={self._primary.url}", *copy)
        else:
            self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        for source, name in zip(self._tls or (), ("server.crt", "server.key"), strict=False):
            shutil.copy(source, self._data / name)
            shutil.chown(self._data / name, self._data.owner())
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\nunix_socket_directories = ''\n"
                f"max_connections = 400\nfsync = {self._synced}\nssl = {bool(self._tls)}\n"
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

    def sql(self, statements: str, url: str | None = None) -> str:
        """What they return: a line for each row, with `|` between its values."""
        plain = ["--no-psqlrc", "--tuples-only", "--no-align", "--quiet"]
        return output_of([program("psql"), *plain, "--command", statements, url or self.url]).strip()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Its connections stay open, and nothing answers on them."""
        postmaster = int((self._data / "postmaster.pid").read_text().split()[0])
        stopped = [postmaster]
        os.kill(postmaster, signal.SIGSTOP)
        try:
            # Only now can it start no further child, and no child's id be freed.
            stopped += children_of(postmaster)
            for child in stopped[1:]:
                os.kill(child, signal.SIGSTOP)
            yield
        finally:
            for process in reversed(stopped):
                os.kill(process, signal.SIGCONT)

    def _run(self, name: str, *arguments: str) -> None:
        output_of([*AS_OWNER, program(name), f"--pgdata={self._data}", *arguments], cwd=self._data)


if __name__ == "__main__":
    clean_up_on_sigterm()
    with Postgres(synced=False) as postgres:
        sys.exit(subprocess.call(sys.argv[1:], env={**os.environ, "DOORPLATE_TEST_POSTGRES": postgres.url}))
