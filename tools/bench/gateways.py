"""A gateway on the server's core, in front of an agent or a model on the load's. Both start fresh."""

import contextlib
import json
import secrets
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.run import SERVER_CPU
from bench.servers import DOORPLATE, PEER_SOURCES, RUST_PEERS, Target
from rig import places, web
from rig.door import Door, envelope, message
from rig.installation import Installation
from rig.owner import Owner
from rig.process import Command, Process, free_port
from rig.web import Json

FLOOR, NGINX, LITELLM = "floor", "nginx", "litellm"
GATEWAYS = {DOORPLATE: "Doorplate", FLOOR: "The floor", NGINX: "nginx", LITELLM: "LiteLLM"}
AGENT, MODEL = "agent", "model"
UPSTREAMS = {AGENT: "an agent", MODEL: "a model"}
# What to say to either upstream for the answer in one piece, and in 20.
WHOLE, IN_PIECES = "hello", "stream"
# Other gateways pass a model's own protocol on.
COMPLETIONS = {"send": "completion", "stream": "completion stream"}

LITELLM_SETTINGS = {
    "LITELLM_MODE": "PRODUCTION",
    "LITELLM_LOG": "ERROR",
    "LITELLM_TELEMETRY_DISABLED": "true",
    "OTEL_INSTRUMENTATION_A2A_SDK_ENABLED": "false",
    # Each of these is otherwise downloaded.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": "True",
    "LITELLM_LOCAL_BLOG_POSTS": "True",
    "LITELLM_LOCAL_POLICY_TEMPLATES": "True",
}


@dataclass(frozen=True)
class Upstream:
    kind: str
    process: Process
    door: Door


@dataclass(frozen=True)
class Fronting:
    """Doorplate, with an agent that answers through the upstream."""

    target: Target
    owner: Owner
    agent: str
    engine: Json


def completion(text: str) -> Json:
    return {"model": "mock", "stream": True, "messages": [{"role": "user", "content": text}]}


@contextlib.contextmanager
def upstream(kind: str) -> Iterator[Upstream]:
    # LiteLLM takes only a key that begins so.
    port, key = free_port(), f"sk-{secrets.token_hex(16)}"
    program, path = ("peer", "/") if kind == AGENT else ("model", "/v1/chat/completions")
    with Process([RUST_PEERS / program, port], port, env={"PEER_KEY": key}) as process:
        yield Upstream(kind, process, Door(process.url, process.url + path, key))


@contextlib.contextmanager
def doorplate(behind: Upstream) -> Iterator[Fronting]:
    # As a trusted proxy, the load can name an address for each of a website's visitors.
    flags = ("--trusted-proxies", "127.0.0.1")
    with Installation() as installation, installation.serve(*flags, cpu=SERVER_CPU) as server:
        owner = installation.first_owner(server)
        if behind.kind == AGENT:
            counterparty = owner.create("/counterparties", url=behind.door.link, key=behind.door.key)
            agent = owner.create_agent("Shop", engine={"kind": "upstream", "counterparty": counterparty})
        else:
            agent = owner.create_model_agent("Shop", f"{behind.process.url}/v1", is_tested=True)
        target = Target(server, owner.open_door(agent), WHOLE, IN_PIECES)
        yield Fronting(target, owner, agent, owner.call("GET", f"/agents/{agent}")["engine"])


@contextlib.contextmanager
def floor(behind: Upstream) -> Iterator[Target]:
    """Passes bytes on between two synced commits, and does nothing else."""
    port = free_port()
    with places.scratch() as folder:
        command: Command = [RUST_PEERS / "floor", port, behind.process.port, Path(folder, "tasks.db")]
        with Process(command, port, cpu=SERVER_CPU) as server:
            yield Target(server, behind.door.through(server.url), WHOLE, IN_PIECES)


@contextlib.contextmanager
def nginx(behind: Upstream) -> Iterator[Target]:
    port, settings = free_port(), (PEER_SOURCES / "nginx.conf").read_text()
    with places.scratch() as folder:
        for name, value in {"@folder": folder, "@port": port, "@upstream_port": behind.process.port}.items():
            settings = settings.replace(name, str(value))
        (path := Path(folder, "nginx.conf")).write_text(settings)
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        with Process([program, "-e", "stderr", "-c", path], port, cpu=SERVER_CPU) as server:
            yield Target(server, behind.door.through(server.url), WHOLE, IN_PIECES)


def litellm_config(behind: Upstream) -> Json:
    url, key = behind.door.url, behind.door.key
    general = {"general_settings": {"master_key": key, "disable_spend_logs": True}}
    if behind.kind == MODEL:
        provider = {"model": "openai/mock", "api_base": f"{behind.process.url}/v1", "api_key": key}
        return {**general, "model_list": [{"model_name": "mock", "litellm_params": provider}]}
    card = json.loads((PEER_SOURCES / "card.json").read_text()) | {"url": url, "protocolVersion": "1.0"}
    card["supportedInterfaces"][0]["url"] = url
    agent = {"agent_name": "shop", "agent_card_params": card, "static_headers": {"X-Embed-Key": key}}
    return {**general, "model_list": [], "agents": [agent]}


@contextlib.contextmanager
def litellm(behind: Upstream) -> Iterator[Target]:
    """One process, without a database, so it stores nothing."""
    port, path = free_port(), "/a2a/shop" if behind.kind == AGENT else "/v1/chat/completions"
    serving = f"--host 127.0.0.1 --port {port} --loop uvloop --http httptools --no-access-log --log-level error"
    program: Command = [
        places.python_of("litellm"),
        "-m",
        "uvicorn",
        "litellm.proxy.proxy_server:app",
        *serving.split(),
    ]
    with places.scratch() as folder:
        # JSON is YAML.
        (config := Path(folder, "config.yaml")).write_text(json.dumps(litellm_config(behind)))
        settings = {**LITELLM_SETTINGS, "CONFIG_FILE_PATH": str(config)}
        with Process(["env", "-u", "DATABASE_URL", *program], port, env=settings, cpu=SERVER_CPU) as server:
            door = Door(server.url, server.url + path, behind.door.key)
            # Its first call imports for longer than a warm-up lasts.
            first = envelope("SendMessage", message(WHOLE)) if behind.kind == AGENT else completion(WHOLE)
            web.request("POST", door.url, first, {**door.headers, "X-LiteLLM-API-Key": door.key}).ok()
            yield Target(server, door, WHOLE, IN_PIECES)


OTHERS = {FLOOR: floor, NGINX: nginx, LITELLM: litellm}
