"""A partner gets through the door what it would get from the agent directly, but for the EXCEPTIONS."""

import base64
import copy
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import pytest

from interop import wire
from interop.differential.agents import Agent
from interop.differential.scenarios import (
    ADK_SCENARIOS,
    APPENDED_ARTIFACT,
    CONFIDENTIAL,
    PDF_IN_AND_OUT,
    SDK_SCENARIOS,
    Scenario,
)
from interop.stock import Call, Client
from rig import web
from rig.door import COMPLETED
from rig.web import Json

# Each agent with its clients. Every SDK is used on both sides, and both revisions cross in both directions.
SDK_PAIRS = [
    ("python-1", "javascript-1"),
    ("python-1", "python-0.3"),
    ("python-0.3", "javascript-0.3"),
    ("python-0.3", "python-1"),
    ("javascript-1", "python-1"),
    ("javascript-1", "javascript-0.3"),
]
ADK_PAIRS = [("adk-2", "python-0.3"), ("adk-1", "javascript-1")]
# The door takes only what a card lists, and ADK's default card lists no PDF.
ADK_PAIRS_WITH_PDF = [
    ("adk-2-own-card", "javascript-1"),
    ("adk-2-newer-executor", "javascript-0.3"),
    ("adk-1-own-card", "python-1"),
    ("adk-1-newer-executor", "python-0.3"),
]
CASES = [
    pytest.param(agent, client, scenario, id=f"{name}: {client} calls {agent}")
    for pairs, scenarios in [
        (SDK_PAIRS, SDK_SCENARIOS),
        (ADK_PAIRS, ADK_SCENARIOS),
        (ADK_PAIRS_WITH_PDF, ADK_SCENARIOS | {"pdf": PDF_IN_AND_OUT}),
    ]
    for agent, client in pairs
    for name, scenario in scenarios.items()
]


@dataclass(frozen=True)
class View:
    """One way of getting one turn's result."""

    turn: int
    way: Literal["blocking send", "get after it", "stream", "get after the stream"]
    # The partner's. An agent that is called directly asks for none.
    key: str
    # Of the client that calls the door.
    revision: str

    @property
    def through_door(self) -> bool:
        return bool(self.key)


def holders_of(task: Json) -> list[Json]:
    """Whatever has parts."""
    return [*task.get("artifacts", []), *([task["status"]["message"]] if "message" in task["status"] else [])]


def every_part(task: Json) -> list[Json]:
    return [part for holder in holders_of(task) for part in holder["parts"]]


def is_question(part: Json) -> bool:
    return bool(part.get("metadata", {}).get("adk_is_long_running"))


def message_becomes_answer(task: Json, view: View) -> None:
    if "parts" in task and not view.through_door:
        answer = {"artifactId": "answer", "name": "answer", "parts": task["parts"]}
        task.clear()
        task |= {"status": {"state": COMPLETED}, "artifacts": [answer]}


def drop_ids(task: Json, _: View) -> None:
    for holder in (task, task["status"].get("message", {})):
        for name in ("id", "taskId", "contextId", "messageId"):
            holder.pop(name, None)


def mask_random_ids(task: Json, _: View) -> None:
    task |= json.loads(re.sub(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "RANDOM", json.dumps(task)))


def drop_time(task: Json, _: View) -> None:
    task["status"].pop("timestamp", None)


def drop_history(task: Json, _: View) -> None:
    task.pop("history", None)


def drop_work(task: Json, view: View) -> None:
    def is_work(part: Json) -> bool:
        marks = part.get("metadata", {})
        return bool(marks.get("adk_thought") or marks.get("adk_type")) and not is_question(part)

    if not view.through_door:
        for holder in holders_of(task):
            holder["parts"] = [part for part in holder["parts"] if not is_work(part)]
    task["artifacts"] = [artifact for artifact in task.get("artifacts", []) if view.through_door or artifact["parts"]]


def drop_metadata(task: Json, view: View) -> None:
    task.pop("metadata", None)
    if not view.through_door:
        for holder in (*holders_of(task), *(part for part in every_part(task) if not is_question(part))):
            holder.pop("metadata", None)


def drop_error_text(task: Json, _: View) -> None:
    if task["status"]["state"] == "TASK_STATE_FAILED":
        del task["status"]["message"]


