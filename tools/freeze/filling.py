"""Some of everything, made through the command line, the API, the cabinet and the door."""

import io
import time
import uuid
import zipfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from freeze import upstream as mock
from rig import cabinet, web
from rig.cabinet import Cabinet
from rig.door import Door, envelope, message, piece_of, result_of
from rig.installation import PASSWORD, Installation, Server
from rig.owner import Owner
from rig.provider import Provider
from rig.web import Json

PUBLIC_URL = "https://doorplate.example"
PROVIDER_KEY = "test-only-provider-key"
COLLEAGUE = "colleague@example.com"
WEEK = 7 * 86_400
SKILL_FILES = {
    "returns/SKILL.md": "---\nname: returns\ndescription: Says how to send goods back.\nlicense: MIT\n"
    "allowed-tools: Read\nmetadata:\n  author: Zoë\n---\n\nReturns are free for 30 days.\n",
    "returns/references/größen.md": "# Sizes\n\nPallets over 800 kg go back by freight.\n",
    "returns/fees.csv": "zone,fee\nnorth,4\n",
}


def path_of(url: str) -> str:
    return urlsplit(url).path


def time_in(seconds: float) -> str:
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


def add_team(installation: Installation, origin: str, email: str, name: str) -> Owner:
    installation.run("admin", "create-user", "--email", email, "--team", name, stdin=PASSWORD)
    return Owner(origin, installation.run("admin", "create-token", "--email", email).strip())


def send(door: Door, *parts: Json, **members: str) -> Json:
    params = {"message": {**message("")["message"], "parts": parts, **members}}
    task: Json = door.call("SendMessage", params)["task"]
    return task


def call_in_0_3(door: Door, method: str, params: Json) -> Json:
    return result_of(web.request("POST", door.url, envelope(method, params), {"X-Embed-Key": door.key}).json())


def expect(state: str, task: Json) -> Json:
    if task["status"]["state"] != f"TASK_STATE_{state}":
        raise web.RefusedError(f"the task is not {state}: {task}")
    return task


