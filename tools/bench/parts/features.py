"""Each feature through each interface, at a usual size and at a large one."""

import base64
import io
import json
import os
import uuid
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial

from bench.run import SERVER_CPU, Run, Table, median_milliseconds
from rig import shop, web
from rig.cabinet import Cabinet
from rig.door import envelope, message
from rig.installation import EMAIL, PASSWORD, Installation, running
from rig.owner import Owner
from rig.process import wait_until
from rig.provider import PIECE, Provider

REPEATS = 5
# A feature sets itself up at a size, then yields the name of each interface with a call that goes through it.
Calls = Iterator[tuple[str, Callable[[], object]]]


@dataclass
class Stage:
    installation: Installation
    owner: Owner
    provider: Provider

    @cached_property
    def cabinet(self) -> Cabinet:
        return Cabinet(self.owner.origin)

    def model_agent(self) -> str:
        return self.owner.create_model_agent("Writer", self.provider.base_url)

    def reads(self, *paths: str, **ids: str) -> Calls:
        """Of the management API, or of the cabinet with the team left out of the path."""
        for path in paths:
            url, headers = self.owner.origin + path.format(**ids), self.owner.headers
            if path.startswith("/cabinet"):
                url, headers = url.replace("/cabinet", self.cabinet.team, 1), self.cabinet.headers
            yield f"`GET {path}`", partial(fetch, url, headers)


def fetch(url: str, headers: dict[str, str] | None = None) -> None:
    web.request("GET", url, headers=headers).ok()


def card(stage: Stage, skills: int) -> Calls:
    owner, cli = stage.owner, stage.installation.run
    agent = owner.create_agent("Catalogue")
    for number in range(skills):
        owner.teach(agent, f"Range {number}", f"Answers questions on the stock and prices of range {number}.", PIECE)
    door, saved = owner.open_door(agent), stage.installation.folder / "card.json"
    saved.write_text(json.dumps(door.card()))

    def change_and_read() -> None:
        owner.call("PATCH", f"/agents/{agent}", {"description": f"Edition {uuid.uuid4()} of the catalogue."})
        fetch(door.link)

    yield "link", lambda: fetch(door.link)
    yield "a change, then the link", change_and_read
    yield "door: send", lambda: door.send("range 1").completed()
    for command in ("show", "lint", "verify"):
        yield f"`card {command}`", partial(cli, "card", command, door.link)
    yield "`card diff`", lambda: cli("card", "diff", saved, door.link)
    yield from stage.reads("/agents/{id}/card", "/agents/{id}/card/panel", "/cabinet/agents/{id}", id=agent)


def long_message(stage: Stage, size: int) -> Calls:
    text = " ".join(f"word{number % 5000}" for number in range(size))[:size]
    lookup, model = (stage.owner.open_door(agent) for agent in (shop.create(stage.owner), stage.model_agent()))
    task = lookup.send(text).id
    yield "door: send to lookup", lambda: lookup.send(text).completed()
    yield "door: stream from lookup", lambda: list(lookup.stream(text))
    yield "door: send to a model", lambda: model.send(text).completed()
    yield "door: get", lambda: lookup.get(task)
    yield "door: list", lambda: lookup.call("ListTasks", {})
    yield from stage.reads("/tasks/{id}", "/cabinet/conversations/tasks/{id}", id=task)


def long_thread(stage: Stage, turns: int) -> Calls:
    door, cli = stage.owner.open_door(stage.model_agent()), stage.installation.run
    for _ in range(turns):
        task = door.call("SendMessage", message("And then?", "thread"))["task"]
    yield "door: send", lambda: door.send("And then?", "thread").completed()
    yield "door: list", lambda: door.call("ListTasks", {"contextId": "thread"})
    yield "`admin backup`", lambda: cli("admin", "backup", stage.installation.folder / f"{uuid.uuid4()}.db")
    pages = ["/conversations/{id}/tasks", "/conversations/{id}/threads", "/conversations/{id}/export"]
    yield from stage.reads(*pages, "/cabinet/conversations/{id}", id=task["metadata"]["conversationId"])


def channels(stage: Stage, size: int) -> Calls:
    owner, agent, question = stage.owner, stage.model_agent(), f"{size // len(PIECE)} pieces"
    door = owner.open_door(agent)
    owner.call("POST", f"/agents/{agent}/channels/mcp")
    limits = {"messages_per_minute_per_address": 600, "daily_messages_per_address": 600}
    owner.call("POST", f"/agents/{agent}/channels/website", {"origins": ["https://shop.example"], **limits})
    ask = envelope("tools/call", {"name": "ask", "arguments": {"message": question}})
    as_partner = {"Authorization": f"Bearer {door.key}", "Accept": "application/json, text/event-stream"}

    def over_mcp() -> None:
        if PIECE.encode() not in web.request("POST", f"{owner.origin}/mcp/agents/{agent}", ask, as_partner).body:
            raise web.RefusedError("no answer over MCP")

    def as_visitor() -> None:
        secret = {"Authorization": f"Bearer {uuid.uuid4().hex}"}
        turns = f"{owner.origin}/website/agents/{agent}/turns"
        if PIECE not in list(web.events(turns, {"text": question}, secret))[-1]:
            raise web.RefusedError("no answer in the chat")

    yield "door: send", lambda: door.send(question).completed()
    yield "MCP: `ask`", over_mcp
    yield "website: a turn", as_visitor
    yield "`GET /partner/usage.json`", partial(fetch, f"{owner.origin}/partner/usage.json", door.headers)
    yield from stage.reads("/agents/{id}/channels", "/cabinet/agents/{id}/channels", id=agent)


