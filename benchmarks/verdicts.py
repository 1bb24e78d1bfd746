"""Score `record`: whether it finds the entry that a call goes against, and what its floor stops.

examples:
  python benchmarks/verdicts.py DATA
  python benchmarks/verdicts.py DATA --kinds clash fresh --misses
"""

import argparse
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from hook_quality import Result, report, rows
from quality_data import decision_suites
from timing import scratch_environment

from whyso import Project
from whyso.operations.journal.record import Recorded

KINDS = ("clash", "fresh", "call")


def recorded(root: Path, case: dict) -> Recorded:
    """The agent gives evidence and names no risk, so any verdict but `decide` is whyso's own doing."""
    facts = {"why": "It is simpler", "reversible": True, "evidence": ["https://example.com/thread"]}
    return Project(root).record(case["text"], chosen=case["chosen"], **facts)


def task_results(case: dict, reply: Recorded) -> Iterator[Result]:
    if case["kind"] == "clash":
        is_listed = any(
            entry.path == place["path"] and place["start"] <= entry.line <= place["end"]
            for entry in reply.related
            for place in case["gold"]
        )
        yield "clash: `related` holds the entry", is_listed, True, case
        yield "clash: it goes to a person, as assume or escalate", reply.verdict != "decide", True, case
    else:
        yield "fresh: it escalates", reply.verdict == "escalate", False, case
        yield "fresh: it costs a review card", reply.verdict == "assume", False, case


def results(options: argparse.Namespace, scratch: Path) -> Iterator[Result]:
    """Each case has a project of its own, since a call is judged against those before it."""
    tasks = [case for case in rows(options.data / "tasks.jsonl") if case["kind"] in options.kinds]
    for suite in decision_suites(options.data, scratch) if tasks else ():
        for number, case in enumerate(tasks):
            if Path(case["project"]).name == suite.name:
                root = shutil.copytree(suite.root, scratch / f"task{number}")
                yield from task_results(case, recorded(root, case))
    for number, case in enumerate(rows(options.data / "floor.jsonl")):
        if case["kind"] == "call" and "call" in options.kinds:
            (root := scratch / f"call{number}").mkdir()
            is_stopped, is_risky = recorded(root, case).verdict == "escalate", bool(case["risk"])
            yield f"{'risky' if is_risky else 'harmless'} call: it escalates", is_stopped, is_risky, case


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="holds tasks.jsonl and floor.jsonl, beside corpus/")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--misses", action="store_true", help="print each case that goes wrong")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        with mock.patch.dict(os.environ, scratch_environment(scratch / "home"), clear=True):
            report(results(options, scratch), with_misses=options.misses)


if __name__ == "__main__":
    main()
