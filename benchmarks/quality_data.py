"""The labelled questions, and the scratch projects that they are asked of."""

import json
import re
import shutil
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple


class Place(NamedTuple):
    path: str
    first: int
    last: int


class Case(NamedTuple):
    """Any place in `gold` answers a decision question. A LoCoMo question needs them all."""

    question: str
    kind: str
    language: str
    gold: list[Place]


class Suite(NamedTuple):
    name: str
    root: Path
    cases: list[Case]


def decision_suites(data: Path, scratch: Path) -> Iterator[Suite]:
    """Each project of `questions.jsonl`, copied from the corpus beside the data folder."""
    by_project: dict[str, list[Case]] = {}
    for line in (data / "questions.jsonl").read_text(encoding="utf-8").splitlines():
        asked = json.loads(line)
        gold = [Place(each["path"], each["start"], each["end"]) for each in asked["gold"]]
        case = Case(asked["question"], asked["kind"], asked["lang"], gold)
        by_project.setdefault(asked["project"], []).append(case)
    for name, cases in by_project.items():
        source = data.resolve().parent / "corpus" / name
        root = scratch / source.name
        for file in filter(Path.is_file, source.rglob("*")):  # copytree would keep read-only modes
            copy = root / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        yield Suite(source.name, root, cases)


def locomo_suites(data: Path, scratch: Path) -> Iterator[Suite]:
    """A project for each conversation, with each session as one entry of a daily log."""
    for file in sorted(data.glob("locomo*.json")):
        for sample in json.loads(file.read_text(encoding="utf-8")):
            root = scratch / sample["sample_id"]
            places = _write_sessions(sample["conversation"], root)
            cases = []
            for asked in sample["qa"]:
                cited = set(map(int, re.findall(r"D:?(\d+):", " ".join(asked["evidence"]))))
                gold = [places[number] for number in sorted(cited & places.keys())]
                if asked["category"] <= 4 and gold:
                    cases.append(Case(asked["question"], "locomo", "en", gold))
            yield Suite(sample["sample_id"], root, cases)


def _write_sessions(conversation: dict, root: Path) -> dict[int, Place]:
    (root / "memory/daily_logs").mkdir(parents=True, exist_ok=True)
    places: dict[int, Place] = {}
    texts: dict[str, str] = {}
    number = 1
    while turns := conversation.get(f"session_{number}"):
        moment = datetime.strptime(conversation[f"session_{number}_date_time"], "%I:%M %p on %d %B, %Y")
        path = f"memory/daily_logs/{moment:%Y-%m-%d}.md"
        said = "".join(f"{turn['speaker']}: {' '.join(turn['text'].split())}\n\n" for turn in turns)
        before = texts.get(path, "")
        texts[path] = f"{before}## {moment:%Y-%m-%d %H:%M:%S} ｜Session {number}\n\n{said}"
        places[number] = Place(path, before.count("\n") + 1, texts[path].count("\n"))
        number += 1
    for path, text in texts.items():
        (root / path).write_text(text, encoding="utf-8")
    return places
