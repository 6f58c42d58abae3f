"""The peak of a server's anonymous memory. The kernel keeps only a peak that counts mapped files too."""

import select
import subprocess
import sys
from collections.abc import Callable

from rig.places import TOOLS
from rig.process import Process, status_mib

SAMPLE_SECONDS = 0.0005


def peak_mib_during(server: Process, action: Callable[[], object]) -> float:
    """Another process samples it: a thread of this one would stand still while a large body is encoded."""
    command = [sys.executable, "-m", "bench.memory", str(server.pid)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=TOOLS) as sampler:
        assert sampler.stdout
        sampler.stdout.readline()
        action()
        return float(sampler.communicate()[0])


def sample_until_input_ends(pid: int) -> None:
    print("ready", flush=True)
    peak = status_mib(pid, "RssAnon")
    while not select.select([sys.stdin], [], [], SAMPLE_SECONDS)[0]:
        peak = max(peak, status_mib(pid, "RssAnon"))
    print(peak)


if __name__ == "__main__":
    sample_until_input_ends(int(sys.argv[1]))
