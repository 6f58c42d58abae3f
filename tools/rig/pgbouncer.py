"""A throwaway PgBouncer in front of a throwaway PostgreSQL."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from rig import places
from rig.postgres import AS_OWNER, Postgres
from rig.process import Process, free_port


@contextlib.contextmanager
def pgbouncer(postgres: Postgres, mode: str, *settings: str) -> Iterator[str]:
    """Yields the database's URL. Sessions are handed out in turn, so a client seldom gets the same one twice."""
    port = free_port()
    with places.scratch() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "users").write_text('"postgres" ""\n')
        lines = [
            "[databases]",
            f"* = host=127.0.0.1 port={postgres.port}",
            "[pgbouncer]",
            f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =",
            f"auth_type = trust\nauth_file = {folder}/users",
            f"pool_mode = {mode}\nserver_round_robin = 1",
            *settings,
        ]
        (folder / "pgbouncer.ini").write_text("\n".join(lines) + "\n")
        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        with Process([*AS_OWNER, program, folder / "pgbouncer.ini"], port) as process:
            try:
                yield f"postgres://postgres@127.0.0.1:{port}/postgres"
            finally:
                # On SIGTERM, later versions wait for their clients.
                process.kill()