class Filling:
    def __init__(self, installation: Installation, server: Server, provider: Provider, upstream: mock.Upstream) -> None:
        self.installation, self.origin, self.provider, self.upstream = installation, server.url, provider, upstream
        self.owner = installation.first_owner(server)
        self.neighbour = add_team(installation, self.origin, "neighbour@example.com", "Nachbarn & Söhne")
        # Whose replies are recorded.
        self.members = [self.owner, self.neighbour]
        self.doors: list[Door] = []
        # Each with the status that it must get.
        self.tokens: dict[str, int] = {}
        self.links: dict[str, int] = {}
        self.keys: list[tuple[Door, int]] = []
        # What the test needs in order to carry on.
        self.facts: Json = {"token": self.owner.token}

    def fill(self) -> None:
        self.people()
        lookup, model, front = self.lookup_agent(), self.model_agent(), self.upstream_agent()
        self.signed_counterparty()
        self.partners(lookup, model, front)
        self.idle_agents()
        self.signing_keys()
        other = self.neighbour.create_agent("Nebenan")
        self.neighbour.teach(other, "Öffnungszeiten", "Says when we are open.", "We open at nine.")
        self.open(self.neighbour, other).send("When do you open?").completed()

    def open(self, owner: Owner, agent: str, *, visibility: bool = False) -> Door:
        door = owner.open_door(agent, visibility=visibility).through(self.origin)
        self.doors.append(door)
        self.links[door.link] = 200
        return door

    def people(self) -> None:
        owner = self.owner
        # The longest there is, so that nothing falls due.
        owner.call("PATCH", "/team", {"retention_days": 36_500})
        for email in COLLEAGUE, "former@example.com":
            token = owner.call("POST", "/invitations", {"email": email})["url"].partition("token=")[2]
            cabinet.submit(self.origin, "auth/join", {"token": token, "email": email, "password": PASSWORD})
            member = Owner(self.origin, self.installation.run("admin", "create-token", "--email", email).strip())
            self.tokens[member.token] = 200 if email == COLLEAGUE else 401
        [former] = owner.call("GET", "/members?search=former")["items"]
        owner.call("DELETE", f"/members/{former['id']}")

        self.tokens[owner.call("POST", "/tokens", {"name": "Reports", "read_only": True})["token"]] = 200
        leaked = owner.call("POST", "/tokens", {"name": "Leaked"})
        owner.call("DELETE", f"/tokens/{leaked['id']}")
        self.tokens[leaked["token"]] = 401

        owner.call("POST", "/invitations", {"email": "später@example.com", "role": "admin"})
        invitation, withdrawn = (self.neighbour.call("POST", "/invitations", {}) for _ in range(2))
        self.neighbour.call("DELETE", f"/invitations/{withdrawn['id']}")
        signed_in, signed_out = Cabinet(self.origin, COLLEAGUE), Cabinet(self.origin, COLLEAGUE)
        signed_out.sign_out()
        self.facts["invitation"] = {"url": invitation["url"], "withdrawn": withdrawn["url"]}
        self.facts["invitation"]["token"] = self.neighbour.token
        self.facts["session"] = {"email": COLLEAGUE, "cookie": signed_in.headers["Cookie"]}
        self.facts["session"]["ended"] = signed_out.headers["Cookie"]

    def lookup_agent(self) -> str:
        owner = self.owner
        agent = owner.create_agent("Depot Köln", description="Answers questions on deliveries. 配送について。")
        delivery = owner.teach(agent, "Доставка", "Says how long a parcel takes.", "Parcels take two days. It's 快.")
        self.links[self.origin + path_of(owner.issue_link(agent))] = 404
        owner.call("DELETE", f"/agents/{agent}/card-link")
        door = self.open(owner, agent)
        etag = web.request("GET", door.link, headers={"User-Agent": "Early/1.0"}).ok().headers["ETag"]

        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as files:
            for name, content in SKILL_FILES.items():
                files.writestr(name, content)
        [returns] = owner.call("POST", "/skills/import", archive.getvalue())["items"]
        owner.call("PUT", f"/agents/{agent}/skills/{returns['id']}")
        owner.call("PATCH", f"/skills/{delivery}", {"deprecated": True})
        owner.call("PUT", f"/agents/{agent}/card/public", {"public": True})
        owner.call("PUT", "/origin-card", {"agent": agent})
        web.request("GET", door.link, headers={"User-Agent": "Router/2.0", "If-None-Match": etag}).ok()
        web.request("GET", f"{door.url}/.well-known/agent-card.json", headers=door.headers).ok()

        first = door.send("How long does a parcel take? Grüße 👋", "thread-ü").completed()
        door.send("And pallets by freight?", first.context_id).completed()
        door.send("xyzzy").completed()
        expect("COMPLETED", send(door, {"text": "About this:"}, {"data": {"returns": "größe", "kg": 12.5}}))
        parts = [mock.text("Are returns free?"), mock.data({"order": 17})]
        old = {"kind": "message", "messageId": str(uuid.uuid4()), "role": "user", "parts": parts}
        call_in_0_3(door, "message/send", {"message": old})
        owner.call("POST", f"/agents/{agent}/chat", {"text": "Are returns free?", "as_partner": True})
        self.facts["lookup"] = {"door": path_of(door.url), "key": door.key, "question": "pallets", "answer": "800 kg"}
        return agent

    def model_agent(self) -> str:
        owner = self.owner
        prices = {"input_price": 0.15, "output_price": 10.0}
        connection = owner.create(
            "/connections", name="Mock", kind="openai", base_url=self.provider.base_url, api_key=PROVIDER_KEY, **prices
        )
        owner.create("/connections", name="Without a key", kind="ollama", base_url=self.provider.url)
        engine = {"kind": "model", "connection": connection, "model": "mock"}
        agent = owner.create_agent("Adviser", instructions="Sei höflich.\nNever guess.", engine=engine)
        owner.teach(agent, "Prices", "Knows the prices.", "A crate costs 12 €.")
        owner.create(f"/agents/{agent}/notes", text="Frau Müller prefers mornings ☀")
        door = self.open(owner, agent, visibility=True)

        first = door.send("2 pieces").completed()
        door.send("think", first.context_id).completed()
        stream = door.stream("slow")
        running = next(stream)["task"]
        next(event for event in stream if piece_of(event))
        expect("CANCELED", door.call("CancelTask", {"id": running["id"]}))
        thread = owner.call("POST", f"/agents/{agent}/chat", {"text": "1 pieces"})["thread"]
        owner.call("POST", f"/agents/{agent}/chat", {"text": "3 pieces", "thread": thread})
        self.facts["model"] = {"door": path_of(door.url), "key": door.key, "thread": first.context_id}
        self.facts["model"]["history"] = ["2 pieces", first.answer.strip()]

        broken = owner.create_model_agent("Misconfigured", f"{self.provider.url}/nowhere/")
        expect("FAILED", send(self.open(owner, broken), {"text": "Anyone there?"}))
        return agent

    def upstream_agent(self) -> str:
        owner = self.owner
        counterparty = owner.create("/counterparties", url=mock.ORIGIN + mock.CARD_PATH, key=mock.KEY)
        agent = owner.create_agent("Front desk", engine={"kind": "upstream", "counterparty": counterparty})
        door = self.open(owner, agent)
        self.upstream.documents[mock.CARD_PATH] = mock.card("2.5.0", "stock", "slots")
        owner.call("POST", f"/counterparties/{counterparty}/check")

        expect("COMPLETED", send(door, {"text": "Count, with visibility closed."}))
        owner.call("PUT", f"/agents/{agent}/channels/a2a/access", {"visibility": True})
        expect("COMPLETED", send(door, {"data": {"count": "bolts", "sites": ["東京"]}}))
        expect("FAILED", send(door, {"text": "fail"}))
        answered, canceled, waiting = (expect("INPUT_REQUIRED", send(door, {"text": "book a slot"})) for _ in range(3))
        upstream_task = self.upstream.tasks[-1]
        expect("INPUT_REQUIRED", send(door, {"text": "book another"}, taskId=answered["id"]))
        expect("COMPLETED", send(door, {"data": {"site": "Köln"}}, taskId=answered["id"]))
        call_in_0_3(door, "tasks/cancel", {"id": canceled["id"]})
        self.facts["waiting"] = {"door": path_of(door.url), "key": door.key, "task": waiting["id"]}
        self.facts["waiting"]["upstream_task"] = upstream_task
        return agent

    def signed_counterparty(self) -> None:
        """Another installation signs a card for the mock's origin, so that there is a key to pin."""
        with Installation() as other, other.serve(f"--public-url={mock.ORIGIN}") as server:
            publisher = other.first_owner(server)
            agent = publisher.create_agent("Signed")
            self.upstream.documents["/cards/signed"] = publisher.open_door(agent).through(server.url).card()
            self.upstream.documents["/.well-known/jwks.json"] = publisher.call("GET", "/.well-known/jwks.json")
        self.owner.create("/counterparties", url=f"{mock.ORIGIN}/cards/signed", key=mock.KEY)

    def partners(self, lookup: str, *others: str) -> None:
        owner = self.owner

        def partner(name: str, **fields: object) -> tuple[str, Door]:
            issued = owner.call("POST", "/partners", {"name": name, "agents": [lookup, *others], **fields})
            door = replace(self.doors[0], key=issued["key"])
            door.send(f"A parcel for {name}?").completed()
            return f"/partners/{issued['id']}", door

        path, first = partner("Rotated twice", expires_at=time_in(WEEK), monthly_tokens=1000)
        second = replace(first, key=owner.call("POST", f"{path}/rotate", {})["key"])
        third = replace(first, key=owner.call("POST", f"{path}/rotate", {"overlap_seconds": WEEK})["key"])
        self.doors.append(third)
        path, paused = partner("Paused")
        owner.call("PATCH", path, {"paused": True})
        path, revoked = partner("Revoked")
        owner.call("DELETE", path)
        path, expired = partner("Expired")
        owner.call("PATCH", path, {"expires_at": time_in(2)})
        time.sleep(2)
        self.keys += [(second, 200), *((door, 401) for door in (first, paused, revoked, expired))]

    def idle_agents(self) -> None:
        owner = self.owner
        for state in "off", "archived", "deleted":
            agent = owner.create_agent(f"Now {state}")
            door = owner.open_door(agent).through(self.origin)
            door.send("Hello").completed()
            if state == "deleted":
                owner.call("DELETE", f"/agents/{agent}")
            else:
                owner.call("PATCH", f"/agents/{agent}", {"state": state})
            self.links[door.link] = 404
            self.keys.append((door, 404))

    def signing_keys(self) -> None:
        """Leaves one key each that is retired, withdrawn, overlapping and current."""
        withdrawn = self.owner.call("POST", "/signing-keys", {"overlap_seconds": 0})
        self.owner.call("DELETE", f"/signing-keys/{withdrawn['fingerprint']}")
        self.owner.call("POST", "/signing-keys", {"overlap_seconds": WEEK})
