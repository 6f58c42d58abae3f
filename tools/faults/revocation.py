"""Revokes on one replica, and reads on the other straight away."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from faults.traffic import BrokenPromiseError
from rig import web
from rig.door import Door
from rig.installation import running
from rig.owner import Owner
from rig.postgres import Postgres


def link_statuses(owner: Owner, agent: str, reader: Door) -> tuple[int, int]:
    """What the other replica says before and after. The first read also fills its cache."""
    link = replace(reader, link=owner.issue_link(agent)).through(reader.origin).link
    before = web.request("GET", link).status
    owner.call("DELETE", f"/agents/{agent}/card-link")
    return before, web.request("GET", link).status


def key_statuses(owner: Owner, agent: str, reader: Door) -> tuple[int, int]:
    partner = owner.create_partner(agent)
    door = replace(reader, key=partner["key"])
    before = door.post("ListTasks", {}).status
    owner.call("DELETE", f"/partners/{partner['id']}")
    return before, door.post("ListTasks", {}).status


def keep_reading(door: Door, stop: threading.Event) -> None:
    """Requests share their look at the database, and a stale read could come of joining one that began too early."""
    while not stop.is_set():
        door.call("ListTasks", {})


def revoke(rounds: int) -> str:
    with (
        Postgres() as database,
        running(database.url) as (installation, first, owner),
        installation.serve() as second,
        ThreadPoolExecutor(2) as pool,
    ):
        agent = owner.create_agent("Depot")
        door = owner.open_door(agent)
        owner.call("DELETE", f"/agents/{agent}/card-link")
        directions = [(owner, door.through(second.url)), (replace(owner, origin=second.url), door.through(first.url))]
        stop = threading.Event()
        bystanders = [pool.submit(keep_reading, reader, stop) for _, reader in directions]
        try:
            for number in range(rounds):
                revoker, reader = directions[number // 2 % 2]
                statuses, refusal = (key_statuses, 401) if number % 2 else (link_statuses, 404)
                if (seen := statuses(revoker, agent, reader)) != (200, refusal):
                    raise BrokenPromiseError(f"round {number} was answered {seen}, and not (200, {refusal})")
        finally:
            stop.set()
        for bystander in bystanders:
            bystander.result()
    return "links and keys in turn, in both directions; no stale read"
