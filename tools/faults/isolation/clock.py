"""A server whose clock is wrong for a moment."""

from pathlib import Path

from faults.isolation.scene import Scene, two_teams, watched
from rig import shop
from rig.installation import Installation


def clock_ahead(_: int) -> str:
    """The clock is an hour ahead for one message, and then 40 days."""
    with Installation() as installation:
        offset = installation.folder / "clock"

        def set_clock(ahead: str) -> None:
            offset.with_suffix(".new").write_text(ahead)
            offset.with_suffix(".new").replace(offset)

        set_clock("+0")
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
        faked = [f"LD_PRELOAD={library}", f"FAKETIME_TIMESTAMP_FILE={offset}", "FAKETIME_NO_CACHE=1"]
        with installation.serve(wrapper=["env", *faked, "FAKETIME_DONT_FAKE_MONOTONIC=1"]) as server:
            scene = Scene.on(installation, server, two_teams(installation))
            (door,) = scene.lookup()

            def jump() -> str:
                for ahead in ("+1h", "+0", "+40d", "+0"):
                    set_clock(ahead)
                    door.send(shop.QUESTION).completed()
                return "the next message was taken"

            return watched(scene, jump)
