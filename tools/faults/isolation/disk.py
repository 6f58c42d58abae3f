"""What a partner can store."""

import contextlib
import os
from collections import Counter
from pathlib import Path

from faults.isolation.scene import MIB, Scene, fresh, post, sending, tally, text_part, two_teams, watched
from faults.traffic import BrokenPromiseError
from rig import shop, web
from rig.door import Door
from rig.installation import Installation
from rig.process import wait_until
from rig.web import Json

DISK_MIB = 1024
# Runs the server with its data folder on a small disk that only it can see.
ON_A_SMALL_DISK = f"""
cp -a "$DOORPLATE_DATA_DIR" "$DOORPLATE_DATA_DIR.copy"
mount -t tmpfs -o size={DISK_MIB}m tmpfs "$DOORPLATE_DATA_DIR"
cp -a "$DOORPLATE_DATA_DIR.copy/." "$DOORPLATE_DATA_DIR"
exec "$@"
"""


def only_partner(scene: Scene, door: Door) -> Json:
    partner: Json = scene.attacker.call("GET", f"/partners?search={door.key.split('.')[1]}")["items"][0]
    return partner


def send_until_refused(door: Door) -> Counter[str]:
    outcomes, body = Counter[str](), sending(text_part(4))
    while outcomes.keys() <= {"completed"}:
        outcomes[post(door, body)] += 1
    return outcomes


def erase_all(scene: Scene) -> None:
    for conversation in scene.attacker.call("GET", "/conversations")["items"]:
        scene.attacker.call("DELETE", f"/conversations/{conversation['id']}")


def storage_cap(times: int) -> str:
    """A partner keeps sending 4 MiB, with its cap lowered to what a minute brings."""
    with fresh() as scene:
        (door,) = scene.lookup()
        limits = {"storage_mib": 200 * times, "messages_per_minute": 60 * times}
        scene.attacker.call("PATCH", f"/partners/{only_partner(scene, door)['id']}", limits)

        def attack() -> str:
            outcomes = send_until_refused(door)
            if outcomes["completed"] > 50 * times + 1:
                raise BrokenPromiseError(f"the cap let {outcomes['completed']} messages in")
            erase_all(scene)
            door.send(shop.QUESTION).completed()
            return tally(outcomes, wanted="HTTP 429") + ", and taken again once erased"

        return watched(scene, attack)


def full_disk(_: int) -> str:
    """A partner sends 4 MiB until it is refused. Then something else takes the disk's last block."""
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-ec", ON_A_SMALL_DISK, "sh"]
    with Installation() as installation:
        tokens = two_teams(installation)
        with installation.serve(wrapper=wrapper) as server:
            scene = Scene.on(installation, server, tokens)
            door = scene.attacker.open_door(shop.create(scene.attacker))
            summary = watched(scene, lambda: tally(send_until_refused(door), wanted="HTTP 503"))

            filler = Path(f"/proc/{server.pid}/root{installation.folder}/data/filler")
            with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
                while file.write(os.urandom(MIB)):
                    pass
            wait_until(lambda: web.request("GET", f"{server.url}/readyz").status == 503, "it is not ready", 5)
            scene.attacker.call("DELETE", f"/partners/{only_partner(scene, door)['id']}")
            erase_all(scene)
            filler.unlink()
            server.wait_until_ready()
            scene.bystander.send(shop.QUESTION).completed()
            return f"{summary}; on the full disk it was not ready, and revoked and erased"
