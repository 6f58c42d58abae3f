import argparse
import os
import subprocess
import traceback
from collections.abc import Callable

from bench.parts import features, flood, footprint, growth, lookup, pages, streams, throughput, upstream
from bench.run import LOAD_CPU, Run, Table
from bench.servers import DOORPLATE, TITLES
from rig import places
from rig.process import allow_many_connections, clean_up_on_sigterm

PARTS: dict[str, Callable[[Run], None]] = {
    "loads": throughput.loads,
    "open-streams": streams.open_streams,
    "crowd": streams.crowd,
    "first-piece": streams.first_piece,
    "postgres": throughput.postgres,
    "start-up": footprint.start_up,
    "bundle": footprint.bundle,
    "features": features.features,
    "lookup": lookup.lookup,
    "upstream": upstream.upstream,
    "flood": flood.flood,
    "million": growth.million,
    "pages": pages.pages,
}
WITH_PEERS = {"loads", "open-streams"}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench",
        description=f"Measures the release binary, which it builds unless {places.BINARY_VARIABLE} names one.",
        epilog="parts:\n" + "\n".join(f"  {name:14}{part.__doc__}" for name, part in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="all of them by default")
    parser.add_argument("--servers", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--loads", nargs="+", choices=throughput.LOADS, default=list(throughput.LOADS))
    parser.add_argument("--seconds", type=int, default=10, help="the length of each load (default: 10)")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the counts of tasks, streams and so on")
    given = parser.parse_args()
    if unknown := set(given.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    if not 1 <= given.seconds <= 300 or not 0 < given.scale <= 10:
        parser.error("--seconds goes from 1 to 300, and --scale from above 0 to 10")
    given.parts = [name for name in PARTS if name in given.parts or not given.parts]
    return given


def build(parts: list[str], servers: list[str]) -> None:
    def call(*command: str) -> None:
        if status := subprocess.call(command, cwd=places.ROOT):
            raise SystemExit(status)

    call("tools/scripts/require", "wrk", *(["postgres"] if "postgres" in parts else []))
    if not os.environ.get(places.BINARY_VARIABLE):
        call("make", "--no-print-directory", "release")
        os.environ[places.BINARY_VARIABLE] = str(places.TARGET / "release/doorplate")
    if WITH_PEERS.intersection(parts) and servers != [DOORPLATE]:
        call("tools/scripts/build-peers")


def main() -> None:
    given = arguments()
    build(given.parts, given.servers)
    clean_up_on_sigterm()
    allow_many_connections()
    os.sched_setaffinity(0, {LOAD_CPU})

    run, failed = Run(given.seconds, given.scale, given.servers, given.loads), []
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


main()
