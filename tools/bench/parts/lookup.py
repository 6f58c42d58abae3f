"""The lookup engine on a large library, and on questions that only meaning settles."""

import os
import random
import statistics
import time
from collections.abc import Mapping
from functools import partial
from itertools import accumulate, cycle

from bench.run import SERVER_CPU, Run, Table, milliseconds, p99
from rig import places
from rig.door import Door
from rig.installation import Installation, running
from rig.process import Process, wait_until

SKILL_BYTES = 50_000


class Prose:
    """Made-up words, a few of them very common and most of them rare, as in real text."""

    def __init__(self) -> None:
        self.random = random.Random(1)
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
        self.words = ["".join(self.random.choices(syllables, k=3)) for _ in range(30_000)]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def sentence(self) -> str:
        return " ".join(self.random.choices(self.words, cum_weights=self.weights, k=12)).capitalize() + "."

    def paragraphs(self, size: int) -> list[str]:
        paragraphs: list[str] = []
        while size > 0:
            paragraphs.append(" ".join(self.sentence() for _ in range(5)))
            size -= len(paragraphs[-1])
        return paragraphs


def ask_for(door: Door, question: str, passage: str) -> None:
    if passage not in (answer := door.send(question).completed().answer):
        raise RuntimeError(f"asked {question!r}, the lookup did not quote {passage!r}, and said: {answer[:300]}")


def lookup(run: Run) -> None:
    """a whole turn of the lookup engine with 5 MB of skill text"""
    table = Table("Lookup", "Skill text, KB", "First turn, which indexes, ms", "Turn, median ms", "Turn, p99 ms")
    prose = Prose()
    with running(cpu=SERVER_CPU) as (_, _, owner):
        for library, skills in enumerate([1, run.scaled(100, least=2)]):
            agent, paragraphs = owner.create_agent(f"Library {library}"), []
            for number in range(skills):
                paragraphs += (body := prose.paragraphs(SKILL_BYTES))
                owner.teach(agent, f"Volume {library}-{number}", prose.sentence(), "\n\n".join(body))
            door = owner.open_door(agent)
            sentences = [paragraph.partition(".")[0] for paragraph in prose.random.choices(paragraphs, k=300)]
            first, *times = (milliseconds(partial(ask_for, door, sentence, sentence)) for sentence in sentences)
            table.row(skills * SKILL_BYTES // 1000, first, statistics.median(times), p99(times))
    run.at_most("A lookup turn on the large library, median", statistics.median(times), 5, "ms")


# Each passage, with a question that shares none of its telling words.
HELP = {
    "Parcels are delivered within three working days.": "How long does it take for a package to arrive",
    "You can return any item within thirty days for a full refund.": "May I send a purchase back and be reimbursed",
    "The shop opens at nine in the morning and closes at six.": "What time does the store shut in the evening",
    "We accept Visa, Mastercard and bank transfers as payment.": "Can I pay by credit card",
    "A forgotten password is reset from the sign-in page.": "I lost my login passcode and need a new one",
}


def ask_in_turn(run: Run, server: Process, door: Door, questions: Mapping[str, str]) -> tuple[list[float], float]:
    """The time of each turn, and the CPU milliseconds of the mean one."""
    times, cpu_before, deadline = list[float](), server.cpu_seconds(), time.monotonic() + run.seconds
    for number, (passage, question) in enumerate(cycle(questions.items())):
        if number >= len(questions) and time.monotonic() > deadline:
            break
        # Words ignore the marks, and the model does not, so that no question's vector can be kept for a later one.
        marks = f"{number:b}".translate(str.maketrans("01", "?!"))
        times.append(milliseconds(partial(ask_for, door, question + marks, passage)))
    return times, (server.cpu_seconds() - cpu_before) / len(times) * 1000


def meaning(run: Run) -> None:
    """a lookup turn that needs the search model, beside one that words settle"""
    table = Table("Search by meaning", "Settled by", "Turns", "Median ms", "p99 ms", "CPU ms each", "MiB")
    model = ("--search-model", os.environ.get("DOORPLATE_SEARCH_MODEL") or str(places.CACHE / "search-model"))
    with Installation() as installation:
        installation.run("download-search-model", *model)
        with installation.serve(*model, cpu=SERVER_CPU) as server:
            owner = installation.first_owner(server)
            agent = owner.create_agent("Help desk")
            for number, passage in enumerate(HELP):
                owner.teach(agent, f"Page {number}", passage, passage)
            door = owner.open_door(agent)
            wait_until(lambda: not owner.call("GET", f"/agents/{agent}")["indexing"], "the skills are indexed", 300)
            for title, questions in {"Words": {passage: passage for passage in HELP}, "Meaning": HELP}.items():
                for passage, question in questions.items():
                    ask_for(door, question, passage)
                with run.attached(server):
                    times, cpu = ask_in_turn(run, server, door, questions)
                table.row(title, len(times), statistics.median(times), p99(times), cpu, server.anonymous_mib())
