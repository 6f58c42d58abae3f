"""Where the tools find the binary and keep their files."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

TOOLS = Path(__file__).resolve().parent.parent
ROOT = TOOLS.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "doorplate"
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
BINARY_VARIABLE = "DOORPLATE_BIN"


def binary() -> Path:
    path = Path(os.environ.get(BINARY_VARIABLE) or TARGET / "debug/doorplate").resolve()
    if not path.is_file():
        raise SystemExit(f"There is no binary at {path}. Build it, or name another in {BINARY_VARIABLE}.")
    return path


def scratch() -> tempfile.TemporaryDirectory[str]:
    """A folder on a real disk: /tmp is often in memory, where a synced write costs nothing."""
    return tempfile.TemporaryDirectory(prefix="doorplate-", dir="/var/tmp")


@functools.cache
def python_of(environment: str) -> Path:
    """The interpreter of one of the environments in requirements/, which is installed on first use."""
    folder = subprocess.check_output([TOOLS / "scripts/venv", environment], text=True)
    return Path(folder.strip()) / "bin/python"
