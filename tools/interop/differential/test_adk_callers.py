"""ADK keeps only some events of a stream, and ADK 1 only the last artifact of a task. The door allows for that."""

import pytest

from interop import wire
from interop.differential.agents import Agent
from interop.differential.scenarios import ADK_SCENARIOS, FORM, SDK_SCENARIOS, SIX_PARTS, result_for, text
from interop.stock import Call, Client
from rig.web import Json

# Each caller has an agent of the other revision.
callers = pytest.mark.parametrize(("caller", "agent"), [("adk-2", "python-0.3"), ("adk-1", "javascript-1")])
ways = pytest.mark.parametrize("streaming", [False, True], ids=["blocking", "streaming"])
WHOLE_ANSWERS = {
    "six-artifacts": list(SIX_PARTS.values()),
    "replacement": [{"data": {"price": 120}}, text("Valid for a week.")],
    "two-text-parts": [text("Order 12"), text("3 parcels")],
    "chunks": [text("It left the harbour at nine. ☕")],
    "interleaved-chunks": [text("It left at nine."), text("It rained.")],
    "rejection": [text("We do not ship dangerous goods.")],
}


@callers
@ways
@pytest.mark.parametrize("relaying", [False, True], ids=["for-its-user", "relaying"])
@pytest.mark.parametrize("scenario", WHOLE_ANSWERS)
def test_adk_keeps_each_artifact_whole_and_once(
    caller: str,
    agent: str,
    streaming: bool,
    relaying: bool,
    scenario: str,
    clients: dict[str, Client],
    agents: dict[str, Agent],
) -> None:
    door, message = agents[agent].door, wire.user_message(SDK_SCENARIOS[scenario].parts)

    (result,) = clients[caller].make(Call(door.link, door.key, streaming, message, relaying=relaying))

    assert result.request["parts"][0]["text"].startswith("For context:") == relaying
    assert result.kept == WHOLE_ANSWERS[scenario]


@callers
@ways
def test_adk_is_still_known_when_it_replies_to_a_question(
    caller: str, agent: str, streaming: bool, clients: dict[str, Client], agents: dict[str, Agent]
) -> None:
    """Its reply is plain text, with no sign of ADK."""
    door, client = agents[agent].door, clients[caller]
    first = Call(door.link, door.key, streaming, wire.user_message(SDK_SCENARIOS["form"].parts))

    (asked,) = client.make(first)
    draft, terms, question, form = asked.kept
    assert [draft, terms, form] == [text("Draft: 140"), text("Valid for a week."), FORM]
    assert question["data"]["args"] == {"input_required": "Which depot?"}

    reply = wire.user_message(result_for({"result": "From the north."})([question]))
    (answered,) = client.make(Call(door.link, door.key, streaming, reply, first.session))

    assert answered.kept.count(text("Final: 120")) == 1
    assert answered.kept.count(text("From the north.")) == 1
    assert draft not in answered.kept


@ways
@pytest.mark.parametrize(
    ("caller", "agent", "scenario_name"),
    [
        ("adk-2", "adk-2", "refund-approved"),
        ("adk-2", "adk-1", "refund-approved"),
        ("adk-2", "adk-2-newer-executor", "refund-approved"),
        # ADK 1 sends an approval as plain text, so its refunds do not run even when it calls directly.
        ("adk-1", "adk-1-own-card", "long-running-call"),
    ],
)
def test_adk_answers_a_call_of_an_adk_agent_as_it_does_directly(
    caller: str, agent: str, scenario_name: str, streaming: bool, clients: dict[str, Client], agents: dict[str, Agent]
) -> None:
    client, scenario = clients[caller], ADK_SCENARIOS[scenario_name]

    def last_words(link: str, key: str) -> list[Json]:
        assert scenario.reply
        first = Call(link, key, streaming, wire.user_message(scenario.parts))
        (asked,) = client.make(first)
        question = [part for part in asked.kept if "args" in part.get("data", {})][-1:]
        (answered,) = client.make(
            Call(link, key, streaming, wire.user_message(scenario.reply(question)), first.session)
        )
        return [part for part in answered.kept if "text" in part]

    direct = last_words(agents[agent].link_for(client), "")
    assert [scenario.shows in part["text"] for part in direct] == [True]

    assert last_words(agents[agent].door.link, agents[agent].door.key) == direct
