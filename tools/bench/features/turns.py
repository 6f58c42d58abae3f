"""Messages, threads and answers."""

import base64
import os
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.features.stage import Calls, Stage, fetch
from rig import shop, web
from rig.door import envelope, message
from rig.process import wait_until
from rig.provider import PIECE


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
