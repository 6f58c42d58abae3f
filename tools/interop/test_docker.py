"""The image's build context, worked out without an engine."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from rig.places import ROOT
from rig.process import output_of

RULES = (ROOT / "deploy/Dockerfile.dockerignore").read_text()


def is_sent(path: Path, rules: str = RULES) -> bool:
    """Docker's rules: a pattern matches a path or a folder above it, `!` takes back, and the last match decides."""
    sent = True
    for rule in (line.strip() for line in rules.splitlines() if line.strip() and not line.startswith("#")):
        assert re.fullmatch(r"!?[\w.*-]+(/[\w.*-]+)*", rule), f"this test cannot read the rule {rule}"
        assert "**" not in rule, f"this test cannot read the rule {rule}"
        pattern = "[^/]*".join(map(re.escape, rule.removeprefix("!").split("*")))
        if re.fullmatch(f"{pattern}(/.*)?", path.as_posix()):
            sent = rule.startswith("!")
    return sent


def copy_context(target: Path, rules: str = RULES) -> None:
    for folder, folders, files in os.walk(ROOT):
        # They are large, and no build reads them.
        folders[:] = set(folders) - {".git", "node_modules", "target"}
        for path in (Path(folder, name).relative_to(ROOT) for name in files):
            if is_sent(path, rules):
                (target / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / path, target / path)


def targets_of(workspace: Path) -> set[Path]:
    """The first source file of everything that Cargo can build."""
    described = output_of(["cargo", "metadata", "--format-version=1", "--no-deps", "--offline"], cwd=workspace)
    targets = (target for package in json.loads(described)["packages"] for target in package["targets"])
    return {Path(target["src_path"]).relative_to(workspace.resolve()) for target in targets}


def test_the_context_is_the_whole_workspace(tmp_path: Path) -> None:
    copy_context(tmp_path)
    assert targets_of(tmp_path) == targets_of(ROOT)
    for name in ("Cargo.lock", ".cargo/config.toml"):
        assert (tmp_path / name).is_file()


def test_a_member_that_is_left_out_would_be_noticed(tmp_path: Path) -> None:
    copy_context(tmp_path, RULES + "tools/fuzz\n")
    with pytest.raises(RuntimeError, match="tools/fuzz"):
        targets_of(tmp_path)


def test_the_context_has_every_file_that_the_build_names() -> None:
    members = {target.parent for target in targets_of(ROOT) if target.name in ("lib.rs", "main.rs")}
    sources = [path for member in members if "tests" not in member.parts for path in (ROOT / member).rglob("*.rs")]
    included = r'(?:include(?:_str|_bytes)?!\(|#\[path = )\s*"([^"]+)"'
    needed = {
        "sources": sources,
        "included": [path.parent / name for path in sources for name in re.findall(included, path.read_text())],
        "read by the build script": [
            file
            for path in (ROOT / "server/build").glob("*.rs")
            for name in re.findall(r'workspace\.join\("([^"]+)"\)', path.read_text())
            for file in (ROOT / name, *(ROOT / name).rglob("*"))
        ],
        "copied": [ROOT / name for name in re.findall(r"cp (deploy/\S+)", (ROOT / "deploy/Dockerfile").read_text())],
    }
    for kind, paths in needed.items():
        assert paths, f"no file was found to be {kind}"
        assert [path for path in paths if not is_sent(path.resolve().relative_to(ROOT))] == [], kind


@pytest.mark.parametrize("path", ["data/master.key", "data/doorplate.db", "deploy/.env", ".git/config", "target/x"])
def test_data_and_keys_stay_out(path: str) -> None:
    assert not is_sent(Path(path))