def join_appended_text(task: Json, view: View) -> None:
    if view.way == "stream" or not view.through_door:
        for artifact in task["artifacts"]:
            if artifact["artifactId"] == APPENDED_ARTIFACT:
                artifact["parts"] = [{"text": "".join(part["text"] for part in artifact["parts"])}]


def fetch_files(task: Json, view: View) -> None:
    for part in every_part(task):
        if "url" in part:
            content = web.request("GET", part["url"], headers={"X-Embed-Key": view.key}).ok().body
            part["url"] = {"content": base64.b64encode(content).decode()}


def drop_media_type_in_v03(task: Json, view: View) -> None:
    if view.revision == "0.3" and not view.through_door:
        for part in every_part(task):
            if "text" in part or "data" in part:
                part.pop("mediaType", None)


# Every way in which the two results may differ. What the door must remove is removed from the direct result alone.
EXCEPTIONS: list[tuple[Callable[[Json, View], None], str]] = [
    (message_becomes_answer, "An answer without an artifact becomes the artifact `answer` of a completed task."),
    (fetch_files, "The door serves a file from the agent's origin at an address of its own, so bytes are compared."),
    (drop_ids, "The door has its own task, context and message ids."),
    (mask_random_ids, "ADK makes new ids for its artifacts and calls in each run."),
    (drop_time, "The two calls are made at different times."),
    (drop_history, "An agent's history holds its work and its working messages, which stay behind the door."),
    (drop_work, "Thoughts, tool calls and their results stay. A call that is addressed to the caller passes."),
    (drop_metadata, "The agent's metadata stays, but for the marks of a question. The door's task has its own."),
    (drop_error_text, "An error's text can tell where and how the agent runs, so the door words its own."),
    (join_appended_text, "Text that came in appended chunks is stored as one part."),
    (drop_media_type_in_v03, "A2A 0.3 has no media type on text and data."),
]


def comparable(views: dict[View, Json]) -> dict[str, Json]:
    results = {}
    for view, original in views.items():
        task = results[f"turn {view.turn}, {view.way}"] = copy.deepcopy(original)
        for apply, _ in EXCEPTIONS:
            apply(task, view)
    return results


def play(scenario: Scenario, client: Client, link: str, key: str, revision: str) -> tuple[dict[View, Json], str]:
    """Plays it once blocking and once streamed. Returns each view of each turn, and all that the client received."""
    views: dict[View, Json] = {}
    received = []
    tasks: list[Json | None] = [None, None]
    for turn in (1, 2) if scenario.reply else (1,):
        calls = []
        for streaming, task in zip((False, True), tasks, strict=True):
            parts = scenario.reply(wire.status_parts(task)) if task and scenario.reply else scenario.parts
            calls.append(Call(link, key, streaming, wire.user_message(parts, task)))
        sent, streamed = client.make(*calls)
        received += [vars(sent), vars(streamed)]
        replied, built = wire.applied(sent.events), wire.applied(streamed.events, tasks[1])
        tasks = [replied, built]
        print(f"{client.name} at {link}, turn {turn}:", *map(json.dumps, received[-2:]), sep="\n")
        views |= {
            View(turn, "blocking send", key, revision): replied,
            View(turn, "get after it", key, revision): sent.fetched or replied,
            View(turn, "stream", key, revision): built,
            View(turn, "get after the stream", key, revision): streamed.fetched or built,
        }
    return views, json.dumps(received)


@pytest.mark.parametrize(("agent_name", "client_name", "scenario"), CASES)
def test_the_door_gives_what_the_agent_gives(
    agent_name: str, client_name: str, scenario: Scenario, clients: dict[str, Client], agents: dict[str, Agent]
) -> None:
    agent, client = agents[agent_name], clients[client_name]
    # A client of the other revision cannot call the agent directly, so the same SDK's other generation does.
    direct_client = clients[client_name.split("-")[0] + {"1.0": "-1", "0.3": "-0.3"}[agent.revision]]

    direct, _ = play(scenario, direct_client, agent.link_for(direct_client), "", client.kind.revision)
    expected = comparable(direct)
    for last in list(expected.values())[-4:]:
        assert last["status"]["state"] == wire.STATE + scenario.ends
        assert scenario.shows in json.dumps(last)

    through_door, received = play(scenario, client, agent.door.link, agent.door.key, client.kind.revision)

    assert comparable(through_door) == expected
    assert CONFIDENTIAL not in received
    assert agent.origin not in received
    assert [name for task in direct.values() for name in task.get("metadata", {}) if name in received] == []
