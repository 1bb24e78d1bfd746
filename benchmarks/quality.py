"""Score how often recall finds the right entry, beside an SQLite FTS5 baseline and memsearch.

examples:
  python benchmarks/quality.py DATA
  python benchmarks/quality.py DATA --semantic MODEL_FOLDER --memsearch VENV/bin/python
"""

import argparse
import json
import math
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest import mock

from quality_data import Case, Place, Suite, decision_suites, locomo_suites

from whyso import Entry, Project
from whyso.operations.lookup import semantic
from whyso.search.prompts import bearing_on


class Hit(NamedTuple):
    path: str
    line: int
    weak: bool = False
    later: Sequence[tuple[str, int]] = ()  # the path and line of each


Hits = list[Hit]  # best first
System = Callable[[Suite], list[Hits]]
Answers = list[tuple[Case, Hits]]

SAME_LANGUAGE = ("natural", "paraphrase", "keyword", "rejected")
DEPTH = 5


def whyso_recall(suite: Suite) -> list[Hits]:
    project = Project(suite.root)

    def found(entry: Entry) -> Hit:
        later = [project.show(each).entry for each in entry.later]
        return Hit(entry.path, entry.line, entry.weak, [(each.path, each.line) for each in later])

    return [list(map(found, project.recall(case.question, n=DEPTH))) for case in suite.cases]


def annotated(data: Path, scratch: Path) -> list[Suite]:
    suites = list(decision_suites(data, scratch))
    for suite in suites:
        command = [
            sys.executable,
            "-m",
            "whyso",
            "annotate",
            "--from",
            data.resolve() / "annotations" / f"{suite.name}.jsonl",
        ]
        subprocess.run(command, cwd=suite.root, stdout=subprocess.DEVNULL, check=True)
    return suites


def whyso_semantic(model: str, suite: Suite) -> list[Hits]:
    project = Project(suite.root)
    project.semantic_on(model)
    try:
        return whyso_recall(suite)
    finally:
        project.semantic_off()


def whyso_prompt_hook(suite: Suite) -> list[Hits]:
    index = Project(suite.root).index
    with index.open():
        return [
            [Hit(hit.path, hit.line) for hit in bearing_on(index, case.question, 3)] for case in suite.cases
        ]


def fts5(suite: Suite) -> list[Hits]:
    """Porter stems and BM25 over the entries as whyso splits them, with all words OR-ed."""
    entries = Project(suite.root).list(n=0)
    query = "SELECT path, line FROM notes WHERE notes MATCH ? ORDER BY rank LIMIT ?"
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(
            "CREATE VIRTUAL TABLE notes USING fts5(text, path UNINDEXED, line UNINDEXED, tokenize=porter)"
        )
        database.executemany(
            "INSERT INTO notes VALUES (?, ?, ?)", [(e.text, e.path, e.line) for e in entries]
        )
        wanted = [" OR ".join(f'"{w}"' for w in re.findall(r"\w+", case.question)) for case in suite.cases]
        return [[Hit(*row) for row in database.execute(query, (words, DEPTH))] for words in wanted]


def memsearch(python: str, model: str, suite: Suite) -> list[Hits]:
    """It gets each entry as a file, so that it loses nothing where its chunks would merge a table's rows."""
    entries = Project(suite.root).list(n=0)
    folder = suite.root.with_name(f"{suite.name}-memsearch")
    folder.mkdir()
    for number, entry in enumerate(entries):
        (folder / f"{number}.md").write_text(entry.text, encoding="utf-8")
    done = subprocess.run(
        [python, Path(__file__).with_name("quality_memsearch.py"), folder, model],
        input=json.dumps([case.question for case in suite.cases]),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        env=os.environ | {"HF_HUB_OFFLINE": "1", "ORT_DISABLE_TELEMETRY": "1"},
        check=True,
    )
    found = json.loads(done.stdout.splitlines()[-1])
    best = [[entries[int(Path(file).stem)] for file in dict.fromkeys(files)][:DEPTH] for files in found]
    return [[Hit(entry.path, entry.line) for entry in hits] for hits in best]


def is_found(place: Place, hits: Sequence[tuple]) -> bool:
    return any(path == place.path and place.first <= line <= place.last for path, line, *_ in hits)


