"""What Doorplate costs before anyone calls."""

import statistics
import time

from bench.run import SERVER_CPU, Run, Table
from rig import shop
from rig.installation import Installation


def start_up(run: Run) -> None:
    """time from starting the process to a green /readyz, and memory when idle"""
    table, times = Table("Start-up", "Start", "Ready after ms", "Idle MiB"), []
    with Installation() as installation:
        for title in ["First, on an empty folder", *["Again, with an agent"] * 5]:
            start = time.perf_counter()
            with installation.serve(cpu=SERVER_CPU) as server:
                times.append((time.perf_counter() - start) * 1000)
                if len(times) == 1:
                    owner = installation.first_owner(server)
                    door = owner.open_door(shop.create(owner))
                door.through(server.url).card()
                door.through(server.url).send(shop.QUESTION).completed()
                idle = server.resident_mib()
                table.row(title, times[-1], idle)
    run.at_most("Ready after the first start", times[0], 200, "ms")
    run.at_most("Ready after a restart, median", statistics.median(times[1:]), 200, "ms")
    run.at_most("Memory when idle", idle, 40, "MiB")
