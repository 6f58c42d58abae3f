"""What a partner can send."""

import base64
import json
import os
import time
from collections import Counter
from functools import partial

from faults.isolation.scene import MIB, HostileAgent, at_once, fresh, post, sending, tally, text_part, watched
from rig.provider import Provider

DENSE = "[" + "[0]," * (MIB - 256) + "0]"


def file_part() -> str:
    return json.dumps({"mediaType": "application/pdf", "raw": base64.b64encode(os.urandom(25 * MIB)).decode()})


def schema_tree(times: int) -> str:
    """A tree with a bad leaf, against a schema that has three branches at every level."""
    with fresh() as scene, HostileAgent() as agent:
        (door,) = scene.fronting(agent)
        trees = [sending('{"data":' + '{"left":' * depth + "7" + "}" * (depth + 1)) for depth in (13, 55)]
        calls = [partial(post, door, tree) for tree in trees * 5 * times]
        return watched(scene, lambda: tally(at_once(calls), wanted="input_required"))


def dense_data(times: int) -> str:
    """Ten messages at once to each engine, of 4 MiB that would take 300 MiB as a tree."""
    with fresh() as scene, HostileAgent() as agent, Provider() as provider:
        model = scene.partners_of(scene.attacker.create_model_agent("Model", provider.base_url), 1)
        doors = [*scene.lookup(), *scene.fronting(agent), *model]
        bodies = [sending(f'{{"data":{DENSE}}}'), sending(f'{{"text":"order","metadata":{{"list":{DENSE}}}}}')]

        def attack() -> str:
            outcomes = Counter[str]()
            for door in doors:
                outcomes += at_once(partial(post, door, body) for body in bodies * 5 * times)
            return tally(outcomes, wanted="completed")

        return watched(scene, attack)


def large_messages(times: int) -> str:
    """Four partners each send 60 messages of 4 MiB at once to a lookup."""
    with fresh() as scene:
        body = sending(text_part(4))
        calls = [partial(post, door, body) for door in scene.lookup(4 * times) * 60]
        return watched(scene, lambda: tally(at_once(calls), wanted="completed"))


def large_files(times: int) -> str:
    """Three partners each send ten files of 25 MiB at once. The agent repeats each, and answers with another."""
    with fresh() as scene, HostileAgent() as agent:
        body = sending('{"text":"echo"},' + file_part())
        calls = [partial(post, door, body) for door in scene.fronting(agent, 3 * times) for _ in range(10)]
        return watched(scene, lambda: tally(at_once(calls), wanted="completed"))


def long_thread(times: int) -> str:
    """Small messages to a model, in a thread whose earlier tasks have 4 MiB each."""
    with fresh() as scene, Provider() as provider:
        agent = scene.attacker.create_model_agent("Model", provider.base_url)
        generous, large = scene.attacker.open_door(agent), sending(text_part(4), contextId="long")
        small = sending('{"text":"order"}', contextId="long")

        def attack() -> str:
            outcomes = Counter(post(generous, large) for _ in range(10))
            return tally(outcomes + at_once([partial(post, generous, small)] * 40 * times), wanted="completed")

        return watched(scene, attack)


def malformed_flood(times: int) -> str:
    """Bodies that are refused only at their last byte, and so draw on no limit."""
    with fresh() as scene:
        (door,) = scene.lookup()

        def keep_sending(body: list[bytes]) -> str:
            deadline = time.monotonic() + 5
            while (outcome := post(door, lambda: body)) and time.monotonic() < deadline:
                pass
            return outcome

        bodies = [sending(f'{{"data":{data}}}', role="nobody")() for data in (DENSE, "[" + "[0]," * 7_000 + "0]")]
        return watched(scene, lambda: tally(at_once(partial(keep_sending, body) for body in bodies * 50 * times)))
