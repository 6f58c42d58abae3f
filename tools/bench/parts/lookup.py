"""The lookup engine on a large library."""

import random
import statistics
from functools import partial
from itertools import accumulate

from bench.run import SERVER_CPU, Run, Table, milliseconds, p99
from rig.door import Door
from rig.installation import running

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


def ask_for(door: Door, paragraph: str) -> None:
    question = paragraph.partition(".")[0]
    if "I found nothing" in door.send(question).completed().answer:
        raise RuntimeError(f"the lookup found nothing for: {question}")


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
            first, *times = (milliseconds(partial(ask_for, door, p)) for p in prose.random.choices(paragraphs, k=300))
            table.row(skills * SKILL_BYTES // 1000, first, statistics.median(times), p99(times))
    run.at_most("A lookup turn on the large library, median", statistics.median(times), 5, "ms")
