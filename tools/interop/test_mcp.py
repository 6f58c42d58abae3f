import json
import shlex

import pytest

from interop.mcp_clients import MCP_CLIENTS, McpServer, ask, ask_each, publish
from rig.owner import Owner
from rig.places import ROOT
from rig.provider import ANSWER, REASONING, Provider

each_client = pytest.mark.parametrize("client", MCP_CLIENTS)

HOURS = "The café opens at nine ☕. It closes at five.\u2028On Sundays it stays shut."
QUESTION = "When does the café open?"


@pytest.fixture
def cafe(owner: Owner) -> McpServer:
    agent = owner.create_agent("Café desk")
    owner.teach(agent, "Opening hours", "Says when the café is open.", HOURS)
    return publish(owner, agent)


@each_client
def test_a_client_finds_the_tool_asks_and_is_told_of_a_limit(client: str, owner: Owner, cafe: McpServer) -> None:
    partner = owner.call("GET", "/partners")["items"][0]["id"]
    owner.call("PATCH", f"/partners/{partner}", {"monthly_tasks": 1})

    both = ask_each(client, cafe, ({"message": QUESTION}, False), ({"message": QUESTION}, True))

    answered, refused = sorted(both, key=lambda asked: asked.result["isError"])
    [tool] = answered.tools
    assert (answered.revision, tool["name"]) == (MCP_CLIENTS[client][1], "ask")
    assert "Opening hours: Says when the café is open." in tool["description"]
    assert answered.result["content"][0]["text"] == answered.structured["answer"] == HOURS
    assert refused.result["isError"]
    assert "has used its 1 tasks" in refused.result["content"][0]["text"]


@each_client
def test_a_client_waits_through_a_silence_with_progress_and_without(
    client: str, owner: Owner, provider: Provider
) -> None:
    agent = owner.create_model_agent("Thinker", provider.base_url, is_tested=True)
    server = publish(owner, agent)
    owner.call("PUT", f"/agents/{agent}/channels/mcp/access", {"visibility": True})

    silent, told = ask_each(client, server, ({"message": "think"}, False), ({"message": "think"}, True))

    assert silent.structured["answer"] == told.structured["answer"] == ANSWER
    assert f"Thinking: {REASONING}" in told.progress
    assert REASONING not in json.dumps(told.result)


@each_client
def test_a_wrong_key_fails_the_client_and_starts_no_task(client: str, owner: Owner, cafe: McpServer) -> None:
    with pytest.raises(RuntimeError, match=f"{client} failed"):
        ask(client, McpServer(cafe.url, cafe.key + "x"), QUESTION)

    assert owner.call("GET", "/conversations")["items"] == []


def test_the_settings_for_each_editor_name_an_address_and_a_header_that_work(cafe: McpServer) -> None:
    def filled(name: str) -> str:
        template = (ROOT / "app/snippets/mcp" / name).read_text().replace("{{name}}", "cafe")
        return template.replace("{{endpoint}}", cafe.url).replace("{{key}}", cafe.key)

    cursor = json.loads(filled("cursor.json"))["mcpServers"]["cafe"]
    vs_code = json.loads(filled("vs-code.json"))["servers"]["cafe"]
    *_, address, flag, header = shlex.split(filled("claude-code.sh").replace("\\\n", ""))

    assert vs_code == {"type": "http", **cursor}
    assert (address, flag, header) == (
        cursor["url"],
        "--header",
        f"Authorization: {cursor['headers']['Authorization']}",
    )
    server = McpServer(address, header.removeprefix("Authorization: Bearer "))
    assert ask("typescript-mcp-1", server, QUESTION).structured["answer"] == HOURS
