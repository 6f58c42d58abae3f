"""Members' accounts, and OAuth for partners."""

import base64
import hashlib
import secrets
import uuid
from functools import partial
from itertools import product
from urllib.parse import parse_qs, urlencode, urlsplit

from bench.features.stage import Calls, Stage, fetch
from interop.consenting import allow
from rig import shop, web
from rig.cabinet import Cabinet
from rig.door import envelope, message
from rig.installation import EMAIL, PASSWORD
from rig.owner import GENEROUS_LIMITS
from rig.provider import ANSWER
from rig.web import Json

REDIRECT = "https://app.example/back"


def accounts(stage: Stage, count: int) -> Calls:
    cli = stage.installation.run

    def create_user() -> None:
        cli("admin", "create-user", "--email", f"{uuid.uuid4()}@example.com", "--team", "Team", stdin=PASSWORD)

    for _ in range(count):
        create_user()
    yield "`admin create-user`", create_user
    yield "`admin create-token`", lambda: cli("admin", "create-token", "--email", EMAIL)
    yield "`admin reset-password`", lambda: cli("admin", "reset-password", "--email", EMAIL, stdin=PASSWORD)
    yield "cabinet: sign in", lambda: Cabinet(stage.owner.origin)


def token_for(origin: str, **fields: str) -> Json:
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    return web.request("POST", f"{origin}/oauth/token", urlencode(fields).encode(), form).json()


def consent(origin: str, client: str, key: str) -> Json:
    """The authorization-code flow, from its first address to the tokens."""
    verifier, app = secrets.token_hex(32), {"client_id": client, "redirect_uri": REDIRECT}
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    query = urlencode({**app, "response_type": "code", "code_challenge": challenge, "code_challenge_method": "S256"})
    (code,) = parse_qs(urlsplit(allow(f"{origin}/oauth/authorize?{query}", key)).query)["code"]
    return token_for(origin, grant_type="authorization_code", code=code, code_verifier=verifier, **app)


def oauth(stage: Stage, count: int) -> Calls:
    owner, origin = stage.owner, stage.owner.origin
    agents = [*(owner.create_agent(f"Desk {number}") for number in range(count - 1)), shop.create(owner)]
    for agent, channel in product(agents, ("a2a", "mcp")):
        owner.call("POST", f"/agents/{agent}/channels/{channel}")
        owner.call("PUT", f"/agents/{agent}/channels/{channel}/options", {"oauth": True})
    key = owner.call("POST", "/partners", {"name": "Partner", "agents": agents, **GENEROUS_LIMITS})["key"]
    credentials = {"grant_type": "client_credentials", "client_id": key.split(".")[1], "client_secret": key}
    app = {"client_name": "App", "redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"}

    def register() -> str:
        return str(web.request("POST", f"{origin}/oauth/register", app).json()["client_id"])

    client = register()
    consented = consent(origin, client, key)

    def refresh() -> None:
        used = consented["refresh_token"]
        consented.update(token_for(origin, grant_type="refresh_token", refresh_token=used, client_id=client))

    def call(path: str, request: Json, secret: str) -> None:
        headers = {"Authorization": f"Bearer {secret}", "Accept": "application/json, text/event-stream"}
        reply = web.request("POST", f"{origin}{path}/{agents[-1]}", request, headers).ok()
        if ANSWER.strip().encode() not in reply.body:
            raise web.RefusedError(f"no answer: {reply.body[:300]!r}")

    def send(secret: str) -> None:
        call("/a2a/v1/agents", envelope("SendMessage", message(shop.QUESTION)), secret)

    token = token_for(origin, **credentials)["access_token"]
    ask = envelope("tools/call", {"name": "ask", "arguments": {"message": shop.QUESTION}})
    yield "the server's metadata", partial(fetch, f"{origin}/.well-known/oauth-authorization-server")
    yield "a token for client credentials", lambda: token_for(origin, **credentials)
    yield "registering an app", register
    yield "sign-in, consent and a token for the code", lambda: consent(origin, client, key)
    yield "a token for a refresh token", refresh
    yield "door: send with the key", lambda: send(key)
    yield "door: send with a token", lambda: send(token)
    yield "door: send with a consent's token", lambda: send(consented["access_token"])
    yield "MCP: `ask` with a token", lambda: call("/mcp/agents", ask, token)
