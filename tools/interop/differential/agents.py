"""Starts the real agents, and puts each behind a door."""

import contextlib
import functools
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from interop import wire
from interop.differential import scenarios
from interop.stock import Client, Program
from rig.door import Door
from rig.owner import Owner
from rig.process import Process, free_port, is_listening, wait_until

MODES = ["text/plain", "text/markdown", "application/json", "application/pdf"]
CARD = {
    "name": "Shipping desk",
    "description": "Quotes, books and ships orders.",
    "version": "1.0.0",
    "capabilities": {"streaming": True},
    "defaultInputModes": MODES,
    "defaultOutputModes": MODES,
    "skills": [{"id": "shipping", "name": "Shipping", "description": "Ships an order.", "tags": ["orders"]}],
}
# Each program, its revision, and the agents that it serves, one on each port.
PROGRAMS = [
    (Program("upstreams/sdk_v1.py", "sdk-v1"), "1.0", ["python-1"]),
    (Program("upstreams/sdk_v03.py", "sdk-v03"), "0.3", ["python-0.3"]),
    (Program("upstreams/sdk-v1.js"), "1.0", ["javascript-1"]),
    (Program("upstreams/adk.py", "adk-v2"), "1.0", ["adk-2", "adk-2-own-card", "adk-2-newer-executor"]),
    (Program("upstreams/adk.py", "adk-v1"), "0.3", ["adk-1", "adk-1-own-card", "adk-1-newer-executor"]),
]
ADK_AGENTS = [name for _, _, names in PROGRAMS for name in names if name.startswith("adk")]
SDK_AGENTS = [name for _, _, names in PROGRAMS for name in names if name not in ADK_AGENTS]


@dataclass
class Agent:
    name: str
    revision: str
    origin: str
    owner: Owner

    def link_for(self, client: Client) -> str:
        """Where the client finds the agent itself."""
        return self.origin + ("/.well-known/agent-card.json" if client.kind.wants_card_address else "")

    @functools.cached_property
    def counterparty(self) -> str:
        return self.owner.create("/counterparties", url=self.origin)

    def front(self, name: str) -> str:
        """A new agent of Doorplate's that answers through this one."""
        engine = {"kind": "upstream", "counterparty": self.counterparty}
        return self.owner.create_agent(f"{name} of {self.name}", engine=engine)

    @functools.cached_property
    def door(self) -> Door:
        return self.owner.open_door(self.front("Door"))

    @functools.cached_property
    def door_with_visibility(self) -> Door:
        return self.owner.open_door(self.front("Visible door"), visibility=True)


def write_folder(folder: Path, revision: str, origin: str) -> Path:
    """What an agent on an SDK reads."""
    scripts = scenarios.scripts(origin)
    if revision == "0.3":
        scripts = {
            words: [
                {kind: body if kind == "echo" else wire.to_v03(body)} for step in steps for kind, body in step.items()
            ]
            for words, steps in scripts.items()
        }
    folder.mkdir()
    (folder / "scripts.json").write_text(json.dumps(scripts))
    (folder / "card.json").write_text(json.dumps(CARD))
    (folder / scenarios.LABEL_FILE).write_bytes(scenarios.pdf(scenarios.LABEL_FILE))
    return folder


@contextlib.contextmanager
def running_agents(owner: Owner, scratch: Path) -> Iterator[dict[str, Agent]]:
    ports: dict[str, int] = {}
    for name in SDK_AGENTS + ADK_AGENTS:
        # None of them listens yet, so the system may offer one port twice.
        ports[name] = next(port for port in iter(free_port, 0) if port not in ports.values())
    agents: dict[str, Agent] = {}
    processes = []
    with contextlib.ExitStack() as stack:
        for program, revision, names in PROGRAMS:
            agents |= {name: Agent(name, revision, f"http://127.0.0.1:{ports[name]}", owner) for name in names}
            first = names[0]
            folder = [write_folder(scratch / first, revision, agents[first].origin)] if first in SDK_AGENTS else []
            # All start before any is waited for, because ADK takes seconds to import.
            processes.append(
                stack.push(Process([*program.command, *folder, *map(ports.__getitem__, names)], ports[first]))
            )
        for process in processes:
            process.wait_until_ready()
        wait_until(lambda: all(map(is_listening, ports.values())), "every agent listens")
        yield agents
