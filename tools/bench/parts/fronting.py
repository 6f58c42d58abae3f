"""What a turn costs in front of an agent and of a model, beside other gateways."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bench import gateways, wrk
from bench.gateways import COMPLETIONS, GATEWAYS, IN_PIECES, MODEL, NGINX, UPSTREAMS, WHOLE, Fronting
from bench.run import Run, Table
from bench.servers import DOORPLATE
from rig import places


@dataclass(frozen=True)
class Load:
    title: str
    # Its name in load.lua.
    kind: str
    text: str
    # Doorplate may take `most` times the CPU that nginx takes for the load `like`.
    like: str
    most: float


LOADS = {
    "send": Load("Send", "send", WHOLE, "send", 5),
    "stream": Load("Stream of 20 pieces", "stream", IN_PIECES, "stream", 2.5),
    "send-pieces": Load("Send that joins 20 pieces", "send", IN_PIECES, "stream", 2.5),
    "mcp": Load("MCP `ask`", "ask", WHOLE, "send", 6),
    "mcp-progress": Load("MCP `ask` with progress, 20 pieces", "ask with progress", IN_PIECES, "stream", 3),
    "website": Load("Website chat, 20 pieces", "visit", IN_PIECES, "stream", 3),
}

MOST_VISITS_PER_SECOND = 15_000
WEBSITE = {
    "origins": ["https://shop.example"],
    "messages_per_minute_per_address": 600,
    "daily_messages_per_address": 10**6,
    "daily_tasks": 10**6,
    "daily_tokens": 10**9,
    "concurrent_tasks": 200,
}

Outcomes = Iterator[tuple[str, wrk.Outcome]]


def publish_websites(fronting: Fronting, seconds: int, ids: Path) -> None:
    """Enough agents for a load of that length. After a minute the first has its allowance again."""
    count = min(seconds, 60) * MOST_VISITS_PER_SECOND // wrk.VISITS_PER_AGENT + 1
    agents = [fronting.owner.create_agent(f"Shop {number}", engine=fronting.engine) for number in range(count)]
    for agent in agents:
        fronting.owner.call("POST", f"/agents/{agent}/channels/website", WEBSITE)
    ids.write_text("".join(f"{agent}\n" for agent in agents))


def measure_doorplate(run: Run, fronting: Fronting, load: Load) -> wrk.Outcome:
    target, owner = replace(fronting.target, send_text=load.text, stream_text=load.text), fronting.owner
    if load.kind == "visit":
        with places.scratch() as folder:
            ids = Path(folder, "agents")
            publish_websites(fronting, 1, ids)
            wrk.warm_up(target, load.kind, ids)
            publish_websites(fronting, run.seconds, ids)
            with run.attached(target.server):
                return wrk.load(target, load.kind, run.seconds, ids=ids)
    if load.kind.startswith("ask"):
        owner.call("POST", f"/agents/{fronting.agent}/channels/mcp")
        target = replace(target, door=replace(target.door, url=f"{owner.origin}/mcp/agents/{fronting.agent}"))
    return wrk.measure(run, target, load.kind)


def outcomes(run: Run, gateway: str, behind: gateways.Upstream) -> Outcomes:
    chosen = [name for name in LOADS if name in run.loads]
    if gateway == DOORPLATE:
        with gateways.doorplate(behind) as fronting:
            yield from ((name, measure_doorplate(run, fronting, LOADS[name])) for name in chosen)
        return
    with gateways.OTHERS[gateway](behind) as target:
        for name in dict.fromkeys(LOADS[name].like for name in chosen):
            yield name, wrk.measure(run, target, COMPLETIONS[name] if behind.kind == MODEL else name)


def compare(run: Run) -> None:
    """CPU for a turn in front of an agent and of a model, on each channel, beside the floor, nginx and LiteLLM"""
    columns = ("In front of", "Gateway", "Load", "CPU µs each", "Per second", "p50 ms", "p99 ms", "MiB")
    table = Table("Gateways", *columns)
    for kind in run.upstreams:
        cpu: dict[tuple[str, str], float] = {}
        for gateway in (name for name in GATEWAYS if name in run.servers):
            with gateways.upstream(kind) as behind:
                for name, got in outcomes(run, gateway, behind):
                    cpu[gateway, name] = got.server_cpu_us
                    figures = (got.server_cpu_us, got.per_second, got.p50_ms, got.p99_ms, got.server_mib)
                    table.row(UPSTREAMS[kind], GATEWAYS[gateway], LOADS[name].title, *figures)
        for name, load in LOADS.items():
            if {(DOORPLATE, name), (NGINX, load.like)} <= cpu.keys():
                what = f"In front of {UPSTREAMS[kind]}: {load.title}, CPU against nginx's {load.like}"
                run.at_most(what, cpu[DOORPLATE, name] / cpu[NGINX, load.like], load.most, "times")
