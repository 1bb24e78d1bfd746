"""Precision and recall of backfill's picker on model-labelled exchanges.

    python benchmarks/backfill.py [--errors]

An exchange with a `key` holds a real conclusion, and a draft that states it contains the key.
"""

import argparse
import json
from pathlib import Path

from whyso.operations.backfill.conclusions import pick


def score(path: Path, *, show_errors: bool) -> None:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    notes = [pick(case["user"], [case["agent"]]) for case in cases]
    drafts = [(case, note) for case, note in zip(cases, notes, strict=True) if note]
    real = sum(bool(case["key"]) for case in cases)
    right = [(case, note) for case, note in drafts if case["key"]]
    on_point = sum(case["key"] in note.conclusion for case, note in right)
    print(
        f"{path.stem}: {len(cases)} exchanges, {real} with a conclusion, {len(drafts)} drafts;"
        f" precision {len(right) / len(drafts):.2f}, recall {len(right) / real:.2f};"
        f" {on_point} drafts have the key in their conclusion ({on_point / len(drafts):.2f})"
    )
    for case, note in zip(cases, notes, strict=True) if show_errors else ():
        if bool(note) != bool(case["key"]) or (note and case["key"] not in note.conclusion):
            print(f"  {case['kind']}: {case['user'][:60]!r} -> {note and note.conclusion}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errors", action="store_true", help="list the wrong and the missed")
    options = parser.parse_args()
    for labelled in sorted(Path(__file__).with_name("backfill_sets").glob("*.jsonl")):
        score(labelled, show_errors=options.errors)
