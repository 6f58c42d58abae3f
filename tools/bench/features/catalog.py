"""Cards, the directory and skills."""

import io
import json
import uuid
import zipfile
from functools import partial

from bench.features.stage import REPEATS, Calls, Stage, fetch
from rig.provider import PIECE


def card(stage: Stage, skills: int) -> Calls:
    owner, cli = stage.owner, stage.installation.run
    agent = owner.create_agent("Catalogue")
    for number in range(skills):
        owner.teach(agent, f"Range {number}", f"Answers questions on the stock and prices of range {number}.", PIECE)
    door, saved = owner.open_door(agent), stage.installation.folder / "card.json"
    saved.write_text(json.dumps(door.card()))

    def change_and_read() -> None:
        owner.call("PATCH", f"/agents/{agent}", {"description": f"Edition {uuid.uuid4()} of the catalogue."})
        fetch(door.link)

    yield "link", lambda: fetch(door.link)
    yield "a change, then the link", change_and_read
    yield "door: send", lambda: door.send("range 1").completed()
    for command in ("show", "lint", "verify"):
        yield f"`card {command}`", partial(cli, "card", command, door.link)
    yield "`card diff`", lambda: cli("card", "diff", saved, door.link)
    yield from stage.reads("/agents/{id}/card", "/agents/{id}/card/panel", "/cabinet/agents/{id}", id=agent)


def directory(stage: Stage, cards: int) -> Calls:
    owner = stage.owner
    for number in range(cards):
        agent = owner.create_agent(f"Supplier {number}")
        owner.teach(agent, f"Range {number}", f"Answers questions on the stock and prices of range {number}.", PIECE)
        door = owner.open_door(agent)
        last = owner.create("/counterparties", url=door.link, key=door.key)
    yield "`POST /counterparties/{id}/check`", lambda: owner.call("POST", f"/counterparties/{last}/check")
    trial = {"text": "What is in stock?"}
    yield "`POST /counterparties/{id}/messages`", lambda: owner.call("POST", f"/counterparties/{last}/messages", trial)
    yield from stage.reads("/counterparties", "/counterparties/search?intent=stock+prices")
    yield from stage.reads("/cabinet/directory", "/cabinet/directory/search?search=stock+prices")


def skill_archive(stage: Stage, skills: int) -> Calls:
    def archive(edition: int) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as files:
            for name in (f"manual-{number}" for number in range(skills)):
                body = f"Edition {edition} of {name}.\n\n" * 400
                files.writestr(f"{name}/SKILL.md", f"---\nname: {name}\ndescription: Explains {name}.\n---\n{body}")
                files.writestr(f"{name}/references/details.md", body)
        return packed.getvalue()

    # Each import differs from the last, so that every skill is written.
    editions = [archive(edition) for edition in range(REPEATS)]
    yield "its dry run", lambda: stage.owner.call("POST", "/skills/import?dry_run=true", editions[0])
    yield "`POST /skills/import`", lambda: stage.owner.call("POST", "/skills/import", editions.pop())
    yield from stage.reads("/skills/export", "/skills", "/cabinet/skills")
