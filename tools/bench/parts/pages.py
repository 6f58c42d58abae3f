"""Every page of the cabinet and every read of the management API, on a large installation."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from bench.parts.growth import LARGE, Store, store_of
from bench.run import Run, Table, median_milliseconds
from rig import shop
from rig.cabinet import Cabinet
from rig.owner import Owner
from rig.receiver import Receiver
from rig.web import Json

# Files and streams take as long as they are large, so they are not held to the time of a page.
NOT_A_PAGE = re.compile(r"/(export|events)\b|\.csv\b|/assets/|/files/")
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# A search that matches nothing makes the database look hardest.
UNMATCHED = "zebra"


def crowd_in(run: Run, store: Store) -> dict[str, str]:
    """Fills the installation. Returns, for each kind of thing, the id of the one that has the most behind it."""
    owner, door = store.owner, store.target.door

    def only(path: str) -> str:
        return str(owner.call("GET", path)["items"][0]["id"])

    store.fill_to(run.scaled(LARGE))
    ids = {"agents": store.agent, "tasks": door.send(shop.QUESTION).id}
    ids |= {kind: only(f"/{kind}") for kind in ("partners", "conversations", "skills", "members")}
    ids["counterparties"] = owner.create("/counterparties", url=door.link, key=door.key)
    ids["connections"] = owner.create("/connections", name="Unused", kind="openai", base_url=owner.origin)
    ids["chat"] = owner.call("POST", f"/agents/{store.agent}/chat", {"text": shop.QUESTION})["task"]
    ids["notes"] = owner.create(f"/agents/{store.agent}/notes", text="Orders ship on Mondays.")
    owner.call("PATCH", f"/skills/{ids['skills']}", {"body": "Closed on Sundays."})
    ids["bodies"] = owner.call("GET", f"/skills/{ids['skills']}/bodies")["items"][0]["revision"]
    owner.call("PUT", "/alerts/webhook", {"url": run.kept.enter_context(Receiver()).origin})

    for number in range(run.scaled(1_000)):
        agent = owner.create_agent(f"Agent {number}")
        owner.call("PUT", f"/agents/{agent}/skills/{ids['skills']}")
        theirs = owner.open_door(agent)
        theirs.card()
        theirs.send(shop.QUESTION)
    # So that the card has two versions to compare, and readers of both.
    door.card()
    owner.call("PATCH", f"/agents/{store.agent}", {"description": "Answers at once."})
    door.card()
    return ids


def cabinet_pages(cabinet: Cabinet, ids: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """One address for each shape of address that links lead to, beginning with the heaviest."""
    heaviest = [f"{cabinet.team}/{kind}/{ids[kind]}" for kind in ("agents", "partners", "conversations")]
    waiting, seen = [*heaviest, cabinet.team], set()
    while waiting:
        path = waiting.pop(0).removesuffix("?")
        shape = re.sub(r"=[^&]*", "=…", UUID.sub("{id}", path))
        if shape in seen or shape.count("=") > 1 or NOT_A_PAGE.search(path):
            continue
        seen.add(shape)
        yield shape, path
        page, bare = cabinet.page(path), path.partition("?")[0]
        links = [html.unescape(link) for link in re.findall(r'href="((?:/cabinet|\?)[^"#]*)', page)]
        if 'name="search"' in page:
            links.append(f"?search={UNMATCHED}")
        waiting += [bare + link if link.startswith("?") else link for link in links]


def values_of(parameter: Json, document: Json) -> list[str]:
    """Each choice of a filter."""
    if named := re.search(r"#/components/schemas/(\w+)", str(parameter)):
        return list(document["components"]["schemas"][named[1]].get("enum", []))
    return [UNMATCHED] if parameter["name"] == "search" else list(parameter["schema"].get("enum", []))


def api_reads(owner: Owner, ids: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    versions = owner.call("GET", f"/agents/{ids['agents']}/card/versions")["items"]
    required = {"intent": "order", "from": versions[-1]["version"], "to": versions[0]["version"]}
    document = owner.call("GET", "/openapi.json")
    for shape, operations in document["paths"].items():
        if "get" not in operations or NOT_A_PAGE.search(shape):
            continue
        path = re.sub(r"(\w+)/\{\w+\}", lambda found: f"{found[1]}/{ids[found[1]]}", shape)
        parameters = [given for given in operations["get"].get("parameters", []) if given["in"] == "query"]
        path += "?" + "".join(f"{p['name']}={required[p['name']]}&" for p in parameters if p.get("required"))
        yield shape, path
        for narrowing in (f"{p['name']}={value}" for p in parameters for value in values_of(p, document)):
            yield f"{shape}?{narrowing}", path + narrowing


def judge(run: Run, title: str, addresses: Iterator[tuple[str, str]], fetch: Callable[[str], object]) -> None:
    times = {shape: median_milliseconds(partial(fetch, path), times=5) for shape, path in addresses}
    table, slowest_first = Table(title, "Address", "Median ms"), sorted(times, key=lambda shape: -times[shape])
    for shape in slowest_first:
        table.row(f"`{shape}`", times[shape])
    run.at_most(f"{title}, slowest of {len(times)}: `{slowest_first[0]}`", times[slowest_first[0]], 50, "ms")


def pages(run: Run) -> None:
    """every REST read and cabinet page with 1,000 agents, 1,000 partners and a million tasks"""
    store = store_of(run)
    owner, ids = store.owner, crowd_in(run, store)
    judge(run, "REST reads", api_reads(owner, ids), partial(owner.call, "GET"))
    cabinet = Cabinet(owner.origin)
    judge(run, "Cabinet pages", cabinet_pages(cabinet, ids), cabinet.page)
