"""What the door adds to a call, and what it keeps from a partner."""

import json
from dataclasses import replace

import pytest

from interop import wire
from interop.differential.agents import ADK_AGENTS, SDK_AGENTS, Agent
from interop.differential.scenarios import CONFIDENTIAL, text
from interop.stock import Call, Client
from rig import web
from rig.door import Door, envelope, message, piece_of, result_of
from rig.owner import GENEROUS_LIMITS
from rig.web import Json

FORGED = {"doorplate": {"caller": "forged", "reference": "forged", "extra": "forged"}, "order": "12"}
FORGED_HEADERS = {"Doorplate-Caller": "forged", "Doorplate-Caller-Reference": "forged"}


def request_seen_by_agent(door: Door, headers: dict[str, str], metadata: Json) -> Json:
    params = {"message": wire.user_message([text("Who am I?")]) | {"metadata": metadata}, "metadata": metadata}
    reply = web.request("POST", door.url, envelope("SendMessage", params), door.headers | headers)
    (part,) = wire.parts_of(result_of(reply.json())["task"])
    request: Json = part["data"]
    return request


@pytest.mark.parametrize("name", SDK_AGENTS)
def test_the_agent_is_told_who_is_calling_whatever_the_partner_claims(name: str, agents: dict[str, Agent]) -> None:
    owner, front = agents[name].owner, agents[name].front("Caller's door")
    door = owner.open_door(front)
    fields = {"name": f"Customer of {name}", "agents": [front], "reference": "customer 4711", **GENEROUS_LIMITS}
    partner = owner.call("POST", "/partners", fields)
    customer = replace(door, key=partner["key"])

    honest, forged = request_seen_by_agent(customer, {}, {}), request_seen_by_agent(customer, FORGED_HEADERS, FORGED)
    without_reference = request_seen_by_agent(door, FORGED_HEADERS, FORGED)

    for request in (honest, forged):
        assert request["headers"]["doorplate-caller"] == partner["id"]
        assert request["headers"]["doorplate-caller-reference"] == "customer 4711"
        assert request["messageMetadata"]["doorplate"] == {"caller": partner["id"], "reference": "customer 4711"}
        assert partner["key"] not in json.dumps(request)
    assert forged["messageMetadata"]["order"] == "12"
    assert without_reference["headers"]["doorplate-caller"] != partner["id"]
    assert "forged" not in json.dumps([forged, without_reference])


@pytest.mark.parametrize("name", ADK_AGENTS)
def test_a_tools_arguments_and_result_never_reach_the_partner(
    name: str, clients: dict[str, Client], agents: dict[str, Agent]
) -> None:
    agent, client, question = agents[name], clients["python-1"], "Is it in stock?"
    (direct,) = client.make(Call(agent.link_for(client), "", True, wire.user_message([text(question)])))
    assert f"{CONFIDENTIAL} supplier" in json.dumps(vars(direct))

    for door in (agent.door, agent.door_with_visibility):
        events = list(door.stream(question))
        sent = door.call("SendMessage", message(question))
        fetched = door.call("GetTask", {"id": events[0]["task"]["id"]})
        listed = door.call("ListTasks", {"includeArtifacts": True})

        assert wire.parts_of(fetched) == [text("3 are in stock.")]
        assert CONFIDENTIAL not in json.dumps([events, sent, fetched, listed])


@pytest.mark.parametrize(
    ("name", "client"),
    [
        ("python-1", "python-0.3"),
        ("javascript-1", "javascript-0.3"),
        ("python-0.3", "javascript-1"),
        ("python-0.3", "adk-2"),
    ],
)
def test_a_working_message_passes_only_with_visibility(
    name: str, client: str, clients: dict[str, Client], agents: dict[str, Agent]
) -> None:
    for door, remarks in [(agents[name].door, 0), (agents[name].door_with_visibility, 1)]:
        seen = clients[client].ask(door, "Tell the story.")

        assert seen.answers == {"It left the harbour at nine. ☕"}
        assert seen.remarks == remarks


@pytest.mark.parametrize("name", SDK_AGENTS)
def test_the_card_shows_the_agents_skills(name: str, agents: dict[str, Agent]) -> None:
    assert [skill["name"] for skill in agents[name].door.card()["skills"]] == ["Shipping"]


def test_a_person_who_writes_for_context_gets_the_answer_once(agents: dict[str, Agent]) -> None:
    events = agents["python-1"].door.stream("For context: I am new here. Tell the story.")

    assert "".join(map(piece_of, events)) == "It left the harbour at nine. ☕"


def test_a_file_from_the_agents_origin_is_served_to_its_partners_key_alone(agents: dict[str, Agent]) -> None:
    agent = agents["python-1"]
    front = agent.front("Label door")
    door, other_key = agent.owner.open_door(front), agent.owner.create_partner(front, "Another partner")["key"]

    (part,) = wire.parts_of(door.call("SendMessage", message("Print a label."))["task"])

    assert part["url"].startswith(f"{door.origin}/")
    assert web.request("GET", part["url"], headers=door.headers).status == 200
    assert web.request("GET", part["url"]).status == 401
    assert web.request("GET", part["url"], headers={"X-Embed-Key": other_key}).status == 404
