"""Push notifications and alerts."""

import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from bench.features.stage import Calls, Stage
from rig import shop, web
from rig.door import Door, Task, message
from rig.owner import Owner
from rig.process import wait_until
from rig.provider import ANSWER, PIECE
from rig.receiver import Receiver

# That a task can have at once.
MOST_CONFIGS = 10


def pushing_door(owner: Owner, agent: str, *receivers: Receiver) -> Door:
    door = owner.open_door(agent)
    owner.call("PUT", f"/agents/{agent}/channels/a2a/options", {"push": True})
    (partner,) = owner.call("GET", "/partners")["items"]
    owner.call("PATCH", f"/partners/{partner['id']}", {"push_origins": [receiver.origin for receiver in receivers]})
    return door


def start(door: Door, text: str, receiver: Receiver) -> str:
    configuration = {"returnImmediately": True, "taskPushNotificationConfig": {"url": receiver.origin}}
    return Task.read(door.call("SendMessage", message(text) | {"configuration": configuration})["task"]).id


def add_config(door: Door, task: str, receiver: Receiver, name: str) -> None:
    """On a task that has ended, this brings a notification at once."""
    door.call("CreateTaskPushNotificationConfig", {"taskId": task, "id": name, "url": receiver.origin})


def wait_for_posts(receiver: Receiver, count: int, pause: float = 0.02) -> None:
    wait_until(lambda: len(receiver.posts) >= count, f"the receiver has {count} posts", 120, pause)


def until_posted(receiver: Receiver, cause: Callable[[], object], holding: str) -> None:
    seen = len(receiver.posts)
    cause()
    wait_for_posts(receiver, seen + 1, pause=0.0002)
    if holding not in receiver.posts[seen].body:
        raise web.RefusedError(f"the post lacks {holding[:40]!r}: {receiver.posts[seen].body[:300]}")


def push(stage: Stage, size: int) -> Calls:
    pieces = size // len(PIECE)
    question, answer = f"{pieces} pieces", (PIECE * pieces).strip()
    with Receiver() as receiver:
        door = pushing_door(stage.owner, stage.model_agent(), receiver)
        task = door.send(question).completed().id
        pushed = partial(until_posted, receiver, holding=answer)
        yield "door: send, without a push", lambda: door.send(question).completed()
        yield "door: send, until its push", lambda: pushed(lambda: start(door, question, receiver))
        yield (
            "door: a config, until its push",
            lambda: pushed(lambda: add_config(door, task, receiver, uuid.uuid4().hex)),
        )


def backlog(stage: Stage, waiting: int) -> Calls:
    with Receiver() as receiver, Receiver() as down:
        down.status = 503
        door = pushing_door(stage.owner, shop.create(stage.owner), receiver, down)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda _: start(door, shop.QUESTION, down), range(waiting)))

        def send() -> None:
            start(door, shop.QUESTION, receiver)

        yield "door: send, until its push", lambda: until_posted(receiver, send, ANSWER.strip())


def deliveries(stage: Stage, count: int) -> Calls:
    with Receiver() as receiver:
        door = pushing_door(stage.owner, shop.create(stage.owner), receiver)
        task = door.send(shop.QUESTION).completed().id
        for first in range(0, count, MOST_CONFIGS):
            names = [str(number) for number in range(first, min(count, first + MOST_CONFIGS))]
            for name in names:
                add_config(door, task, receiver, name)
            wait_for_posts(receiver, first + len(names))
            for name in names:
                door.call("DeleteTaskPushNotificationConfig", {"taskId": task, "id": name})
        if len(stage.owner.call("GET", f"/tasks/{task}/deliveries?limit=200")["items"]) != count:
            raise web.RefusedError(f"the task does not list its {count} deliveries")
        pages = ("/tasks/{id}/deliveries", "/tasks/{id}/deliveries?limit=200", "/cabinet/conversations/tasks/{id}")
        yield from stage.reads(*pages, id=task)


def alerts(stage: Stage, count: int) -> Calls:
    owner, tomorrow = stage.owner, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 86_400))
    with Receiver() as receiver:
        for number in range(count):
            owner.create("/partners", name=f"Expiring {number}", agents=[], expires_at=tomorrow)
        owner.call("PUT", "/alerts/webhook", {"url": receiver.origin})
        wait_for_posts(receiver, count)

        def test() -> None:
            owner.call("POST", "/alerts/webhook/test")

        yield "`POST /alerts/webhook/test`, until its post", lambda: until_posted(receiver, test, "webhook.test")
        yield from stage.reads("/alerts", "/alerts?limit=200", "/cabinet/alerts", "/cabinet")
