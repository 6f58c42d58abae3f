"""Another team's partner, in a process of its own so that the attack's threads cannot slow it. Usage: LINK URL

It reads its key from the first line of its input, and calls until that input ends. Then it prints what it saw.
"""

import json
import select
import sys
import time
from collections.abc import Callable

from rig import web
from rig.door import Door
from rig.shop import QUESTION

PAUSE = 0.02


def main() -> None:
    door = Door(sys.argv[1], sys.argv[2], sys.stdin.readline().strip())
    seconds: list[float] = []
    failures: list[str] = []
    task = door.send(QUESTION).completed()
    print("ready", flush=True)
    calls: list[Callable[[], object]] = [
        door.card,
        lambda: door.send(QUESTION).completed(),
        lambda: door.get(task.id).completed(),
    ]
    while not select.select([sys.stdin], [], [], PAUSE)[0]:
        start = time.monotonic()
        try:
            calls[len(seconds) % len(calls)]()
        except (web.RefusedError, *web.CONNECTION_ERRORS) as error:
            failures.append(repr(error))
        seconds.append(time.monotonic() - start)
    print(json.dumps({"calls": len(seconds), "worst": max(seconds, default=0), "failures": failures}))


main()
