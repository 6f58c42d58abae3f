"""A2A as JSON. Tests write and compare revision 1.0, and convert for the programs that speak 0.3."""

import copy
import uuid
from collections.abc import Callable, Iterable

from rig.web import Json

KINDS = {"task": "task", "message": "message", "statusUpdate": "status-update", "artifactUpdate": "artifact-update"}
FILE_FIELDS = {"raw": "bytes", "url": "uri", "mediaType": "mimeType", "filename": "name"}
# The SDKs' mark on 0.3 data that had to be wrapped, because 0.3 allows only an object.
WRAPPED = "data_part_compat"
STATE, ROLE = "TASK_STATE_", "ROLE_"


def user_message(parts: list[Json], task: Json | None = None) -> Json:
    ids = {"taskId": task["id"], "contextId": task["contextId"]} if task else {}
    return {"messageId": str(uuid.uuid4()), "role": "ROLE_USER", "parts": parts, **ids}


def part_to_v03(part: Json) -> Json:
    metadata = part.get("metadata", {})
    content: Json
    if "text" in part:
        content = {"kind": "text", "text": part["text"]}
    elif "data" not in part:
        content = {"kind": "file", "file": {old: part[new] for new, old in FILE_FIELDS.items() if new in part}}
    elif isinstance(part["data"], dict):
        content = {"kind": "data", "data": part["data"]}
    else:
        content, metadata = {"kind": "data", "data": {"value": part["data"]}}, {**metadata, WRAPPED: True}
    return content | ({"metadata": metadata} if metadata else {})


def part_from_v03(part: Json) -> Json:
    kind, metadata = part["kind"], dict(part.get("metadata", {}))
    if kind == "file":
        content = {new: part["file"][old] for new, old in FILE_FIELDS.items() if old in part["file"]}
    else:
        content = {kind: part["data"]["value"] if metadata.pop(WRAPPED, False) else part[kind]}
    return content | ({"metadata": metadata} if metadata else {})


def converted(document: Json, convert_part: Callable[[Json], Json], convert_rest: Callable[[Json], Json]) -> Json:
    """Walks a task, an event or a message, and leaves the contents of data and metadata alone."""
    result = dict(document)
    for name, value in document.items():
        if name == "parts":
            result[name] = [convert_part(part) for part in value]
        elif name in ("status", "message", "artifact"):
            result[name] = converted(value, convert_part, convert_rest)
        elif name in ("history", "artifacts"):
            result[name] = [converted(item, convert_part, convert_rest) for item in value]
    return convert_rest(result)


def to_v03(document: Json) -> Json:
    def convert_rest(rest: Json) -> Json:
        if "state" in rest:
            rest["state"] = rest["state"].removeprefix(STATE).lower().replace("_", "-")
        if "role" in rest:
            rest |= {"kind": "message", "role": rest["role"].removeprefix(ROLE).lower()}
        return rest

    return converted(document, part_to_v03, convert_rest)


def from_v03(document: Json) -> Json:
    def convert_rest(rest: Json) -> Json:
        if "state" in rest:
            rest["state"] = STATE + rest["state"].upper().replace("-", "_")
        if "role" in rest:
            rest["role"] = ROLE + rest["role"].upper()
        return {name: value for name, value in rest.items() if name not in ("kind", "final")}

    return converted(document, part_from_v03, convert_rest)


def event_from_v03(event: Json) -> Json:
    (name,) = (name for name, kind in KINDS.items() if kind == event["kind"])
    return {name: from_v03(event)}


def applied(events: Iterable[Json], earlier: Json | None = None) -> Json:
    """The task that a caller holds after these events, or the message that came in place of one."""
    task = copy.deepcopy(earlier or {})
    for event in copy.deepcopy(list(events)):
        ((name, value),) = event.items()
        if name in ("task", "message"):
            task = value
            continue
        task = {"id": value["taskId"], "contextId": value["contextId"]} | task
        assert (task["id"], task["contextId"]) == (value["taskId"], value["contextId"]), event
        if name == "statusUpdate":
            task["status"] = value["status"]
            continue
        artifacts = {artifact["artifactId"]: artifact for artifact in task.get("artifacts", [])}
        artifact = value["artifact"]
        if value.get("append"):
            artifacts[artifact["artifactId"]]["parts"] += artifact.get("parts", [])
        else:
            artifacts[artifact["artifactId"]] = {"parts": [], **artifact}
        task["artifacts"] = list(artifacts.values())
    return task


def parts_of(task: Json) -> list[Json]:
    return [part for artifact in task.get("artifacts", []) for part in artifact["parts"]]


def status_parts(holder: Json) -> list[Json]:
    """Of a task or a status update."""
    parts: list[Json] = holder["status"].get("message", {}).get("parts", [])
    return parts
