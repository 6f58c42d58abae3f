import argparse
import time
import traceback
from collections.abc import Callable
from functools import partial

from faults import budget, crashes, revocation, upstream
from faults.isolation import answers, clock, disk, messages, settings, sockets
from rig.installation import Server
from rig.process import clean_up_on_sigterm

# Each with the option that says how often it is repeated.
TRIALS: dict[str, tuple[Callable[[int], str], str]] = {
    "kill-sqlite": (crashes.kill_sqlite, "kills"),
    "kill-replicas": (crashes.kill_replicas, "kills"),
    "restart-postgres": (crashes.restart_postgres, "restarts"),
    "upstream-kill-sqlite": (partial(upstream.restart, Server.kill), "interruptions"),
    "upstream-stop-sqlite": (partial(upstream.restart, Server.stop), "interruptions"),
    "upstream-kill-replica": (partial(upstream.lose_replica, Server.kill), "interruptions"),
    "upstream-stop-replica": (partial(upstream.lose_replica, Server.stop), "interruptions"),
    "budget-sqlite": (budget.on_sqlite, "months"),
    "budget-replicas": (budget.on_replicas, "months"),
    "revoke": (revocation.revoke, "rounds"),
}
ISOLATION: dict[str, Callable[[int], str]] = {
    "schema-tree": messages.schema_tree,
    "dense-data": messages.dense_data,
    "large-messages": messages.large_messages,
    "large-files": messages.large_files,
    "long-thread": messages.long_thread,
    "malformed-flood": messages.malformed_flood,
    "hidden-results": answers.hidden_results,
    "answer-files": answers.answer_files,
    "dense-answers": answers.dense_answers,
    "metadata-updates": answers.metadata_updates,
    "unread-replies": sockets.unread_replies,
    "unread-streams": sockets.unread_streams,
    "unfinished-uploads": sockets.unfinished_uploads,
    "members-uploads": sockets.members_uploads,
    "members-replies": sockets.members_replies,
    "long-heads": sockets.long_heads,
    "silent-connections": sockets.silent_connections,
    "storage-cap": disk.storage_cap,
    "full-disk": disk.full_disk,
    "changes": settings.changes,
    "card-history": settings.card_history,
    "clock-ahead": clock.clock_ahead,
}
TRIALS |= {name: (trial, "times") for name, trial in ISOLATION.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="faults", description="Exits with 1 if a promise was broken.")
    parser.add_argument(
        "trials",
        nargs="*",
        metavar="TRIAL",
        help=f"any of {', '.join(TRIALS)}; isolation for those from schema-tree on; all by default",
    )
    parser.add_argument("--kills", type=int, default=100, help="of a server, on each database (default: 100)")
    parser.add_argument("--restarts", type=int, default=3, help="of PostgreSQL (default: 3)")
    parser.add_argument("--interruptions", type=int, default=10, help="in each upstream trial (default: 10)")
    parser.add_argument("--months", type=int, default=6, help="spent in each budget trial (default: 6)")
    parser.add_argument("--rounds", type=int, default=10_000, help="of revoking and reading (default: 10000)")
    parser.add_argument("--times", type=int, default=1, help="the load of each isolation trial (default: 1)")
    given = parser.parse_args()
    given.trials = [name for wanted in given.trials for name in (ISOLATION if wanted == "isolation" else [wanted])]
    if unknown := set(given.trials) - TRIALS.keys():
        parser.error(f"no such trial: {', '.join(unknown)}")
    if min(given.kills, given.restarts, given.interruptions, given.months, given.rounds, given.times) < 1:
        parser.error("each count must be at least 1")

    clean_up_on_sigterm()
    names, failed = given.trials or list(TRIALS), 0
    for name in names:
        trial, option = TRIALS[name]
        count, start = getattr(given, option), time.monotonic()
        print(f"{name}, {count:,} {option}: ", end="", flush=True)
        try:
            print(f"{trial(count)} ({time.monotonic() - start:.0f} s)")
        except Exception:
            print("FAILED", flush=True)
            traceback.print_exc()
            failed += 1
    print(f"{len(names) - failed} passed, {failed} failed")
    raise SystemExit(1 if failed else 0)


main()
