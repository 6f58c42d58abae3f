import pytest

from interop.stock import Program, ask
from rig.owner import Owner
from rig.process import Process, free_port

UPSTREAMS = {"1.0": Program("upstreams/sdk_v1.py", "sdk-v1"), "0.3": Program("upstreams/sdk_v03.py", "sdk-v03")}


@pytest.mark.parametrize(
    ("revision", "client"),
    [("1.0", "python-0.3"), ("1.0", "javascript-0.3"), ("0.3", "python-1"), ("0.3", "javascript-1"), ("0.3", "adk-2")],
)
def test_an_sdk_server_behind_the_door_answers_in_the_other_revision(revision: str, client: str, owner: Owner) -> None:
    port = free_port()
    with Process([*UPSTREAMS[revision].command, port], port) as upstream:
        counterparty = owner.create("/counterparties", url=upstream.url)
        agent = owner.create_agent("Front", engine={"kind": "upstream", "counterparty": counterparty})
        door = owner.open_door(agent, visibility=True)

        seen = ask(client, door, "Grüße 👋")

        assert seen.answers == {"You said: Grüße 👋"}
        assert seen.remarks == 1
        assert [skill["name"] for skill in door.card()["skills"]] == ["Echo"]
