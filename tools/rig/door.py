"""A partner's side of an agent, in A2A 1.0."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlsplit

from rig import web
from rig.web import Json

COMPLETED = "TASK_STATE_COMPLETED"


@dataclass(frozen=True)
class Task:
    id: str
    context_id: str
    state: str
    answer: str

    @classmethod
    def read(cls, task: Json) -> Self:
        answer = "".join(text_of(artifact) for artifact in task.get("artifacts", []))
        return cls(task["id"], task["contextId"], task["status"]["state"], answer)

    def completed(self) -> Self:
        if self.state != COMPLETED:
            raise web.RefusedError(f"the task is {self.state}")
        return self


def text_of(artifact: Json) -> str:
    return "".join(part.get("text", "") for part in artifact["parts"])


def piece_of(event: Json) -> str:
    """What an event of a stream adds to the answer."""
    return text_of(event["artifactUpdate"]["artifact"]) if "artifactUpdate" in event else ""


def state_of(event: Json) -> str | None:
    state: str | None = event.get("statusUpdate", {}).get("status", {}).get("state")
    return state


def message(text: str, context_id: str | None = None) -> Json:
    thread = {"contextId": context_id} if context_id else {}
    return {"message": {"messageId": str(uuid.uuid4()), "role": "ROLE_USER", "parts": [{"text": text}], **thread}}


def envelope(method: str, params: Json) -> Json:
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def result_of(reply: Json) -> Json:
    if "result" not in reply:
        raise web.RefusedError(reply["error"])
    result: Json = reply["result"]
    return result


@dataclass(frozen=True)
class Door:
    link: str
    url: str
    key: str

    @property
    def headers(self) -> dict[str, str]:
        return {"X-Embed-Key": self.key, "A2A-Version": "1.0"}

    @property
    def origin(self) -> str:
        return self.url.removesuffix(urlsplit(self.url).path)

    def through(self, origin: str) -> Self:
        """The same door, reached at another replica or a proxy."""
        link, url = (origin + urlsplit(address).path for address in (self.link, self.url))
        return replace(self, link=link, url=url)

    def card(self) -> Json:
        return web.request("GET", self.link).json()

    def post(self, method: str, params: Json) -> web.Reply:
        return web.request("POST", self.url, envelope(method, params), self.headers)

    def call(self, method: str, params: Json) -> Json:
        return result_of(self.post(method, params).json())

    def send(self, text: str, context_id: str | None = None) -> Task:
        return Task.read(self.call("SendMessage", message(text, context_id))["task"])

    def get(self, task_id: str) -> Task:
        return Task.read(self.call("GetTask", {"id": task_id}))

    def stream(self, text: str) -> Iterator[Json]:
        for data in web.events(self.url, envelope("SendStreamingMessage", message(text)), self.headers):
            yield result_of(json.loads(data))
