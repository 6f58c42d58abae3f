import base64
import json
from collections.abc import Iterator

import pytest

from interop.stock import Program
from rig.door import COMPLETED, Door, message
from rig.owner import Owner
from rig.places import binary
from rig.process import Process, free_port, output_of, wait_until
from rig.web import Json

SERVERS = {"1.0": Program("upstreams/rest_v1.py", "sdk-v1"), "0.3": Program("upstreams/rest_v03.py", "sdk-v03")}
PARTS: list[Json] = [
    {"text": "Grüße 👋"},
    {"data": {"content": {"data": "bolts"}}},
    {"raw": base64.b64encode(bytes(range(256))).decode(), "filename": "a.pdf", "mediaType": "application/pdf"},
    {"url": "https://files.example/b.png", "filename": "b.png", "mediaType": "image/png"},
]


@pytest.fixture(scope="module", params=["1.0 streaming", "1.0 polled", "0.3 streaming", "0.3 polled"])
def upstream(request: pytest.FixtureRequest) -> Iterator[Process]:
    (revision, mode), port = request.param.split(), free_port()
    with Process([*SERVERS[revision].command, port, mode], port) as process:
        yield process


@pytest.fixture
def door(upstream: Process, owner: Owner) -> Door:
    agent = owner.create_agent("Front")
    owner.call("PUT", f"/agents/{agent}/upstream", {"url": upstream.url})
    return owner.open_door(agent)


def send(door: Door, **members: object) -> Json:
    task: Json = door.call("SendMessage", {"message": message("")["message"] | members})["task"]
    return task


def test_every_kind_of_part_goes_up_and_comes_back(door: Door) -> None:
    task = send(door, parts=PARTS)

    assert task["status"]["state"] == COMPLETED
    parts = task["artifacts"][0]["parts"]
    assert [{name: part.get(name) for name in sent} for part, sent in zip(parts, PARTS, strict=True)] == PARTS


def test_a_question_is_answered_or_cancelled_upstream(door: Door, upstream: Process) -> None:
    answered, abandoned = (send(door, parts=[{"text": "ask"}]) for _ in range(2))
    assert answered["status"]["message"]["parts"][0]["text"] == "Which site?"
    assert send(door, parts=[{"text": "north"}], taskId=answered["id"])["artifacts"][0]["parts"][0]["text"] == "north"

    door.call("CancelTask", {"id": abandoned["id"]})
    wait_until(lambda: 'cancel HTTP/1.1" 200' in upstream.log(), "the agent has accepted the cancellation", 20)


def test_the_command_line_calls_it(upstream: Process) -> None:
    assert json.loads(output_of([binary(), "call", upstream.url, "bolts?", "--json"]))["text"] == "bolts?"
