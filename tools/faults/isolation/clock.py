"""A server whose clock is wrong for a moment."""

import time
from datetime import datetime

from faults.isolation.scene import Scene, two_teams, watched
from faults.traffic import BrokenPromiseError
from rig import shop
from rig.door import message
from rig.installation import Installation
from rig.process import output_of

# libfaketime allocates inside the allocator's first look at the clock, and crashes.
SHIFTED_CLOCK = r"""
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
    int failed = syscall(SYS_clock_gettime, clock, now);
    int file = clock == CLOCK_REALTIME ? open(SECONDS_FILE, O_RDONLY) : -1;
    char seconds[16] = {0};
    if (file >= 0 && read(file, seconds, sizeof seconds - 1) > 0) now->tv_sec += atol(seconds);
    if (file >= 0) close(file);
    return failed;
}
"""


def clock_ahead(_: int) -> str:
    """The clock is an hour ahead for one message, and then 40 days."""
    with Installation() as installation:
        ahead, library = installation.folder / "seconds", installation.folder / "clock.so"
        output_of(["cc", "-shared", "-fPIC", f'-DSECONDS_FILE="{ahead}"', "-o", library, "-xc", "-"], SHIFTED_CLOCK)
        with installation.serve(wrapper=["env", f"LD_PRELOAD={library}"]) as server:
            scene = Scene.on(installation, server, two_teams(installation))
            (door,) = scene.lookup()

            def jump() -> str:
                for seconds in (3600, 0, 40 * 86_400, 0):
                    ahead.write_text(str(seconds))
                    # The other team calls under each clock too.
                    time.sleep(0.3)
                    status = door.call("SendMessage", message(shop.QUESTION))["task"]["status"]
                    if abs(datetime.fromisoformat(status["timestamp"]).timestamp() - time.time() - seconds) > 60:
                        raise BrokenPromiseError("the server's clock did not move")
                return "the next message was taken"

            return watched(scene, jump)
