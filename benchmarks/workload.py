"""Projects of any size, made of real sentences in English and Chinese, and questions to ask of them."""

import random
import re
import subprocess
from datetime import date, timedelta
from pathlib import Path

from whyso.formats import daily, journal

ENTRY_BYTES = 1_000
ENTRIES_A_FILE = 10
SHAPES = ("one journal", "day files")
SOURCE_FILE = "src/cache.py"


class Prose:
    """A seeded stream of the sentences in a folder's Markdown files. A third of the entries are Chinese."""

    def __init__(self, corpus: Path, seed: int = 1) -> None:
        self.chance = random.Random(seed)
        text = "\n\n".join(path.read_text(encoding="utf-8") for path in sorted(corpus.rglob("*.md")))
        pieces = re.split(r"(?<=[.?!])\s|(?<=[。；])|\n\n|\n[-*#]|\|", re.sub(r"(?s)```.*?```", "", text))
        sentences = sorted(
            {each for piece in pieces if 30 < len(each := " ".join(piece.split()).lstrip("#*->` ")) < 220}
        )
        self.chinese = [each for each in sentences if len(re.findall("[一-鿿]", each)) > 12]
        self.english = [each for each in sentences if each.isascii()]

    def parts(self, count: int, size: int) -> list[str]:
        """`count` texts in one language, of about `size` bytes in all."""
        pool = self.chinese if self.chance.random() < 1 / 3 else self.english
        parts = self.chance.choices(pool, k=count)
        while sum(len(part.encode()) for part in parts) < size - 70:
            parts[-1] += " " + self.chance.choice(pool)
        return parts

    def question(self, words: int = 7) -> str:
        """A stretch of some sentence, so that a search that needs every word finds it too."""
        found = re.findall(r"[A-Za-z]{3,}", self.chance.choice(self.english))
        return " ".join(found[:words]) if len(found) >= words else self.question(words)

    def chinese_question(self) -> str:
        return "之前" + "".join(re.findall("[一-鿿]", self.chance.choice(self.chinese))[:8]) + "是怎么定的？"


def identity(number: int) -> str:
    return f"1a{number:06}"


def build(root: Path, prose: Prose, entries: int, shape: str, environment: dict[str, str]) -> None:
    """A git repository. In the journal, 5% of the entries are open and a tenth supersede another."""
    (root / "src").mkdir(parents=True)
    (root / SOURCE_FILE).write_text("TTL = 300\n" * 50)
    if shape == "one journal":
        texts = (_journal_entry(prose, number) for number in range(entries))
        (root / "DECISIONS.md").write_text("\n".join([journal.HEADER + "\n", *texts]), encoding="utf-8")
    else:
        (root / "memory/daily_logs").mkdir(parents=True)
        for first in range(0, entries, ENTRIES_A_FILE):
            texts = (_daily_entry(prose, number) for number in range(first, first + ENTRIES_A_FILE))
            (root / f"memory/daily_logs/{_day(first)}.md").write_text("\n".join(texts), encoding="utf-8")
    for arguments in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Records"]):
        subprocess.run(["git", "-c", "gc.auto=0", *arguments], cwd=root, env=environment, check=True)


def _day(number: int) -> date:
    return date(1995, 1, 1) + timedelta(days=number // ENTRIES_A_FILE)


def _journal_entry(prose: Prose, number: int) -> str:
    question, chosen, why = prose.parts(3, ENTRY_BYTES - 300)
    question = f"{question} ({number})"  # two answers to one question would be a conflict
    outcome = "escalated" if number % 200 == 0 else "assumed" if number % 20 == 0 else "applied"
    fields = {
        "Id": identity(number),
        "Question": question,
        "Chosen": chosen,
        "Decided-by": "agent",
        "Justification": why,
        "Outcome": outcome,
        "Ref": SOURCE_FILE if number % 997 == 1 else f"src/part{number % 500}.py",
        "Supersedes": identity(number - 4) if number % 10 == 9 else "",
        "Recorded": f"{_day(number)}T10:00:{number % ENTRIES_A_FILE:02}+00:00",
    }
    return journal.render(f"{_day(number)} — {question[:60]}", fields)


def _daily_entry(prose: Prose, number: int) -> str:
    conclusion, decision, why = prose.parts(3, ENTRY_BYTES - 380)
    note = daily.Note(conclusion[:40].strip(), conclusion, decisions=(decision,), why=why)
    moment = f"{_day(number)} 10:00:{number % ENTRIES_A_FILE:02}"
    return daily.render(note, identity(number), moment, chinese=not conclusion.isascii())
