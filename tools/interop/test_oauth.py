"""OAuth with other people's clients: Authlib, the official MCP clients and the A2A SDKs."""

from dataclasses import replace
from typing import Any

import pytest
from authlib.integrations.base_client import OAuthError
from authlib.integrations.requests_client import OAuth2Session
from authlib.oauth2.rfc8414 import AuthorizationServerMetadata

from interop import mcp_clients, stock
from interop.consenting import allow
from rig import web
from rig.door import Door, Task, envelope, message
from rig.owner import Owner
from rig.web import Json

HOURS = "The café opens at nine."
QUESTION = "When does the café open?"
REDIRECT = "https://app.example/back"
VERIFIER = "v" * 64


@pytest.fixture
def agent(owner: Owner) -> str:
    agent = owner.create_agent("Café desk")
    owner.teach(agent, "Opening hours", "Says when the café is open.", HOURS)
    return agent


@pytest.fixture
def door(owner: Owner, agent: str) -> Door:
    door = owner.open_door(agent)
    owner.call("PUT", f"/agents/{agent}/channels/a2a/options", {"oauth": True})
    return door


def session(client_id: str, secret: str | None, **settings: Any) -> Any:
    client: Any = OAuth2Session(client_id, secret, **settings)
    client.trust_env = False
    return client


def flow_on_card(door: Door, scheme: str) -> Json:
    [flow] = door.card()["securitySchemes"][scheme]["flows"].values()
    return dict(flow)


def server_metadata(door: Door) -> Json:
    return web.request("GET", door.card()["securitySchemes"]["oauthConsent"]["oauth2MetadataUrl"]).json()


def ask(client: Any, door: Door) -> str | int:
    """The answer, or the status of a refusal."""
    reply = client.post(door.url, json=envelope("SendMessage", message(QUESTION)))
    return Task.read(reply.json()["result"]["task"]).answer if reply.ok else int(reply.status_code)


def registered(door: Door, method: str) -> Any:
    wanted = {"client_name": "Authlib", "redirect_uris": [REDIRECT], "token_endpoint_auth_method": method}
    client = web.request("POST", server_metadata(door)["registration_endpoint"], wanted).json()
    settings = {"redirect_uri": REDIRECT, "code_challenge_method": "S256", "token_endpoint_auth_method": method}
    return session(client["client_id"], client.get("client_secret"), **settings)


def test_the_metadata_passes_authlibs_validation(door: Door) -> None:
    metadata: Any = AuthorizationServerMetadata(server_metadata(door))
    metadata.validate()

    assert metadata["issuer"] == door.origin


@pytest.mark.parametrize("method", ["client_secret_basic", "client_secret_post"])
def test_authlib_trades_the_key_for_a_token_that_a_pause_stops(method: str, owner: Owner, door: Door) -> None:
    client = session(door.key.split(".")[1], door.key, token_endpoint_auth_method=method)
    client.fetch_token(flow_on_card(door, "oauthClient")["tokenUrl"], grant_type="client_credentials")
    assert ask(client, door) == HOURS

    owner.call("PATCH", f"/partners/{owner.call('GET', '/partners')['items'][0]['id']}", {"paused": True})
    assert ask(client, door) == 401


@pytest.mark.parametrize("method", ["none", "client_secret_basic", "client_secret_post"])
def test_authlib_is_allowed_and_refreshes_until_its_code_is_replayed(method: str, door: Door) -> None:
    client, flow = registered(door, method), flow_on_card(door, "oauthConsent")
    address, state = client.create_authorization_url(flow["authorizationUrl"], code_verifier=VERIFIER)
    redeeming = {"authorization_response": allow(address, door.key), "state": state, "code_verifier": VERIFIER}

    first = dict(client.fetch_token(flow["tokenUrl"], **redeeming))
    assert ask(client, door) == HOURS
    assert client.refresh_token(flow["refreshUrl"])["refresh_token"] != first["refresh_token"]
    assert ask(client, door) == HOURS

    with pytest.raises(OAuthError, match=r"invalid_grant.*used twice"):
        client.fetch_token(flow["tokenUrl"], **redeeming)
    assert ask(client, door) == 401


def test_a_changed_redirect_gets_authlib_neither_a_code_nor_a_token(door: Door) -> None:
    client, flow = registered(door, "none"), flow_on_card(door, "oauthConsent")
    changed = {"redirect_uri": "https://elsewhere.example/back", "code_verifier": VERIFIER}

    with pytest.raises(web.RefusedError, match="HTTP 422"):
        allow(client.create_authorization_url(flow["authorizationUrl"], **changed)[0], door.key)

    address, state = client.create_authorization_url(flow["authorizationUrl"], code_verifier=VERIFIER)
    with pytest.raises(OAuthError, match=r"invalid_grant.*redirect_uri"):
        client.fetch_token(flow["tokenUrl"], authorization_response=allow(address, door.key), state=state, **changed)


@pytest.mark.parametrize("client", mcp_clients.MCP_CLIENTS)
def test_an_mcp_client_finds_its_way_in_from_the_address_alone(client: str, owner: Owner, agent: str) -> None:
    server = replace(mcp_clients.publish(owner, agent), oauth=True)
    owner.call("PUT", f"/agents/{agent}/channels/mcp/options", {"oauth": True})

    assert mcp_clients.ask(client, server, QUESTION).structured["answer"] == HOURS

    [consent] = owner.call("GET", "/audit?action=partner.consented")["items"]
    assert consent["detail"].startswith("“Interop”, at a program on your computer")


@pytest.mark.parametrize("client", stock.CLIENTS)
def test_an_a2a_client_reads_the_card_that_names_oauth_and_is_answered_with_a_token(client: str, door: Door) -> None:
    trading = session(door.key.split(".")[1], door.key)
    token = trading.fetch_token(flow_on_card(door, "oauthClient")["tokenUrl"], grant_type="client_credentials")

    assert stock.ask(client, replace(door, key=token["access_token"]), QUESTION).answers == {HOURS}
