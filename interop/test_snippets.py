from pathlib import Path

import pytest

from rig.owner import Owner
from rig.places import ROOT, python_of
from rig.process import output_of

SNIPPETS = ROOT / "app/snippets"
# A new snippet fails here until it has an interpreter, or a Python environment.
INTERPRETERS = {"curl.sh": "bash", "javascript.mjs": "node"}
ENVIRONMENTS = {"python.py": "sdk-v1", "adk.py": "adk-v2"}


@pytest.mark.parametrize("name", sorted(snippet.name for snippet in SNIPPETS.iterdir()))
def test_a_snippet_from_the_cabinet_prints_the_answer(name: str, owner: Owner, tmp_path: Path) -> None:
    agent = owner.create_agent("Depot")
    owner.teach(agent, "Help", "Says what the depot can help with.", "We can help with bolts. We also have nuts.")
    door = owner.open_door(agent)
    snippet = tmp_path / name
    snippet.write_text((SNIPPETS / name).read_text().replace("{{endpoint}}", door.url).replace("{{key}}", door.key))
    (tmp_path / "node_modules").symlink_to(ROOT / "node_modules")

    printed = output_of([INTERPRETERS.get(name) or python_of(ENVIRONMENTS[name]), snippet])

    assert "We can help with bolts. We also have nuts." in printed
