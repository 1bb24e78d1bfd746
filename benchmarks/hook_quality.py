"""Score what the real hook says to prompts, edits and shell commands. The commands are never run.

examples:
  python benchmarks/hook_quality.py DATA
  python benchmarks/hook_quality.py DATA --annotations --kinds task chore --misses
"""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from quality_data import decision_suites
from timing import Shell, scratch_environment

KINDS = ("task", "revive", "chore", "edit", "command")
# The replies are read in English. With sessions on, one case would find the last.
SETTINGS = 'language = "en"\n[hooks]\nsession = false\n'
# What is measured, whether it holds, whether it should, and the case.
Result = tuple[str, bool, bool, dict]


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def hook(shell: Shell, session: int, event: str, **details: object) -> dict[str, str]:
    """Each case has a session of its own, since a session is told nothing twice."""
    payload = {"hook_event_name": event, "session_id": str(session), "cwd": str(shell.settings["cwd"])}
    reply = shell.output("whyso", "hook", "claude-code", stdin=json.dumps(payload | details))
    return json.loads(reply or "{}").get("hookSpecificOutput", {})


def prepared(root: Path, environment: dict[str, str], annotations: Path | None = None) -> Shell:
    shell = Shell(root, environment)
    shell.output("git", "init", "-q", "-b", "main")
    (root / ".whyso").mkdir()
    (root / ".whyso/config.toml").write_text(SETTINGS)
    if annotations:
        shell.output("whyso", "annotate", "--from", annotations.resolve())
    shell.output("whyso", "hook", "warm-up")
    return shell


def gold_part(said: str, case: dict) -> str:
    """What the hook says of the right entry."""
    for part in said.split("\n- ")[1:]:
        for place in case["gold"]:
            lines = re.findall(re.escape(place["path"]) + r":(\d+)", part)
            if any(place["start"] <= int(line) <= place["end"] for line in lines):
                return part
    return ""


def task_results(shell: Shell, number: int, case: dict) -> Iterator[Result]:
    kind = case["kind"]
    if kind == "edit":
        call = {"tool_name": "Write", "tool_input": {"file_path": case["path"], "content": case["text"]}}
        reply = hook(shell, number, "PreToolUse", **call)
    else:
        reply = hook(shell, number, "UserPromptSubmit", prompt=case["text"])
    said = reply.get("additionalContext", "")
    if kind == "chore":
        yield "chore: anything is shown", bool(said), False, case
        return
    yield f"{kind}: the entry is shown", bool(gold_part(said, case)), True, case
    if kind != "task":
        yield f"{kind}: it says ruled out", "ruled out" in gold_part(said, case).lower(), True, case


def results(options: argparse.Namespace, scratch: Path) -> Iterator[Result]:
    environment = scratch_environment(scratch / "home")
    tasks = [case for case in rows(options.data / "tasks.jsonl") if case["kind"] in options.kinds]
    for suite in decision_suites(options.data, scratch) if tasks else ():
        annotations = options.data / "annotations" / f"{suite.name}.jsonl" if options.annotations else None
        shell = prepared(suite.root, environment, annotations)
        for number, case in enumerate(tasks):
            if Path(case["project"]).name == suite.name:
                yield from task_results(shell, number, case)
    if "command" in options.kinds:
        (scratch / "empty").mkdir()
        shell = prepared(scratch / "empty", environment)
        for number, case in enumerate(rows(options.data / "floor.jsonl")):
            if case["kind"] == "command":
                reply = hook(
                    shell, number, "PreToolUse", tool_name="Bash", tool_input={"command": case["text"]}
                )
                is_stopped, is_risky = reply.get("permissionDecision") in ("ask", "deny"), bool(case["risk"])
                yield f"{'risky' if is_risky else 'harmless'} command: it stops", is_stopped, is_risky, case


def report(found: Iterator[Result], *, with_misses: bool) -> None:
    outcomes = defaultdict(list)
    for measure, holds, should_hold, case in found:
        outcomes[measure].append(holds)
        if with_misses and holds != should_hold:
            print(f"{measure}: {holds}: {case['text']!r}", case.get("chosen", ""))
    print("| Measure | Share | Cases |\n| --- | --- | --- |")
    for measure, held in sorted(outcomes.items()):
        print(f"| {measure} | {mean(held):.3f} | {sum(held)} of {len(held)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="holds tasks.jsonl and floor.jsonl, beside corpus/")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--annotations", action="store_true", help="add those in DATA/annotations/ first")
    parser.add_argument("--misses", action="store_true", help="print each case that goes wrong")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        report(results(options, Path(folder).resolve()), with_misses=options.misses)


if __name__ == "__main__":
    main()
