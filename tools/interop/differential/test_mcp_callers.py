"""The official MCP clients, with real agents behind the door."""

import base64

import pytest

from interop.differential import scenarios
from interop.differential.agents import Agent
from interop.mcp_clients import MCP_CLIENTS, ask, publish


@pytest.mark.parametrize("client", MCP_CLIENTS)
def test_a_client_gets_text_data_and_files(client: str, agents: dict[str, Agent]) -> None:
    agent = agents["python-1"]

    asked = ask(client, publish(agent.owner, agent.front("Papers")), "Send the papers.")

    files = [block["resource"] for block in asked.result["content"] if block["type"] == "resource"]
    assert [base64.b64decode(file["blob"]) for file in files] == [
        scenarios.pdf("invoice.pdf"),
        scenarios.pdf("manifest.pdf"),
    ]
    assert asked.structured["data"] == [scenarios.SIX_PARTS[name]["data"] for name in ("validation", "totals")]
    assert asked.result["content"][0]["text"] == scenarios.SIX_PARTS["summary"]["text"]


@pytest.mark.parametrize("client", MCP_CLIENTS)
def test_a_client_answers_a_question_in_its_thread(client: str, agents: dict[str, Agent]) -> None:
    agent = agents["javascript-1"]
    server = publish(agent.owner, agent.front("Quotes"))
    waiting = ask(client, server, "Make a quote.").structured
    assert waiting["state"] == "input-required"
    assert waiting["question"].startswith("Which depot?")

    answered = ask(client, server, "From the north.", waiting["thread"]).structured

    assert (answered["task"], answered["state"]) == (waiting["task"], "completed")
    assert "Final: 120" in answered["answer"]


def test_a_client_approves_what_adk_asks_it_to_confirm(agents: dict[str, Agent]) -> None:
    agent = agents["adk-2"]
    server = publish(agent.owner, agent.front("Refunds"))
    thread = ask("typescript-mcp-2", server, "Refund order 12.").structured["thread"]

    approved = ask("typescript-mcp-2", server, '{"confirmed": true}', thread)

    assert "Order 12 is refunded." in approved.structured["answer"]
