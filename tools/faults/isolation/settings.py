"""What a team can do to others by changing its own settings."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from faults.isolation.scene import MIB, HostileAgent, Scene, fresh, sending, watched
from faults.isolation.sockets import opened, request
from faults.traffic import BrokenPromiseError
from rig import shop
from rig.door import Door
from rig.owner import Owner

MOST_EXTRA_COST = 0.2
SENDS, CHANGES_A_SECOND, ROUNDS = 3000, 5, 5


def cpu_of_sends(scene: Scene, door: Door, changer: Owner | None, agent: str) -> float:
    """Of the whole server, so what the changes cost themselves is counted too."""
    before = scene.server.cpu_seconds()
    with ThreadPoolExecutor(1) as pool:
        sends = pool.submit(lambda: [door.send(shop.QUESTION).completed() for _ in range(SENDS)])
        while changer and not sends.done():
            changer.call("POST", f"/agents/{agent}/notes", {"text": f"It is {time.monotonic()}."})
            time.sleep(0.5 / CHANGES_A_SECOND)
            changer.call("PATCH", f"/agents/{agent}", {"description": f"It is {time.monotonic()}."})
            time.sleep(1.5 / CHANGES_A_SECOND)
        sends.result()
    return scene.server.cpu_seconds() - before


def changes(times: int) -> str:
    """One team saves five notes and edits a second, while another holds 1,000 streams and sends."""
    with fresh() as scene, HostileAgent() as upstream:
        # The team with the streams is the operator's here, since its agent is on loopback.
        holder, changer = scene.attacker, scene.other_team
        fronting = holder.create_agent("Front")
        holder.call("PUT", f"/agents/{fronting}/upstream", {"url": upstream.url})
        streaming, lookup = holder.open_door(fronting), holder.open_door(shop.create(holder))
        agent, body = changer.create_agent("Edited"), sending('{"text":"hold"}', "SendStreamingMessage")
        with opened(scene, 1000 * times) as streams:
            for stream in streams:
                stream.sendall(request(streaming, b"".join(body())))

            def compare() -> str:
                cpu_of_sends(scene, lookup, None, agent)
                pairs = [[cpu_of_sends(scene, lookup, who, agent) for who in (None, changer)] for _ in range(ROUNDS)]
                extra = statistics.median(changing / quiet for quiet, changing in pairs) - 1
                if extra > MOST_EXTRA_COST:
                    raise BrokenPromiseError(f"the changes make sends cost {extra:.0%} more")
                return f"sends cost {extra:+.0%}"

            time.sleep(3)
            return watched(scene, compare)


def card_history(times: int) -> str:
    """1,000 skills are attached one by one."""
    with fresh() as scene:
        agent = scene.attacker.create_agent("Many skills")

        def attach() -> str:
            for number in range(1000 * times):
                scene.attacker.teach(agent, f"Skill {number}", f"Answers about product {number}. " * 12)
            scene.installation.run("admin", "backup", backup := scene.installation.folder / "backup.db")
            if (mib := backup.stat().st_size / MIB) > 16 * times:
                raise BrokenPromiseError(f"the database has {mib:.0f} MiB")
            return f"a database of {mib:.1f} MiB"

        return watched(scene, attach)
