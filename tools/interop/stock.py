"""The stock clients, each run as a program of its own in the environment that holds its SDK."""

import json
from dataclasses import dataclass
from pathlib import Path

from rig.door import Door
from rig.places import python_of
from rig.process import Command, output_of

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Program:
    file: str
    # One of requirements/. JavaScript takes its packages from package.json.
    environment: str | None = None

    @property
    def command(self) -> Command:
        return [python_of(self.environment) if self.environment else "node", HERE / self.file]


CLIENTS = {
    "python-1": Program("clients/sdk_v1.py", "sdk-v1"),
    "python-0.3": Program("clients/sdk_v03.py", "sdk-v03"),
    "javascript-1": Program("clients/sdk-v1.js"),
    "javascript-0.3": Program("clients/sdk-v03.js"),
    "adk-2": Program("clients/adk.py", "adk-v2"),
    "adk-1": Program("clients/adk.py", "adk-v1"),
}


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


def ask(client: str, door: Door, question: str) -> Seen:
    """The client is told the link and the key, and nothing else."""
    return Seen(**json.loads(output_of([*CLIENTS[client].command, door.link, door.key, question])))
