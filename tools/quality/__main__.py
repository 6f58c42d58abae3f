"""Usage: python -m quality FOLDER. Fills FOLDER with a set for each file in `questions/`."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from quality.mallard import markdown


def debian_help(package: str, source: str, scratch: Path, pages: Path) -> None:
    subprocess.run(["apt-get", "-qq", "download", package], cwd=scratch, check=True)
    subprocess.run(["dpkg", "--extract", next(scratch.glob("*.deb")), scratch], check=True)
    pages.mkdir(parents=True)
    for file in (scratch / "usr/share/help" / source).glob("*.page"):
        page = ElementTree.parse(file).getroot()
        # A guide is a table of contents, except in Shotwell's help, where nearly every page calls itself one.
        if file.stem != "index" and (page.get("type") != "guide" or source == "C/shotwell"):
            (pages / f"{file.stem}.md").write_text(markdown(page))


def npm_pages(package: str, source: str, scratch: Path, pages: Path) -> None:
    subprocess.run(["npm", "pack", "--silent", package], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["tar", "--extract", "--file", next(scratch.glob("*.tgz"))], cwd=scratch, check=True)
    shutil.copytree(scratch / "package" / source, pages, ignore=shutil.ignore_patterns(".*", "readme.md"))
    for file in [file for file in pages.rglob("*") if file.is_file() and file.suffix != ".md"]:
        file.unlink()


SETS: dict[str, Callable[[Path, Path], None]] = {
    "cms": partial(npm_pages, "@directus/docs@9.22.3", "."),
    "desktop": partial(debian_help, "gnome-user-docs", "C/gnome-help"),
    "desktop-chinese": partial(debian_help, "gnome-user-docs", "zh_CN/gnome-help"),
    "desktop-russian": partial(debian_help, "gnome-user-docs", "ru/gnome-help"),
    "editor": partial(debian_help, "gedit-common", "C/gedit"),
    "images": partial(debian_help, "eog", "C/eog"),
    "keys": partial(debian_help, "seahorse", "C/seahorse"),
    "machines": partial(debian_help, "gnome-boxes", "C/gnome-boxes"),
    "mail": partial(debian_help, "evolution-common", "C/evolution"),
    "npm": partial(npm_pages, "npm@11.19.1", "docs/content"),
    "photos": partial(debian_help, "shotwell-common", "C/shotwell"),
    "terminal": partial(debian_help, "gnome-terminal-data", "C/gnome-terminal"),
    "viewer": partial(debian_help, "evince-common", "C/evince"),
}

for name, gather in SETS.items():
    folder = Path(sys.argv[1], name)
    if not (folder / "pages").exists():
        with tempfile.TemporaryDirectory() as scratch:
            gather(Path(scratch), folder / "pages")
    shutil.copy(Path(__file__).parent / f"questions/{name}.jsonl", folder / "questions.jsonl")