def share(answers: Answers, kinds: Sequence[str], depth: int, language: str = "") -> float:
    """The mean success within `depth` hits: any gold place, or for LoCoMo the share of them."""
    combine = mean if "locomo" in kinds else max
    chosen = [(c, hits) for c, hits in answers if c.kind in kinds and language in ("", c.language)]
    scores = [combine(int(is_found(place, hits[:depth])) for place in case.gold) for case, hits in chosen]
    return float(mean(scores)) if scores else float("nan")


def measures(answers: Answers) -> dict[str, float]:
    with_later = [(case, [*hits[:1], *(hits[0].later if hits else ())]) for case, hits in answers]
    every = {
        "English, first": share(answers, SAME_LANGUAGE, 1, "en"),
        "English, top five": share(answers, SAME_LANGUAGE, 5, "en"),
        "Same-language, first": share(answers, SAME_LANGUAGE, 1),
        "Same-language, top five": share(answers, SAME_LANGUAGE, 5),
        "Cross-language, first": share(answers, ["cross"], 1),
        "Cross-language, top five": share(answers, ["cross"], 5),
        "Superseded, replacement first": share(answers, ["superseded"], 1),
        "Superseded, replacement first (English)": share(answers, ["superseded"], 1, "en"),
        "Superseded, replacement first or in `later`": share(with_later, ["superseded"], 100),
        "Superseded, top five": share(answers, ["superseded"], 5),
        "LoCoMo Recall@1": share(answers, ["locomo"], 1),
        "LoCoMo Recall@5": share(answers, ["locomo"], 5),
    }
    return {name: value for name, value in every.items() if not math.isnan(value)}


def own_measures(suites: list[Suite]) -> dict[str, float]:
    """Those that only whyso has: whether it knows a good hit from a weak one, and its prompt hook."""
    searched, hooked = answered(whyso_recall, suites), answered(whyso_prompt_hook, suites)
    right = [
        hits[0]
        for case, hits in searched
        if case.kind in SAME_LANGUAGE and any(is_found(each, hits[:1]) for each in case.gold)
    ]
    return {
        "A right first hit is called weak": mean(hit.weak for hit in right),
        "An unrelated search gets a good hit": mean(
            any(not hit.weak for hit in hits) for case, hits in searched if case.kind == "none"
        ),
        "Prompt hook adds the right entry (natural)": share(hooked, ["natural"], 3),
        "Prompt hook adds anything (none)": mean(bool(hits) for case, hits in hooked if case.kind == "none"),
    }


def answered(system: System, suites: list[Suite]) -> Answers:
    return [pair for suite in suites for pair in zip(suite.cases, system(suite), strict=True)]


def table(columns: dict[str, dict[str, float]]) -> str:
    rows = dict.fromkeys(name for column in columns.values() for name in column)
    lines = [["", *columns], ["---"] * (len(columns) + 1)]
    lines += [[row, *(f"{c[row]:.3f}" if row in c else "" for c in columns.values())] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _options(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "data", type=Path, help="holds questions.jsonl, annotations/ and locomo*.json, beside corpus/"
    )
    parser.add_argument("--semantic", metavar="MODEL", help="also score the extra, with this model")
    parser.add_argument("--memsearch", metavar="PYTHON", help="the Python of a memsearch install")
    parser.add_argument(
        "--memsearch-model", metavar="NAME", default=semantic.DEFAULT_MODEL, help="cached under HF_HOME"
    )
    parser.add_argument("--json", action="store_true")
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    options = _options(argv)
    systems: dict[str, System] = {"whyso": whyso_recall}
    if options.semantic:
        systems["whyso[semantic]"] = partial(whyso_semantic, options.semantic)
    systems["FTS5"] = fts5
    if options.memsearch:
        systems["memsearch"] = partial(memsearch, options.memsearch, options.memsearch_model)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        own_folders = ("HOME", "USERPROFILE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")
        with mock.patch.dict(os.environ, dict.fromkeys(own_folders, str(scratch / "home"))):
            decisions = list(decision_suites(options.data, scratch))
            suites = [*decisions, *locomo_suites(options.data, scratch)]
            columns = {name: measures(answered(system, suites)) for name, system in systems.items()}
            columns["whyso"] |= own_measures(decisions)
            if (options.data / "annotations").is_dir():
                cued = annotated(options.data, scratch / "annotated")
                own = measures(answered(whyso_recall, cued)) | own_measures(cued)
                columns = {"whyso": columns.pop("whyso"), "with annotations": own, **columns}
    print(json.dumps(columns) if options.json else table(columns))
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
