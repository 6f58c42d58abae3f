"""A child process that ends with its `with` block."""

import os
import resource
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from rig import web
from rig.places import TOOLS

Command = Sequence[str | int | Path]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(condition: Callable[[], object], what: str, seconds: float = 60, pause: float = 0.02) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds:.0f} s until {what}")
        time.sleep(pause)


def allow_many_connections() -> None:
    """For this process and the children that it starts afterwards."""
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def clean_up_on_sigterm() -> None:
    """Python would otherwise die at once, and leave servers running and their folders behind."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Ours without Doorplate's settings, which could point a test at somebody's real database."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DOORPLATE_")}
    return {**inherited, **(extra or {})}


def output_of(command: Command, stdin: str = "", env: Mapping[str, str] | None = None, cwd: Path = TOOLS) -> str:
    """Runs a command to its end. If it fails, the error holds what it printed."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, input=stdin, capture_output=True, text=True, env=environment(env), cwd=cwd, timeout=600
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def status_mib(pid: int, name: str) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{name}:")[2].split()[0]) / 1024


class Process:
    """A server on a loopback port. It starts at once; entering waits until it is ready."""

    # An address that answers 200 when it is ready. Without one, listening is enough.
    ready_path: str | None = None
    start_seconds = 120

    def __init__(
        self, command: Command, port: int, *, env: Mapping[str, str] | None = None, cpu: int | None = None
    ) -> None:
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.name = str(command[0])
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (closed on exit)
        words = [str(word) for word in (command if cpu is None else ["taskset", "-c", cpu, *command])]
        self._child = subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=self._log, stderr=self._log, env=environment(env), cwd=TOOLS
        )
        self.pid = self._child.pid

    def __enter__(self) -> Self:
        try:
            self.wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.stop()
        finally:
            self.kill()
            self._log.close()

    def wait_until_ready(self) -> None:
        wait_until(self._is_ready, f"{self.name} is ready", self.start_seconds, pause=0.002)

    def is_running(self) -> bool:
        return self._child.poll() is None

    def _is_ready(self) -> bool:
        if not self.is_running():
            raise RuntimeError(f"{self.name} exited with {self._child.returncode}:\n{self.log()[-4000:]}")
        if not is_listening(self.port):
            return False
        try:
            return not self.ready_path or web.request("GET", self.url + self.ready_path).status == 200
        except ConnectionError:
            # It is failing to start, and the next look tells why.
            return False

    def stop(self) -> None:
        """Sends SIGTERM, and waits for the exit."""
        self._child.terminate()
        self._child.wait(40)

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def log(self) -> str:
        self._log.seek(0)
        return self._log.read().decode(errors="replace")

    def resident_mib(self) -> float:
        pages = Path(f"/proc/{self.pid}/statm").read_text().split()[1]
        return int(pages) * resource.getpagesize() / 2**20

    def anonymous_mib(self) -> float:
        """Resident memory without the pages of files, such as the binary's, which the kernel can drop."""
        return status_mib(self.pid, "RssAnon")

    def peak_mib(self) -> float:
        """The most that has been resident."""
        return status_mib(self.pid, "VmHWM")

    def cpu_seconds(self) -> float:
        """User and system time of all its threads."""
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
