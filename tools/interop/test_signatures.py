import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from interop.stock import Program
from rig import web
from rig.owner import Owner
from rig.process import output_of
from rig.web import Json

VERIFIERS = {
    "python-1": Program("verifiers/sdk.py", "sdk-v1"),
    "python-1-latest": Program("verifiers/sdk.py", "adk-v2"),
    "python-0.3": Program("verifiers/sdk.py", "sdk-v03"),
    "javascript-1": Program("verifiers/sdk.js"),
}
# The 0.3 SDK cannot even read a card that has no address.
OF_CLOSED_CARDS = [name for name in VERIFIERS if name != "python-0.3"]
NAMES = ["Order desk", "Café «Zoë» 🚪 注文"]
# What the SDKs prune, sort or write each in their own way.
PARAMS = {
    "numbers": [0, 12, 12.0, -0.5, 1e-7, 0.00001, 1e16, 1e21, 2**53 + 1],
    "empty": {"text": "", "list": [], "object": {}, "null": None, "mixed": [None, "", 1]},
    "flags": [True, False],
    "\uff21": "Zoë\x7f\n",
    "🚪": 1,
}


@pytest.fixture
def upstream_card() -> Iterator[str]:
    """The address of a card that has all that a fronting card can take over."""

    class Card(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            extensions = [
                {"uri": "urn:audited", "description": "Keeps a trail.", "required": True, "params": PARAMS},
                {"uri": "urn:bare", "description": "", "required": False, "params": {}},
            ]
            skill = {"id": "read", "name": "Read", "examples": ["Total?"], "inputModes": ["image/png"]}
            card = {
                "name": "Reader",
                "url": f"http://{self.headers['Host']}/",
                "capabilities": {"extensions": extensions},
                "defaultInputModes": ["application/pdf"],
                "skills": [{**skill, "outputModes": ["text/csv"]}],
            }
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(card).encode())

    with HTTPServer(("127.0.0.1", 0), Card) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def published_keys(owner: Owner) -> list[Json]:
    return list(web.request("GET", f"{owner.origin}/.well-known/jwks.json").json()["keys"])


def accepted(verifier: str, keys: list[Json], cards: dict[str, Json]) -> set[str]:
    verdicts = json.loads(output_of(VERIFIERS[verifier].command, json.dumps({"keys": keys, "cards": cards})))
    return {name for name in cards if verdicts[name]}


def agent_named(owner: Owner, name: str) -> str:
    agent = owner.create_agent(name, description=f"{name} answers questions.")
    owner.teach(agent, name, f"What {name} knows.")
    return agent


def with_forgeries(card: Json) -> dict[str, Json]:
    forgeries = {"renamed": {**card, "name": "Impostor"}}
    if "url" in card:
        forgeries["redirected"] = json.loads(json.dumps(card).replace(card["url"], "https://elsewhere.example/a2a"))
    return {"served": card, **forgeries}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("verifier", VERIFIERS)
def test_an_open_card_verifies_until_its_name_or_address_is_changed(verifier: str, name: str, owner: Owner) -> None:
    card = owner.open_door(agent_named(owner, name)).card()

    assert accepted(verifier, published_keys(owner), with_forgeries(card)) == {"served"}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("verifier", OF_CLOSED_CARDS)
def test_a_closed_card_verifies_until_its_name_is_changed(verifier: str, name: str, owner: Owner) -> None:
    card = web.request("GET", owner.issue_link(agent_named(owner, name))).json()

    assert card["supportedInterfaces"] == []
    assert accepted(verifier, published_keys(owner), with_forgeries(card)) == {"served"}


@pytest.mark.parametrize("verifier", VERIFIERS)
def test_a_card_with_oauth_verifies_until_an_endpoint_is_changed(verifier: str, owner: Owner) -> None:
    agent = agent_named(owner, NAMES[0])
    door = owner.open_door(agent)
    owner.call("PUT", f"/agents/{agent}/channels/a2a/options", {"oauth": True})
    card = door.card()

    forgeries = {path: json.loads(json.dumps(card).replace(path, "/forged")) for path in ("/token", "/authorize")}
    assert accepted(verifier, published_keys(owner), with_forgeries(card) | forgeries) == {"served"}


@pytest.mark.parametrize("verifier", VERIFIERS)
def test_during_a_rotation_either_key_alone_verifies_the_card(verifier: str, owner: Owner) -> None:
    door = owner.open_door(agent_named(owner, NAMES[1]))
    owner.call("POST", "/signing-keys", {})

    keys = published_keys(owner)
    assert len(keys) == 2
    for key in keys:
        assert accepted(verifier, [key], with_forgeries(door.card())) == {"served"}


@pytest.mark.parametrize("verifier", VERIFIERS)
def test_a_fronting_card_verifies_until_what_it_took_over_is_changed(
    verifier: str, upstream_card: str, owner: Owner
) -> None:
    agent = owner.create_agent("Front")
    owner.call("PUT", f"/agents/{agent}/upstream", {"url": upstream_card})
    card = owner.open_door(agent).card()

    assert card["capabilities"]["extensions"][0]["params"] == PARAMS
    taken_over = ["urn:bare", "Keeps a trail.", "flags", "Total?", "image/png", "text/csv", "application/pdf"]
    forgeries = {text: json.loads(json.dumps(card).replace(text, "forged/text")) for text in taken_over}
    assert accepted(verifier, published_keys(owner), with_forgeries(card) | forgeries) == {"served"}
