import re
from pathlib import Path

import pytest

from rig.door import Door
from rig.owner import Owner
from rig.places import ROOT, TOOLS, python_of
from rig.process import output_of

SNIPPETS = ROOT / "app/snippets"
# A new snippet fails here until it has an interpreter, or a Python environment.
INTERPRETERS = {"curl.sh": "bash", "javascript.mjs": "node"}
ENVIRONMENTS = {"python.py": "sdk-v1", "adk.py": "adk-v2"}
GUIDE_SECTIONS = {"curl": "curl.sh", "Python": "python.py", "JavaScript": "javascript.mjs", "Google ADK": "adk.py"}
ANSWER = "We can help with bolts. We also have nuts."


@pytest.fixture
def depot(owner: Owner) -> Door:
    agent = owner.create_agent("Depot")
    owner.teach(agent, "Help", "Says what the depot can help with.", ANSWER)
    return owner.open_door(agent)


def printed_by(name: str, code: str, folder: Path, env: dict[str, str] | None = None) -> str:
    (folder / name).write_text(code)
    (folder / "node_modules").symlink_to(TOOLS / "node_modules")
    return output_of([INTERPRETERS.get(name) or python_of(ENVIRONMENTS[name]), folder / name], env=env)


@pytest.mark.parametrize("name", sorted(snippet.name for snippet in SNIPPETS.iterdir() if snippet.is_file()))
def test_a_snippet_from_the_cabinet_prints_the_answer(name: str, depot: Door, tmp_path: Path) -> None:
    code = (SNIPPETS / name).read_text().replace("{{endpoint}}", depot.url).replace("{{key}}", depot.key)

    assert ANSWER in printed_by(name, code.replace("{{question}}", "Tell me about Help."), tmp_path)


@pytest.mark.parametrize(("section", "name"), GUIDE_SECTIONS.items())
def test_an_example_in_the_partners_guide_prints_the_answer(
    section: str, name: str, depot: Door, tmp_path: Path
) -> None:
    guide = (ROOT / "docs/partner-guide.md").read_text()
    [code] = re.findall(rf"^## {section}\n\n```\w+\n(.*?)```", guide, re.MULTILINE | re.DOTALL)

    assert ANSWER in printed_by(name, code, tmp_path, {"LINK": depot.link, "KEY": depot.key})
