"""A counting agent behind a door, and a partner whose tasks there are interrupted."""

import itertools
import time
from collections import Counter
from dataclasses import replace
from typing import Literal

from faults.traffic import BrokenPromiseError, await_all_ended, raise_if_any, tasks_of
from rig import web
from rig.door import COMPLETED, Door, Task, message
from rig.owner import Owner
from rig.places import TOOLS, python_of
from rig.process import Process, free_port, wait_until
from rig.web import Json

# At the fault, the agent has named the task, or it holds the name back, or the message was sent only just before.
Kind = Literal["named", "unnamed", "racing"]

NAMED, UNNAMED = 6, 2
NOT_FOUND = "The server stopped before the counterparty had named its task"
RETRY_ADVICE = "Please try again later."


class CountingAgent(Process):
    ready_path = "/counts"

    def __init__(self, revision: str) -> None:
        self.revision, port = revision, free_port()
        super().__init__([python_of("sdk-v1"), TOOLS / "faults/counting_agent.py", port, revision], port)

    def count(self, what: Literal["executions", "cancellations"]) -> Counter[str]:
        return Counter(web.request("GET", f"{self.url}/counts").json()[what])

    def release(self, texts: list[str]) -> None:
        web.request("POST", f"{self.url}/release", {"texts": texts}).ok()


class Fronted:
    def __init__(self, owner: Owner, agent: CountingAgent) -> None:
        self.owner, self.agent = owner, agent
        fronting = owner.create_agent(f"Front of {agent.revision}")
        owner.call("PUT", f"/agents/{fronting}/upstream", {"url": agent.url})
        self.door = owner.open_door(fronting)
        self._numbers = itertools.count()
        # By text: every message that was sent, and the task of each that was acknowledged.
        self._sent: dict[str, Json] = {}
        self._acknowledged: dict[str, str] = {}
        self._named: list[str] = []

    def _submit(self, door: Door, kind: Kind) -> str:
        text = f"{kind} {next(self._numbers)}"
        self._sent[text] = message(text)
        reply = door.call("SendMessage", {**self._sent[text], "configuration": {"returnImmediately": True}})
        self._acknowledged[text] = reply["task"]["id"]
        return text

    def _submit_named(self, door: Door, count: int) -> list[str]:
        texts = [self._submit(door, "named") for _ in range(count)]
        wait_until(lambda: all(door.get(self._acknowledged[text]).answer for text in texts), "the first chunks come")
        return texts

    def begin_tasks(self, origin: str) -> None:
        """Returns once they all run upstream."""
        door = self.door.through(origin)
        self._named = self._submit_named(door, NAMED)
        unnamed = {self._submit(door, "unnamed") for _ in range(UNNAMED)}
        wait_until(lambda: unnamed <= self.agent.count("executions").keys(), "the agent has every message")

    def send_until_gone(self, origin: str) -> None:
        door, deadline = self.door.through(origin), time.monotonic() + 60
        while time.monotonic() < deadline:
            try:
                self._submit(door, "racing")
            except web.CONNECTION_ERRORS:
                return
            except web.RefusedError as refusal:
                if not str(refusal).startswith("HTTP 503"):
                    raise
                return
            time.sleep(0.02)
        raise TimeoutError("the server kept taking messages")

    def finish_some_upstream(self) -> None:
        self.agent.release(self._named[::2])

    def await_recovery(self, origin: str) -> None:
        """A partner who lost its connection sends the same message again, and must get the first task."""
        door = self.door.through(origin)
        for text in self._named[:2]:
            task = Task.read(door.call("SendMessage", self._sent[text])["task"])
            if (task.id, task.state) != (self._acknowledged[text], COMPLETED):
                raise BrokenPromiseError(f"a retry of the task {self._acknowledged[text]} gave {task}")
        await_all_ended([door])

    def audit(self, origin: str) -> str:
        """Compares what is stored with what the agent counted. Returns a summary, or raises."""
        door, owner = self.door.through(origin), replace(self.owner, origin=origin)
        tasks = list(tasks_of(door))
        views = [owner.call("GET", f"/tasks/{task.id}") for task in tasks]
        stored = {view["question"]: view for view in views}
        answers = {view["question"]: task.answer for view, task in zip(views, tasks, strict=True)}
        executions = self.agent.count("executions")
        completed = {text for text, view in stored.items() if view["state"] == "completed"}
        failed = stored.keys() - completed
        raise_if_any(
            {
                "acknowledged, but lost": self._acknowledged.keys() - stored.keys(),
                "ran upstream without a task": executions.keys() - stored.keys(),
                "stored twice": {view["question"] for view in views if view is not stored[view["question"]]},
                "ran upstream twice": {text for text, count in executions.items() if count > 1},
                "cancelled upstream": set(self.agent.count("cancellations")),
                "completed, but not whole": {text for text in completed if answers[text] != f"{text} is done"},
                "not completed": {
                    f"{text} ({stored[text]['state']}: {stored[text]['cause']})"
                    for text in failed
                    if not self._may_fail(stored[text], has_run=text in executions)
                },
            }
        )
        self._check_that_a_cancellation_is_counted(door)
        # The team's view puts a blank line between parts. A polled SDK gives each chunk as a part of its own.
        in_parts = sum(stored[text]["answer"] != answers[text] for text in completed)
        return (
            f"{len(stored):,} tasks. {len(completed):,} completed and ran once ({in_parts:,} in several parts). "
            f"{len(failed):,} were not found upstream and failed with advice to retry "
            f"({len(failed & executions.keys()):,} had run)."
        )

    def _may_fail(self, view: Json, *, has_run: bool) -> bool:
        """Only a task whose upstream id was not stored. In 1.0 it can be found, unless the message never arrived."""
        return (
            view["state"] == "failed"
            and view["cause"].startswith(NOT_FOUND)
            and view["notice"].endswith(RETRY_ADVICE)
            and not view["question"].startswith("named")
            and not (has_run and self.agent.revision == "1.0")
        )

    def _check_that_a_cancellation_is_counted(self, door: Door) -> None:
        """Otherwise a count of none would show nothing."""
        [text] = self._submit_named(door, 1)
        door.call("CancelTask", {"id": self._acknowledged[text]})
        wait_until(lambda: self.agent.count("cancellations") == {text: 1}, "a partner's cancellation reaches the agent")
