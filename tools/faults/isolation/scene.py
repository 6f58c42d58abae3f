"""A server under a memory cap, with the team that attacks it and the one that stands by."""

import contextlib
import json
import os
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from faults.traffic import BrokenPromiseError
from rig import shop, web
from rig.door import Door, envelope, message
from rig.installation import Installation, Server
from rig.owner import Owner
from rig.places import TOOLS
from rig.process import Process, allow_many_connections, free_port
from rig.web import Json

MIB = 1 << 20
MOST_MIB, LONGEST_SECONDS = 512, 0.25
# The server is killed here, as a container's limit would have it, so that a failing trial spares the machine.
CAP_MIB = 1024


@dataclass(frozen=True)
class Scene:
    installation: Installation
    server: Server
    attacker: Owner
    other_team: Owner
    bystander: Door

    def lookup(self, partners: int = 1) -> list[Door]:
        return self.partners_of(shop.create(self.attacker), partners)

    def fronting(self, agent: Process, partners: int = 1) -> list[Door]:
        fronting = self.attacker.create_agent("Front")
        self.attacker.call("PUT", f"/agents/{fronting}/upstream", {"url": agent.url})
        return self.partners_of(fronting, partners)

    def partners_of(self, agent: str, count: int) -> list[Door]:
        """With default limits."""
        door = self.attacker.open_door(agent)
        partners = [{"name": f"Attacker {number}", "agents": [agent]} for number in range(count)]
        return [replace(door, key=self.attacker.call("POST", "/partners", partner)["key"]) for partner in partners]

    @classmethod
    def on(cls, installation: Installation, server: Server, tokens: tuple[str, str]) -> "Scene":
        attacker, other_team = (Owner(server.url, token) for token in tokens)
        return cls(installation, server, attacker, other_team, other_team.open_door(shop.create(other_team)))


class HostileAgent(Process):
    def __init__(self) -> None:
        port = free_port()
        super().__init__([sys.executable, "-m", "faults.isolation.hostile_agent", port], port)


def two_teams(installation: Installation) -> tuple[str, str]:
    """Their tokens. The first is the operator's, whose agents may be on loopback."""
    return installation.add_team("owner@example.com"), installation.add_team("other@example.com")


@contextlib.contextmanager
def fresh(*flags: str) -> Iterator[Scene]:
    allow_many_connections()
    with Installation() as installation, installation.serve(*flags) as server:
        yield Scene.on(installation, server, two_teams(installation))


def watched(scene: Scene, attack: Callable[[], str]) -> str:
    """Runs the attack, and holds the server to its promises."""
    door, is_over = scene.bystander, threading.Event()
    command = [sys.executable, "-m", "faults.isolation.bystander", door.link, door.url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=TOOLS) as bystander:
        assert bystander.stdin
        assert bystander.stdout
        print(door.key, file=bystander.stdin, flush=True)
        bystander.stdout.readline()
        cap = threading.Thread(target=enforce_cap, args=(scene.server, is_over))
        cap.start()
        try:
            outcome = attack()
        finally:
            is_over.set()
            cap.join()
            seen = json.loads(bystander.communicate()[0])
            if not scene.server.is_running():
                raise BrokenPromiseError(f"the server passed {CAP_MIB} MiB or crashed:\n{scene.server.log()[-300:]}")
    peak = scene.server.peak_mib()
    summary = (
        f"{outcome}; {peak:.0f} MiB; the worst of the other team's {seen['calls']} calls {seen['worst'] * 1000:.0f} ms"
    )
    if peak > MOST_MIB or seen["worst"] > LONGEST_SECONDS or seen["failures"]:
        raise BrokenPromiseError(f"{summary}; {len(seen['failures'])} failed {seen['failures'][:1]}")
    return summary


def enforce_cap(server: Server, is_over: threading.Event) -> None:
    while not is_over.wait(0.02) and server.is_running():
        if server.resident_mib() > CAP_MIB:
            server.kill()


def sending(part: str, method: str = "SendMessage", **members: object) -> Callable[[], list[bytes]]:
    """Makes bodies with a fresh id around `part`, which is JSON text. They are in pieces, and share one copy."""
    encoded = part.encode()

    def body() -> list[bytes]:
        params = message("")
        params["message"] |= {"parts": ["PART"], **members}
        before, _, after = json.dumps(envelope(method, params)).encode().partition(b'"PART"')
        return [before, encoded, after]

    return body


def post(door: Door, body: Callable[[], list[bytes]]) -> str:
    """The task's last state or the refusal's status. A long reply is read to its end and not parsed."""
    pieces = body()
    headers = {**door.headers, "Content-Type": "application/json", "Content-Length": str(sum(map(len, pieces)))}
    try:
        with web.opened("POST", door.url, pieces, headers) as response:
            state = f"HTTP {response.status}"
            while chunk := response.read(MIB):
                if (at := chunk.rfind(b'"TASK_STATE_')) >= 0:
                    state = chunk[at + len('"TASK_STATE_') : at + 40].partition(b'"')[0].decode().lower()
                elif chunk.startswith(b'{"jsonrpc":"2.0","id":1,"error"') and response.status == 200:
                    state = f"error {json.loads(chunk)['error']['code']}"
            return state
    except ConnectionError:
        # The server stops reading a large body some time after it has refused it.
        return "cut off"


def at_once(calls: Iterable[Callable[[], str]]) -> Counter[str]:
    """Its threads yield the cores, which a real caller does not share with the server. Linux renices a thread alone."""
    waiting = list(calls)
    with ThreadPoolExecutor(len(waiting), initializer=os.nice, initargs=(19,)) as pool:
        return Counter(pool.map(lambda call: call(), waiting))


def tally(outcomes: Counter[str], *, wanted: str | None = None) -> str:
    """An attack that never got through would show nothing, so one outcome can be demanded."""
    if wanted and not outcomes[wanted]:
        raise BrokenPromiseError(f"none was {wanted}: {dict(outcomes)}")
    return ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())


def text_part(mib: float) -> str:
    part: Json = {"text": "order status " * int((mib * MIB - 1024) / 13)}
    return json.dumps(part)
