"""A throwaway installation of the real binary."""

import contextlib
import secrets
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from rig import places
from rig.owner import Owner
from rig.process import Process, free_port, output_of

EMAIL = "owner@example.com"
PASSWORD = "a password for one run"


class Server(Process):
    ready_path = "/readyz"


class Installation:
    """A data folder, and optionally a PostgreSQL database, on which servers can come and go."""

    def __init__(self, database_url: str | None = None) -> None:
        self._folder = places.scratch()
        self.folder = Path(self._folder.name)
        self._settings = {"DOORPLATE_DATA_DIR": str(self.folder / "data")}
        if database_url:
            self._settings |= {"DOORPLATE_DATABASE_URL": database_url, "DOORPLATE_MASTER_KEY": secrets.token_hex(32)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._folder.cleanup()

    def serve(
        self, *flags: str, port: int | None = None, cpu: int | None = None, wrapper: Sequence[str] = ()
    ) -> Server:
        """`wrapper` is a command that runs the server in its own place."""
        port = port or free_port()
        command = [*wrapper, str(places.binary()), "serve", "--listen", f"127.0.0.1:{port}", *flags]
        return Server(command, port, env=self._settings, cpu=cpu)

    def run(self, *words: str | Path, stdin: str = "") -> str:
        """What `doorplate WORDS…` prints."""
        return output_of([places.binary(), *words], stdin, self._settings)

    def first_owner(self, server: Server) -> Owner:
        """The operator, whose connections and counterparties may therefore be on loopback."""
        return Owner(server.url, self.add_team(EMAIL))

    def add_team(self, email: str) -> str:
        """Returns its admin's token."""
        self.run("admin", "create-user", "--email", email, "--team", "Harbour Supplies", stdin=PASSWORD)
        return self.run("admin", "create-token", "--email", email).strip()


@contextlib.contextmanager
def running(database_url: str | None = None, *, cpu: int | None = None) -> Iterator[tuple[Installation, Server, Owner]]:
    """The usual case: one server and its first owner."""
    with Installation(database_url) as installation, installation.serve(cpu=cpu) as server:
        yield installation, server, installation.first_owner(server)
