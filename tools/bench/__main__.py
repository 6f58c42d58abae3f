import argparse
import os
import shlex
import subprocess
import traceback
from collections.abc import Callable

from bench.gateways import GATEWAYS, UPSTREAMS
from bench.parts import (
    changes,
    features,
    first_piece,
    flood,
    footprint,
    fronting,
    growth,
    lookup,
    pages,
    streams,
    throughput,
    upstream,
)
from bench.run import LOAD_CPU, Run, Table
from bench.servers import DOORPLATE, TITLES
from rig import places
from rig.process import allow_many_connections, clean_up_on_sigterm

PARTS: dict[str, Callable[[Run], None]] = {
    "gateways": fronting.compare,
    "first-piece": first_piece.first_piece,
    "changes": changes.changes,
    "loads": throughput.loads,
    "open-streams": streams.open_streams,
    "crowd": streams.crowd,
    "upstream-streams": streams.upstream_streams,
    "postgres": throughput.postgres,
    "start-up": footprint.start_up,
    "bundle": footprint.bundle,
    "features": features.features,
    "lookup": lookup.lookup,
    "meaning": lookup.meaning,
    "upstream": upstream.upstream,
    "file-memory": upstream.file_memory,
    "flood": flood.flood,
    "million": growth.million,
    "pages": pages.pages,
}
SERVERS = list(TITLES | GATEWAYS)
LOADS = list(dict.fromkeys([*throughput.LOADS, *fronting.LOADS]))
WITH_PEERS = {"loads", "open-streams"}
WITH_UPSTREAMS = {"gateways", "first-piece", "changes", "upstream-streams"}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench",
        description=f"Measures the release binary, which it builds unless {places.BINARY_VARIABLE} names one.",
        epilog="parts:\n" + "\n".join(f"  {name:18}{part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="all of them by default")
    parser.add_argument("--servers", nargs="+", choices=SERVERS, default=SERVERS)
    parser.add_argument("--loads", nargs="+", choices=LOADS, default=LOADS)
    parser.add_argument("--upstreams", nargs="+", choices=UPSTREAMS, default=list(UPSTREAMS))
    parser.add_argument("--features", nargs="+", choices=features.FEATURES, default=list(features.FEATURES))
    parser.add_argument("--seconds", type=int, default=10, help="the length of each load (default: 10)")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the counts of tasks, streams and so on")
    parser.add_argument(
        "--attach",
        type=shlex.split,
        default=[],
        metavar="COMMAND",
        help="runs during each load with the server's process id appended, such as 'perf record -g -p'",
    )
    parser.add_argument("--no-build", action="store_true", help="uses the peers as they were last built")
    given = parser.parse_args()
    if unknown := set(given.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    if not 1 <= given.seconds <= 300 or not 0 < given.scale <= 10:
        parser.error("--seconds goes from 1 to 300, and --scale from above 0 to 10")
    given.parts = [name for name in PARTS if name in given.parts or not given.parts]
    return given


def build(parts: list[str], servers: list[str], builds_peers: bool) -> None:
    def call(*command: str) -> None:
        if status := subprocess.call(command, cwd=places.ROOT):
            raise SystemExit(status)

    call("tools/scripts/require", "wrk", "nginx", *(["postgres"] if "postgres" in parts else []))
    if not os.environ.get(places.BINARY_VARIABLE):
        call("make", "--no-print-directory", "release")
        os.environ[places.BINARY_VARIABLE] = str(places.TARGET / "release/doorplate")
    needs_peers = WITH_UPSTREAMS.intersection(parts) or (WITH_PEERS.intersection(parts) and servers != [DOORPLATE])
    if needs_peers and builds_peers:
        call("tools/scripts/build-peers")


def main() -> None:
    given = arguments()
    build(given.parts, given.servers, not given.no_build)
    clean_up_on_sigterm()
    allow_many_connections()
    os.sched_setaffinity(0, {LOAD_CPU})

    run = Run(given.seconds, given.scale, given.servers, given.loads, given.upstreams, given.features, given.attach)
    failed = []
    with run.kept:
        for name in given.parts:
            try:
                PARTS[name](run)
            except Exception:
                traceback.print_exc()
                failed.append(name)
    if run.targets:
        table = Table("Targets", "What", "Measured", "Target", "Verdict")
        for target in run.targets:
            table.row(*target)
    if failed:
        raise SystemExit(f"\nThese parts failed: {', '.join(failed)}")
    if run.missed:
        raise SystemExit(f"\n{run.missed} of {len(run.targets)} targets were missed.")


main()
