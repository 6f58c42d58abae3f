"""Traces over OTLP, decoded by OpenTelemetry's own package."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

from interop.small_agent import small_agent
from rig import web
from rig.door import Door, envelope, message
from rig.installation import Server, running
from rig.owner import Owner
from rig.process import wait_until
from rig.recorder import Answer, Received, Recorder, as_json, recorder

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
WORDS = "the-partners-own-words"


@dataclass
class Traced:
    server: Server
    owner: Owner
    collector: Recorder
    spans: list[Span] = field(default_factory=list)

    def stop(self) -> None:
        """The server sends its last spans as it stops."""
        self.server.stop()
        for request in self.collector.received:
            assert (request.path, request.headers["X-Collector-Key"]) == ("/v1/traces", "open")
            assert WORDS.encode() not in request.body
            for resource in ExportTraceServiceRequest.FromString(request.body).resource_spans:
                named = {pair.key: pair.value.string_value for pair in resource.resource.attributes}
                assert (named["service.name"], named["deployment.environment.name"]) == ("doorplate", "test")
                self.spans += [span for scope in resource.scope_spans for span in scope.spans]

    def under(self, parent: bytes) -> list[Span]:
        children = [span for span in self.spans if span.parent_span_id == parent]
        return sorted(children, key=lambda span: span.start_time_unix_nano)

    def tree(self, parent: bytes = bytes.fromhex(PARENT)) -> list[object]:
        spans = self.under(parent)
        assert all(span.trace_id.hex() == TRACE for span in spans)
        return [{span.name: inner} if (inner := self.tree(span.span_id)) else span.name for span in spans]

    def named(self, name: str) -> list[Span]:
        return sorted((span for span in self.spans if span.name == name), key=lambda span: span.start_time_unix_nano)


def attributes(span: Span) -> dict[str, object]:
    return {pair.key: pair.value.string_value or pair.value.int_value for pair in span.attributes}


@contextlib.contextmanager
def tracing(monkeypatch: pytest.MonkeyPatch, status: int = 200, **variables: str) -> Iterator[Traced]:
    with recorder(lambda _: Answer(status=status, media_type="application/x-protobuf")) as collector:
        usual = {
            "OTEL_EXPORTER_OTLP_ENDPOINT": collector.url,
            "OTEL_EXPORTER_OTLP_HEADERS": "x-collector-key=open",
            "OTEL_RESOURCE_ATTRIBUTES": "deployment.environment.name=test",
        }
        for name, value in (usual | variables).items():
            monkeypatch.setenv(name, value)
        with running() as (_, server, owner):
            yield Traced(server, owner, collector)


def send(door: Door, flags: str = "01") -> web.Reply:
    headers = {**door.headers, "traceparent": f"00-{TRACE}-{PARENT}-{flags}", "tracestate": "partner=1"}
    return web.request("POST", door.url, envelope("SendMessage", message(WORDS, context_id=WORDS)), headers)


def searching_model(request: Received) -> Answer:
    """Searches the skills, and then answers."""
    has_searched = json.loads(request.body)["messages"][-1]["role"] == "tool"
    call = {"index": 0, "id": "1", "function": {"name": "search_skills", "arguments": json.dumps({"query": WORDS})}}
    delta, reason = ({"content": WORDS}, "stop") if has_searched else ({"tool_calls": [call]}, "tool_calls")
    usage = {"prompt_tokens": 200 if has_searched else 100, "completion_tokens": 7}
    chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}], "usage": usage}
    return Answer(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode(), media_type="text/event-stream")


def test_a_partners_trace_goes_through_admission_storage_and_tools_into_the_model(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    with recorder(searching_model) as model, tracing(monkeypatch, OTEL_EXPORTER_OTLP_COMPRESSION="gzip") as traced:
        agent = traced.owner.create_model_agent("Thinker", f"{model.url}/v1")
        door = traced.owner.open_door(agent)
        task = send(door).json()["result"]["task"]
        traced.stop()

    answer = {"answer": ["chat mock", "execute_tool search_skills", "chat mock"]}
    assert traced.tree() == [{"invoke_agent Thinker": ["admit", answer, "store", "store"]}]
    (root,) = traced.named("invoke_agent Thinker")
    assert root.kind == Span.SPAN_KIND_SERVER
    told = {"gen_ai.agent.id": agent, "doorplate.channel": "a2a", "doorplate.task.id": task["id"]}
    assert attributes(root).items() >= {**told, "doorplate.task.state": "completed"}.items()
    for call, request, tokens in zip(traced.named("chat mock"), model.received, [100, 200], strict=True):
        assert request.headers["traceparent"] == f"00-{TRACE}-{call.span_id.hex()}-01"
        usage = {"gen_ai.usage.input_tokens": tokens, "gen_ai.usage.output_tokens": 7}
        assert attributes(call).items() >= {"gen_ai.provider.name": "openai", **usage}.items()
    for secret in [door.key, "not-a-real-key"]:
        assert not any(secret.encode() in request.body for request in traced.collector.received)


def test_an_upstream_agent_continues_the_trace_under_our_span(monkeypatch: pytest.MonkeyPatch) -> None:
    with small_agent() as agent, tracing(monkeypatch) as traced:
        send(traced.owner.open_door(traced.owner.create_upstream_agent("Billing", agent.url))).ok()
        traced.stop()

    assert traced.tree() == [{"invoke_agent Billing": ["admit", "store", {"answer": ["invoke_agent"]}, "store"]}]
    (call,), (ours,) = [request for request in agent.received if request.method == "POST"], traced.named("invoke_agent")
    assert call.headers.get_all("traceparent") == [f"00-{TRACE}-{ours.span_id.hex()}-01"]
    assert call.headers["tracestate"] == "partner=1"


def test_a_failure_has_its_cause_in_the_span_and_the_log_without_the_providers_words(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    refusal = as_json({"error": {"message": f"Cannot answer {WORDS}"}}, 403)
    with recorder(lambda _: refusal) as model, tracing(monkeypatch) as traced:
        send(traced.owner.open_door(traced.owner.create_model_agent("Thinker", f"{model.url}/v1"))).ok()
        traced.stop()
        log = traced.server.log()

    cause = "The provider answered 403 Forbidden."
    for name in ["invoke_agent Thinker", "chat mock"]:
        assert [span.status for span in traced.named(name)] == [Status(code=Status.STATUS_CODE_ERROR, message=cause)]
    assert [json.loads(line)["cause"] for line in log.splitlines() if "a turn failed" in line] == [cause]
    assert WORDS not in log


def test_a_refused_message_is_traced_and_an_unsampled_one_is_not(monkeypatch: pytest.MonkeyPatch) -> None:
    with tracing(monkeypatch) as traced:
        owner = traced.owner
        door = owner.open_door(agent := owner.create_agent("Depot"))
        key = owner.call("POST", "/partners", {"name": "Small", "agents": [agent], "monthly_tasks": 1})["key"]
        small = Door(door.link, door.url, key)
        assert [send(small, flags="00").status, send(small).status] == [200, 429]
        door.send("With no trace of its own")
        traced.stop()

    assert traced.tree() == [{"invoke_agent Depot": ["admit"]}]
    refused, fresh = traced.named("invoke_agent Depot")
    assert attributes(refused)["error.type"] == "limited"
    assert (fresh.parent_span_id, [span.name for span in traced.under(fresh.span_id)]) == (
        b"",
        ["admit", "answer", "store"],
    )


@pytest.mark.parametrize(
    ("variables", "logged"),
    [
        ({"OTEL_SDK_DISABLED": "TRUE"}, ""),
        ({"OTEL_TRACES_EXPORTER": "none"}, ""),
        ({"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}, "must be http/protobuf"),
    ],
)
def test_nothing_is_sent_where_the_variables_say_so(
    monkeypatch: pytest.MonkeyPatch, variables: dict[str, str], logged: str
) -> None:
    with tracing(monkeypatch, 200, **variables) as traced:
        send(traced.owner.open_door(traced.owner.create_agent("Depot"))).ok()
        traced.stop()
        assert not traced.collector.received
        assert logged in traced.server.log()


def test_a_collector_that_refuses_is_logged_and_fails_no_call(monkeypatch: pytest.MonkeyPatch) -> None:
    with tracing(monkeypatch, 401, OTEL_BSP_SCHEDULE_DELAY="20") as traced:
        door = traced.owner.open_door(traced.owner.create_agent("Depot"))
        door.send("Hello").completed()
        wait_until(lambda: "status code: 401" in traced.server.log(), "the refusal is logged")
        door.send("Hello again").completed()