def word_search(stage: Stage, tasks: int) -> Calls:
    door = stage.owner.open_door(shop.create(stage.owner))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: door.send(f"Where is parcel {number} of my order?"), range(tasks)))
    wait_until(lambda: not stage.owner.call("GET", "/tasks?search=parcel")["indexing"], "all tasks are indexed", 300)
    yield from stage.reads("/tasks?search=parcel", "/tasks?search=parcel+7", "/tasks?search=absent")
    yield from stage.reads("/cabinet/conversations?search=parcel", "/cabinet")


def file_to_model(stage: Stage, size: int) -> Calls:
    agent = stage.model_agent()
    engine = stage.owner.call("GET", f"/agents/{agent}")["engine"]
    stage.owner.call("PATCH", f"/agents/{agent}", {"engine": engine | {"files": ["pdf"]}})
    door = stage.owner.open_door(agent)
    pdf = {"raw": base64.b64encode(b"<</Type/Page>>" + os.urandom(size)).decode(), "mediaType": "application/pdf"}

    def send() -> None:
        params = message("What does it say?")
        params["message"]["parts"].append(pdf)
        door.call("SendMessage", params)

    yield "door: send", send
    test = f"/connections/{engine['connection']}/test"
    yield "`POST /connections/{id}/test`", lambda: stage.owner.call("POST", test, {})


def long_answer(stage: Stage, size: int) -> Calls:
    agent, question = stage.model_agent(), f"{size // len(PIECE)} pieces"
    door = stage.owner.open_door(agent)
    task = door.send(question).completed().id
    yield "door: send", lambda: door.send(question).completed()
    yield "door: stream", lambda: list(door.stream(question))
    yield "door: get", lambda: door.get(task)
    yield "`call`", lambda: stage.installation.run("call", door.link, question, "--key", door.key)
    yield "`POST /agents/{id}/chat`", lambda: stage.owner.call("POST", f"/agents/{agent}/chat", {"text": question})
    yield from stage.reads("/tasks/{id}", "/cabinet/conversations/tasks/{id}", id=task)


def directory(stage: Stage, cards: int) -> Calls:
    owner = stage.owner
    for number in range(cards):
        agent = owner.create_agent(f"Supplier {number}")
        owner.teach(agent, f"Range {number}", f"Answers questions on the stock and prices of range {number}.", PIECE)
        door = owner.open_door(agent)
        last = owner.create("/counterparties", url=door.link, key=door.key)
    yield "`POST /counterparties/{id}/check`", lambda: owner.call("POST", f"/counterparties/{last}/check")
    trial = {"text": "What is in stock?"}
    yield "`POST /counterparties/{id}/messages`", lambda: owner.call("POST", f"/counterparties/{last}/messages", trial)
    yield from stage.reads("/counterparties", "/counterparties/search?intent=stock+prices")
    yield from stage.reads("/cabinet/directory", "/cabinet/directory/search?search=stock+prices")


def skill_archive(stage: Stage, skills: int) -> Calls:
    def archive(edition: int) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as files:
            for name in (f"manual-{number}" for number in range(skills)):
                body = f"Edition {edition} of {name}.\n\n" * 400
                files.writestr(f"{name}/SKILL.md", f"---\nname: {name}\ndescription: Explains {name}.\n---\n{body}")
                files.writestr(f"{name}/references/details.md", body)
        return packed.getvalue()

    # Each import differs from the last, so that every skill is written.
    editions = [archive(edition) for edition in range(REPEATS)]
    yield "its dry run", lambda: stage.owner.call("POST", "/skills/import?dry_run=true", editions[0])
    yield "`POST /skills/import`", lambda: stage.owner.call("POST", "/skills/import", editions.pop())
    yield from stage.reads("/skills/export", "/skills", "/cabinet/skills")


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


FEATURES: list[tuple[str, Callable[[Stage, int], Calls], int, int]] = [
    ("Card, skills", card, 20, 200),
    ("Message, bytes", long_message, 1_000, 1_000_000),
    ("Thread, turns", long_thread, 10, 10_000),
    ("Search, tasks", word_search, 100, 30_000),
    ("PDF to a model, bytes", file_to_model, 10_000, 20_000_000),
    ("Answer, bytes", long_answer, 1_000, 100_000),
    ("Answer on each channel, bytes", channels, 1_000, 100_000),
    ("Directory, cards", directory, 10, 1_000),
    ("Zip, skills of 20 KB", skill_archive, 5, 500),
    ("Accounts", accounts, 5, 50),
]


def times_of(feature: Callable[[Stage, int], Calls], size: int) -> dict[str, float]:
    with Provider() as provider, running(cpu=SERVER_CPU) as (installation, _, owner):
        calls = feature(Stage(installation, owner, provider), size)
        return {interface: median_milliseconds(call, REPEATS) for interface, call in calls}


def features(run: Run) -> None:
    """cards, messages, threads, answers, the directory, zips and the CLI, small and large"""
    table = Table("Features", "Feature", "Interface", "Small", "ms", "Large", "ms", "Times as long")
    for title, feature, small, large in FEATURES:
        large = run.scaled(large, least=small)
        when_small, when_large = times_of(feature, small), times_of(feature, large)
        for interface, before in when_small.items():
            table.row(title, interface, small, before, large, when_large[interface], when_large[interface] / before)
