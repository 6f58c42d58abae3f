"""What a team's own agent can answer."""

from collections import Counter
from functools import partial

from faults.isolation.scene import HostileAgent, at_once, fresh, post, sending, tally, watched


def scripted(scripts: list[str], count: int, wanted: str, times: int) -> str:
    with fresh() as scene, HostileAgent() as agent:
        doors = scene.fronting(agent, times)

        def attack() -> str:
            outcomes = Counter[str]()
            for body in [sending(f'{{"text":"{script}"}}') for script in scripts]:
                outcomes += at_once(partial(post, door, body) for door in doors * count)
            return tally(outcomes, wanted=wanted)

        return watched(scene, attack)


# 1,500 tool results of 1 MiB, none of which passes the door.
hidden_results = partial(scripted, ["hidden results"], 1, "completed")
# Ten tasks at once, each with 100 MiB of files.
answer_files = partial(scripted, ["four files"], 10, "completed")
# Ten tasks at once of each kind of answer that takes many times its size once it is parsed.
dense_answers = partial(scripted, ["dense data", "tiny parts", "empty messages"], 10, "completed")
# Ten tasks at once with 240 KB of metadata, which each of 1,500 small updates changes.
metadata_updates = partial(scripted, ["metadata updates"], 10, "completed")
