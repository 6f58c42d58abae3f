"""The stock clients, each run as a program of its own in the environment that holds its SDK."""

import json
import select
import subprocess
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from interop import wire
from rig.door import COMPLETED, Door
from rig.places import TOOLS, python_of
from rig.process import Command, environment
from rig.web import Json

HERE = Path(__file__).parent
CALL_SECONDS = 600


@dataclass(frozen=True)
class Program:
    file: str
    # One of requirements/. JavaScript takes its packages from package.json.
    environment: str | None = None

    @property
    def command(self) -> Command:
        return [python_of(self.environment) if self.environment else "node", HERE / self.file]


@dataclass(frozen=True)
class ClientKind:
    program: Program
    revision: str
    # The others add the well-known path to the address that they are given.
    wants_card_address: bool = False


CLIENTS = {
    "python-1": ClientKind(Program("clients/sdk_v1.py", "sdk-v1"), "1.0"),
    "python-0.3": ClientKind(Program("clients/sdk_v03.py", "sdk-v03"), "0.3"),
    "javascript-1": ClientKind(Program("clients/sdk-v1.js"), "1.0"),
    "javascript-0.3": ClientKind(Program("clients/sdk-v03.js"), "0.3", wants_card_address=True),
    "adk-2": ClientKind(Program("clients/adk.py", "adk-v2"), "1.0", wants_card_address=True),
    "adk-1": ClientKind(Program("clients/adk.py", "adk-v1"), "0.3", wants_card_address=True),
}


@dataclass(frozen=True)
class Call:
    """A client is told the link and the key, and nothing else about the agent."""

    link: str
    key: str
    streaming: bool
    message: Json
    # For ADK, which keeps a session and can pass the message on as another agent's words.
    session: str = field(default_factory=lambda: str(uuid.uuid4()))
    relaying: bool = False


@dataclass(frozen=True)
class Result:
    """In revision 1.0, whichever the client spoke."""

    # The task when read again, if there was a task.
    fetched: Json | None
    # From an SDK: the events of a stream, or the one reply to a blocking send.
    events: list[Json] = field(default_factory=list)
    # From ADK: its last message, the parts that its session kept as the answer, and the texts of its thoughts.
    request: Json = field(default_factory=dict)
    kept: list[Json] = field(default_factory=list)
    thoughts: list[str | None] = field(default_factory=list)


@dataclass(frozen=True)
class Seen:
    """The answer to a blocking send, the answer to a streamed one, and that second task's answer when read again."""

    sent: str
    streamed: str
    fetched: str
    remarks: int

    @property
    def answers(self) -> set[str]:
        return {self.sent, self.streamed, self.fetched}


class Client:
    """A client's process. It starts at once, and makes calls until its `with` block ends."""

    def __init__(self, name: str) -> None:
        self.name, self.kind = name, CLIENTS[name]
        command = [str(word) for word in self.kind.program.command]
        env = environment({"PYTHONPATH": str(TOOLS), "PYTHONWARNINGS": "ignore"})
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.kill()
        self._child.communicate()

    def make(self, *calls: Call) -> list[Result]:
        """Makes the calls at the same time."""
        assert self._child.stdin
        assert self._child.stdout
        print(json.dumps([self._written(call) for call in calls]), file=self._child.stdin, flush=True)
        if not select.select([self._child.stdout], [], [], CALL_SECONDS)[0]:
            # Its late reply would be taken for the next call's.
            self._child.kill()
        line = self._child.stdout.readline()
        if not line:
            raise RuntimeError(f"{self.name} ended, or gave no reply in {CALL_SECONDS} s")
        return [self._read(result) for result in json.loads(line)]

    def _written(self, call: Call) -> Json:
        return vars(call) | ({"message": wire.to_v03(call.message)} if self.kind.revision == "0.3" else {})

    def _read(self, result: Json) -> Result:
        if "error" in result:
            raise RuntimeError(f"{self.name} failed:\n{result['error']}")
        if self.kind.revision == "1.0":
            return Result(**{"fetched": None, **result})
        events = result.get("events", [])
        assert all(event["final"] for event in events[-1:] if event["kind"] == "status-update"), events
        return Result(
            fetched=wire.from_v03(result["fetched"]) if "fetched" in result else None,
            events=[wire.event_from_v03(event) for event in events],
            request=wire.from_v03(result.get("request", {})),
            kept=[wire.part_from_v03(part) for part in result.get("kept", [])],
            thoughts=result.get("thoughts", []),
        )

    def ask(self, door: Door, question: str) -> Seen:
        parts = [{"text": question}]
        sent, streamed = self.make(*(Call(door.link, door.key, on, wire.user_message(parts)) for on in (False, True)))
        assert streamed.fetched
        fetched = answer_of(streamed.fetched)
        if self.name.startswith("adk"):
            remarks = sum(thought != question for thought in streamed.thoughts)
            return Seen(text_of(sent.kept), text_of(streamed.kept), fetched, remarks)
        assert "task" in streamed.events[0]
        assert "statusUpdate" in streamed.events[-1]
        updates = [event["statusUpdate"] for event in streamed.events if "statusUpdate" in event]
        remarks = sum(len(wire.status_parts(update)) for update in updates)
        return Seen(answer_of(wire.applied(sent.events)), answer_of(wire.applied(streamed.events)), fetched, remarks)


def text_of(parts: list[Json]) -> str:
    return "".join(part.get("text", "<not text>") for part in parts)


def answer_of(task: Json) -> str:
    assert task["status"]["state"] == COMPLETED, task
    return text_of(wire.parts_of(task))


def ask(client: str, door: Door, question: str) -> Seen:
    with Client(client) as started:
        return started.ask(door, question)
