"""Push notifications as the stock SDKs ask for and read them, and alerts as the official verifier checks them."""

import contextlib
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass

import pytest
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from interop import wire
from interop.stock import Program, answer_of
from rig import shop
from rig.door import Door, message
from rig.installation import running
from rig.owner import Owner
from rig.places import TOOLS
from rig.postgres import Postgres
from rig.process import output_of, wait_until
from rig.provider import Provider, is_whole
from rig.receiver import Post, Receiver
from rig.web import Json

TOKEN = "the partner's own token"


@dataclass(frozen=True)
class Sdk:
    program: Program
    revision: str

    def _make(self, call: Json) -> Json:
        (result,) = json.loads(output_of(self.program.command, json.dumps([call]), {"PYTHONPATH": str(TOOLS)}))
        assert "error" not in result, result["error"]
        return dict(result)

    def send(self, door: Door, receiver: Receiver, path: str, text: str) -> str:
        """Sends with a config and without waiting, goes through the methods on configs, and returns the task's id."""
        sent = wire.user_message([{"text": text}])
        addresses = {"url": receiver.origin + path, "spare_url": f"{receiver.origin}/spare"}
        spelled = wire.to_v03(sent) if self.revision == "0.3" else sent
        result = self._make({"link": door.link, "key": door.key, "message": spelled, "token": TOKEN, **addresses})
        assert (result["read"], result["left"]) == (addresses["spare_url"], [addresses["url"]])
        return str(result["task"])

    def read(self, post: Post) -> Json:
        """The task in a notification, in revision 1.0."""
        assert post.headers["x-a2a-notification-token"] == TOKEN
        task = self._make({"body": post.body})
        return wire.from_v03(task) if self.revision == "0.3" else task


SDKS = {
    "python-1": Sdk(Program("clients/push_v1.py", "sdk-v1"), "1.0"),
    "python-0.3": Sdk(Program("clients/push_v03.py", "sdk-v03"), "0.3"),
    "javascript-1": Sdk(Program("clients/push-v1.js"), "1.0"),
    "javascript-0.3": Sdk(Program("clients/push-v03.js"), "0.3"),
}


@pytest.fixture
def receiver() -> Iterator[Receiver]:
    with Receiver() as receiver:
        yield receiver


def pushing_door(owner: Owner, agent: str, receiver: Receiver) -> Door:
    door = owner.open_door(agent)
    owner.call("PUT", f"/agents/{agent}/channels/a2a/options", {"push": True})
    for partner in owner.call("GET", "/partners")["items"]:
        owner.call("PATCH", f"/partners/{partner['id']}", {"push_origins": [receiver.origin]})
    return door


def start(door: Door, text: str, url: str) -> str:
    configuration = {"returnImmediately": True, "taskPushNotificationConfig": {"url": url}}
    return str(door.call("SendMessage", message(text) | {"configuration": configuration})["task"]["id"])


@pytest.mark.parametrize("name", SDKS)
def test_an_sdk_asks_for_a_push_and_reads_the_answer_from_it(
    name: str, owner: Owner, provider: Provider, receiver: Receiver
) -> None:
    door = pushing_door(owner, owner.create_model_agent("Writer", provider.base_url), receiver)

    task = SDKS[name].send(door, receiver, "/pushes", "unhurried")

    pushed = SDKS[name].read(receiver.taken("/pushes"))
    assert pushed["id"] == task
    assert is_whole(answer_of(pushed))


def test_each_sdk_gets_its_push_after_a_kill_and_a_lost_turn_is_pushed_as_failed(
    provider: Provider, receiver: Receiver
) -> None:
    with running() as (installation, server, owner):
        door = pushing_door(owner, shop.create(owner), receiver)
        slow = pushing_door(owner, owner.create_model_agent("Writer", provider.base_url), receiver)
        receiver.status = 503
        tasks = {name: sdk.send(door, receiver, f"/{name}", shop.QUESTION) for name, sdk in SDKS.items()}
        lost = start(slow, "slow", f"{receiver.origin}/lost")

        server.kill()
        receiver.status = 200

        with installation.serve(port=server.port):
            for name, sdk in SDKS.items():
                pushed = sdk.read(receiver.taken(f"/{name}"))
                assert pushed["id"] == tasks[name]
                assert is_whole(answer_of(pushed))
            assert json.loads(receiver.taken("/lost", lost).body)["task"]["status"]["state"] == "TASK_STATE_FAILED"


def test_another_replica_takes_over_an_attempt_whose_replica_was_killed(receiver: Receiver) -> None:
    with contextlib.ExitStack() as stack:
        postgres = stack.enter_context(Postgres())
        installation, server, owner = stack.enter_context(running(postgres.url))
        receiver.status = None
        task = start(pushing_door(owner, shop.create(owner), receiver), shop.QUESTION, f"{receiver.origin}/pushes")
        wait_until(lambda: receiver.posts, "an attempt is under way")

        server.kill()
        receiver.status = 200
        stack.enter_context(installation.serve())

        taken = receiver.taken("/pushes", task)
        assert taken.headers["doorplate-delivery"] == receiver.posts[0].headers["doorplate-delivery"]


def test_the_official_verifier_takes_an_alert_with_its_secret_and_no_other(owner: Owner, receiver: Receiver) -> None:
    secret = owner.call("PUT", "/alerts/webhook", {"url": f"{receiver.origin}/alerts"})["secret"]
    tomorrow = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 86_400))
    owner.create("/partners", name="Café ☕", agents=[], expires_at=tomorrow)

    alert = receiver.taken("/alerts")
    assert "Café ☕" in Webhook(secret).verify(alert.body, alert.headers)["text"]
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(alert.body.replace("Café", "Cafe"), alert.headers)

    rotated = owner.call("POST", "/alerts/webhook/rotate")["secret"]
    owner.call("POST", "/alerts/webhook/test")
    test = receiver.taken("/alerts", "webhook.test")
    assert Webhook(rotated).verify(test.body, test.headers)["type"] == "webhook.test"
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(test.body, test.headers)
