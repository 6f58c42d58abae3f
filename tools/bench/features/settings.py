"""`doorplate export` and `doorplate apply`."""

import shutil
import uuid
from pathlib import Path

from bench.features.stage import REPEATS, Calls, Stage
from rig import web

# In a field of every agent, skill and partner, so that replacing it changes them all.
EDITION = "edition-first"


def edited_copy(folder: Path, edition: str) -> Path:
    copy = folder.with_name(edition)
    shutil.copytree(folder, copy)
    for file in (path for path in copy.rglob("*") if path.is_file()):
        file.write_text(file.read_text().replace(EDITION, edition))
    return copy


def in_git(stage: Stage, count: int) -> Calls:
    owner, folder = stage.owner, stage.installation.folder / "settings"
    for number in range(count):
        agent = owner.create_agent(f"Desk {number}", description=f"Answers on range {number}, {EDITION}.")
        body = f"Range {number} is in stock, as of {EDITION}.\n\n" * 50
        owner.teach(agent, f"Range {number}", f"Knows the stock of range {number}.", body)
        owner.call("POST", f"/agents/{agent}/channels/a2a")
        owner.create("/partners", name=f"Buyer {number}", agents=[agent], reference=f"{EDITION}-{number}")

    def run(*words: str | Path, saying: str = "") -> None:
        printed = stage.installation.run(*words, f"--server={owner.origin}", f"--token={owner.token}")
        if saying not in printed:
            raise web.RefusedError(f"expected {saying!r}, and got: {printed[-300:]}")

    run("export", folder)
    # Each differs from the last, so that everything is written.
    editions = [edited_copy(folder, f"edition-{number}") for number in range(REPEATS)]
    all_changed = f"0 to add, {3 * count} to change, 0 to delete"
    yield "`export` to a new folder", lambda: run("export", folder.with_name(uuid.uuid4().hex))
    yield "`export`, no change", lambda: run("export", folder)
    yield "`apply`, no change", lambda: run("apply", folder, saying="No changes.")
    yield "`apply --dry-run`, all changed", lambda: run("apply", editions[0], "--dry-run", saying=all_changed)
    yield "`apply`, all changed", lambda: run("apply", editions.pop(), saying=all_changed)
