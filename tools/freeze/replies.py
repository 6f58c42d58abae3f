"""Asks the server everything that can be read, and keeps each request with its reply."""

import csv
import io
import json
import zipfile
from collections.abc import Iterator

from freeze.filling import Filling, path_of
from rig import web
from rig.door import envelope
from rig.owner import Owner
from rig.web import Json

# A short period keeps the fixture small.
QUERIES = {
    "/usage": ["?days=2"],
    "/agents/{id}/card/readership": ["?days=2"],
    "/agents/{id}/chat": ["", "?as_partner=true"],
    "/audit": ["?limit=200"],
    "/counterparties/search": ["?intent=stock"],
    "/partners": ["", "?status=revoked"],
    "/conversations": ["", "?kind=owner", "?kind=rehearsal"],
}


def content_of(reply: web.Reply) -> object:
    """Any body as JSON, so that one comparison serves all. The test reads bodies in the same way."""
    match reply.headers.get_content_type():
        case "application/json" | "application/problem+json":
            return json.loads(reply.body)
        case "application/zip":
            archive = zipfile.ZipFile(io.BytesIO(reply.body))
            return {name: archive.read(name).decode() for name in archive.namelist()}
        case "text/csv":
            return list(csv.DictReader(io.StringIO(reply.body.decode("utf-8-sig"))))
        case "text/event-stream":
            lines = reply.body.decode().split("\n")
            return [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:")]
        case _:
            return reply.body.decode()


def readable_paths(owner: Owner) -> Iterator[str]:
    """Each GET in the server's OpenAPI document, for each thing that the member's team has."""

    def items(*paths: str) -> list[Json]:
        pages = [owner.call("GET", path) for path in paths]
        if any(page["next_cursor"] for page in pages):
            raise RuntimeError(f"one of {paths} has a second page, which would not be recorded")
        return [item for page in pages for item in page["items"]]

    def ids_in(collection: str) -> list[str]:
        if collection == "/tasks":
            return [task["id"] for task in items(*(f"/conversations/{id}/tasks" for id in ids_in("/conversations")))]
        return [item["id"] for item in items(*(collection + query for query in QUERIES.get(collection, [""])))]

    def paths_of(template: str) -> list[str]:
        if template == "/agents/{id}/chat/{task_id}":
            chats = paths_with_queries("/agents/{id}/chat")
            turns = ((chat.partition("?")[0], turn) for chat in chats for turn in owner.call("GET", chat)["turns"])
            return [f"{chat}/{turn['task']}" for chat, turn in turns]
        collection, has_id, rest = template.partition("/{id}")
        return [f"{collection}/{id}{rest}" for id in ids_in(collection)] if has_id else [template]

    def paths_with_queries(template: str) -> list[str]:
        return [path + query for path in paths_of(template) for query in QUERIES.get(template, [""])]

    for template, methods in owner.call("GET", "/openapi.json")["paths"].items():
        if "get" in methods:
            yield from paths_with_queries(template)


def record(origin: str, filling: Filling) -> list[Json]:
    exchanges: list[Json] = []

    def ask(path: str, headers: dict[str, str], body: Json | None = None, status: int | None = None) -> web.Reply:
        reply = web.request("POST" if body else "GET", origin + path, body, headers)
        if reply.status >= 500 or status not in (None, reply.status):
            raise web.RefusedError(f"HTTP {reply.status} from {path}: {reply.body[:500]!r}")
        request = {"path": path, "headers": headers, "body": body}
        exchanges.append({**request, "status": reply.status, "reply": content_of(reply)})
        return reply

    # Before cards and tasks, whose reading moves the counts and times in these replies.
    for member in filling.members:
        for path in readable_paths(member):
            ask(path, member.headers)
    for token, status in filling.tokens.items():
        ask("/me", Owner(origin, token).headers, status=status)

    for path in "/.well-known/jwks.json", "/.well-known/agent-card.json":
        ask(path, {}, status=200)
    for link, status in filling.links.items():
        ask(path_of(link), {}, status=status)
    for door, status in filling.keys:
        ask(path_of(door.url), door.headers, envelope("ListTasks", {}), status)
    for door in filling.doors:
        path = path_of(door.url)
        ask(f"{path}/.well-known/agent-card.json", door.headers, status=200)
        listed = ask(path, door.headers, envelope("ListTasks", {"includeArtifacts": True}), 200)
        for task in listed.json()["result"]["tasks"]:
            ask(path, door.headers, envelope("GetTask", {"id": task["id"]}), 200)
            ask(path, {"X-Embed-Key": door.key}, envelope("tasks/get", {"id": task["id"]}), 200)
    return exchanges
