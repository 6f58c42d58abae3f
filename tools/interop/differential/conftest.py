import contextlib
from collections.abc import Iterator

import pytest

from interop.differential.agents import Agent, running_agents
from interop.stock import CLIENTS, Client
from rig.installation import running


@pytest.fixture(scope="package")
def clients() -> Iterator[dict[str, Client]]:
    with contextlib.ExitStack() as stack:
        yield {name: stack.enter_context(Client(name)) for name in CLIENTS}


@pytest.fixture(scope="package")
def agents(tmp_path_factory: pytest.TempPathFactory) -> Iterator[dict[str, Agent]]:
    with running() as (_, _, owner), running_agents(owner, tmp_path_factory.mktemp("agents")) as agents:
        yield agents
