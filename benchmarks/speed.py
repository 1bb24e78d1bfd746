"""Time every command through the CLI, the library, MCP, the hooks and the page, beside qmd."""

import argparse
import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import workload
from timing import PROGRAMS, McpServer, Sample, Shell, median, scratch_environment, timed

import whyso

Case = tuple[str, Callable[[], Sample]]
FIRST_INDEX_RUNS = 3


class Bench:
    """One project, and the cases to time in it. A case is one run, and may set itself up untimed."""

    def __init__(self, root: Path, environment: dict[str, str], prose: workload.Prose) -> None:
        self.root, self.environment, self.prose = root, environment, prose
        self.shell = Shell(root, environment)
        self.counter = itertools.count()

    def whyso(self, *arguments: object, stdin: str = "") -> Sample:
        return self.shell.run(PROGRAMS / "whyso", *arguments, stdin=stdin)

    def made(self, *arguments: object) -> str:
        return json.loads(self.shell.output(PROGRAMS / "whyso", *arguments, "--json"))["id"]

    def call(self) -> dict[str, object]:
        question, chosen, why = self.prose.parts(3, 600)
        return {
            "question": f"{question} (case{next(self.counter)})",
            "chosen": chosen,
            "why": why,
            "reversible": True,
            "risks": ["none"],
        }

    def record(self) -> list[object]:
        call = self.call()
        return [
            "record",
            call["question"],
            f"--chosen={call['chosen']}",
            f"--why={call['why']}",
            "--reversible",
        ]

    def assumed(self) -> str:
        return self.made(
            "record", f"Which case{next(self.counter)}?", "--chosen=A", "--why=B", "--reversible"
        )

    def note(self) -> list[object]:
        conclusion, why = self.prose.parts(2, 600)
        return ["note", f"case{next(self.counter)}", f"--conclusion={conclusion} Done.", f"--why={why}"]

    def first_index(self) -> Iterator[Case]:
        def build() -> Sample:
            shutil.rmtree(self.root / ".whyso", ignore_errors=True)
            return self.shell.weigh("whyso", "recall", self.prose.question())

        yield "first index", build

    def cli(self) -> Iterator[Case]:
        def after_record(with_record: bool) -> Sample:
            writing = self.whyso(*(arguments := self.record()))
            finding = self.whyso("recall", arguments[1].rpartition(" ")[2])
            return Sample(finding.milliseconds + writing.milliseconds * with_record)

        known = workload.identity(9)
        yield "recall", lambda: self.shell.weigh("whyso", "recall", self.prose.question(), "--json")
        yield "recall, Chinese", lambda: self.shell.weigh("whyso", "recall", self.prose.chinese_question())
        yield "recall, no match", lambda: self.whyso("recall", "zebra xylophone")
        yield "list", lambda: self.whyso("list")
        yield "show", lambda: self.whyso("show", known)
        yield "review", lambda: self.whyso("review")
        yield "promote (list)", lambda: self.whyso("promote")
        yield "record", lambda: self.shell.weigh("whyso", *self.record())
        yield "recall after record", lambda: after_record(False)
        yield "from writing to found", lambda: after_record(True)
        yield "confirm", lambda: self.whyso("confirm", self.assumed())
        yield "revise", lambda: self.whyso("revise", self.assumed(), "--chosen", "Another way")
        yield "retract", lambda: self.whyso("retract", self.assumed(), "--why", "Wrong")
        yield "annotate", lambda: self.whyso("annotate", known, "--cue", f"case{next(self.counter)}")
        yield "annotate (next batch)", lambda: self.whyso("annotate")
        yield "restore, none lost", lambda: self.whyso("restore")
        yield "outcome", lambda: self.whyso("outcome", known, f"Seen {next(self.counter)}")
        yield "note", lambda: self.whyso(*self.note())
        yield "wrap", lambda: self.whyso("wrap", "--logged", known)
        yield "promote", lambda: self.whyso("promote", self.made(*self.note()), "--to", "L3")
        yield "promote (list) after a note", lambda: self.made(*self.note()) and self.whyso("promote")
        yield "backfill", lambda: self.whyso("backfill")

    def sessions(self) -> Iterator[Case]:
        start = ("session", "start", "--agent", "codex", "--intent", "dev", "--summary", "Add a cache")
        session = self.made(*start)
        yield "session start", lambda: self.whyso(*start)
        yield (
            "session round",
            lambda: self.whyso("session", "round", session, "--user", "Go on", "--did", "Went on"),
        )
        yield "session save", lambda: self.whyso("session", "save", session, "--followup", next(self.counter))
        yield "session close", lambda: self.whyso("session", "close", self.made(*start))
        yield "resume", lambda: self.whyso("resume", session)

    def team(self) -> Iterator[Case]:
        def merge() -> Sample:
            entry = f"## 2026-01-01 — Staged\n\n**Question:** Case {next(self.counter)}?\n**Chosen:** Yes\n"
            (self.root / "DECISIONS.staged.md").write_text(entry)
            return self.whyso("merge")

        def cold_check() -> Sample:
            shutil.rmtree(self.root / ".whyso/cache")
            return self.whyso("check", "--base", "HEAD")

        yield "git blame, for comparison", lambda: self.shell.run("git", "blame", workload.SOURCE_FILE)
        yield "why", lambda: self.whyso("why", f"{workload.SOURCE_FILE}:1")
        yield "handoff", lambda: self.whyso("handoff", "--base", "HEAD")
        yield "check --base", lambda: self.whyso("check", "--base", "HEAD")
        yield "check --base, with a first index", cold_check
        yield "merge", merge
        yield "redact", lambda: self.whyso("redact")

    def hooks(self) -> Iterator[Case]:
        def send(event: str, **details: object) -> Sample:
            payload = {"hook_event_name": event, "session_id": "timed", "cwd": str(self.root), **details}
            payload["transcript_path"] = f"{self.environment['HOME']}/.claude/projects/timed/timed.jsonl"
            return self.whyso("hook", "claude-code", stdin=json.dumps(payload))

        def edit(event: str, path: str = "", old: str = "a", new: str = "b") -> Sample:
            given = {
                "file_path": path or f"src/part{next(self.counter)}.py",
                "old_string": old,
                "new_string": new,
            }
            return send(event, tool_name="Edit", tool_input=given)

        def turn(timed_step: int) -> Sample:
            steps = [send("UserPromptSubmit", prompt=self.prose.question())]
            steps += [edit("PreToolUse"), edit("PostToolUse"), send("Stop", last_assistant_message="Done")]
            return [*steps, send("SessionEnd")][timed_step]

        yield (
            "hook: an ordinary command",
            lambda: send("PreToolUse", tool_name="Bash", tool_input={"command": "npm test"}),
        )
        yield (
            "hook: a read",
            lambda: send(
                "PreToolUse", tool_name="Read", tool_input={"file_path": f"README{next(self.counter)}.md"}
            ),
        )
        yield (
            "hook: a risky command",
            lambda: send(
                "PreToolUse",
                tool_name="Bash",
                tool_input={"command": f"git push --force origin main{next(self.counter)}"},
            ),
        )
        yield "hook: start", lambda: send("SessionStart", source="startup")
        for step, name in enumerate(("prompt", "before an edit", "after an edit", "stop", "end")):
            yield f"hook: {name}", lambda step=step: turn(step)
        yield (
            "hook: denying a rewrite",
            lambda: edit("PreToolUse", "DECISIONS.md", "**Outcome:** assumed", "x"),
        )

    def library(self) -> Iterator[Case]:
        with mock.patch.dict(os.environ, self.environment, clear=True):
            project = whyso.Project(self.root)
            yield "library: recall", lambda: timed(partial(project.recall, self.prose.question()))
            yield "library: list", lambda: timed(project.list)
            yield "library: record", lambda: timed(partial(project.record, **self.call()))

    def mcp(self) -> Iterator[Case]:
        server = McpServer(self.shell, PROGRAMS / "whyso", "mcp")
        yield "MCP: recall", lambda: server.call("recall", query=self.prose.question())
        yield "MCP: record", lambda: server.call("record", **self.call())
        yield (
            "MCP: note",
            lambda: server.call("note", topic=f"case{next(self.counter)}", conclusion="It works"),
        )
        yield "MCP: save", lambda: server.call("save", followups=[str(next(self.counter))])
        yield "MCP: resume", lambda: server.call("resume")
        server.close()

    def page(self) -> Iterator[Case]:
        command = [PROGRAMS / "whyso", "serve", "--no-open", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **self.shell.settings) as server:
            site, token = re.search(r"(http://[^/]+)/\?token=(\S+)", server.stdout.readline()).groups()
            browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            browser.addheaders = [("X-Whyso-Token", token)]

            def get(path: str) -> Sample:
                return timed(lambda: browser.open(site + path).read())

            yield "page: inbox", lambda: get("/")
            yield "page: inbox after a note", lambda: self.made(*self.note()) and get("/")
            yield "page: search", lambda: get("/search?q=" + self.prose.question(3).replace(" ", "+"))
            yield "page: decision", lambda: get(f"/decisions/{workload.identity(9)}")
            yield "page: timeline", lambda: get("/timeline")
            server.terminate()


def qmd_cases(bench: Bench, program: str, scratch: Path) -> Iterator[Case]:
    own = {"INDEX_PATH": str(scratch / "qmd.sqlite"), "QMD_CONFIG_DIR": str(scratch / "qmd-config")}
    shell, notes = Shell(bench.root, bench.environment | own), bench.root / "memory/daily_logs"

    def first_index() -> Sample:
        shutil.rmtree(own["QMD_CONFIG_DIR"], ignore_errors=True)
        for path in scratch.glob("qmd.sqlite*"):
            path.unlink()
        return shell.weigh(program, "collection", "add", notes, "--name", "notes")

    def write_and_find() -> Sample:
        word = f"case{next(bench.counter)}"
        with (notes / "2026-01-01.md").open("a", encoding="utf-8") as file:
            file.write(f"\n## {word}\n\n{bench.prose.parts(1, 600)[0]}\n")
        return timed(
            lambda: (shell.run(program, "update"), shell.run(program, "search", word, "--json", "-n", 5))
        )

    yield "qmd: first index", first_index
    yield "qmd: search", lambda: shell.weigh(program, "search", bench.prose.question(), "--json", "-n", 5)
    yield "qmd: from writing to found", write_and_find
    server = McpServer(shell, program, "mcp")
    asking = {"rerank": False, "limit": 5}
    yield (
        "qmd: MCP search",
        lambda: server.call("query", searches=[{"type": "lex", "query": bench.prose.question()}], **asking),
    )
    server.close()


def measure(options: argparse.Namespace, entries: int, shape: str) -> Iterator[tuple[str, Sample, float]]:
    """Each case's median, with that of bare Python started in between its runs."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        environment = scratch_environment(scratch / "home")
        bench = Bench(scratch / "project", environment, workload.Prose(options.data / "corpus", options.seed))
        workload.build(bench.root, bench.prose, entries, shape, environment)
        groups = [qmd_cases(bench, options.qmd, scratch)] if options.qmd and shape == "day files" else []
        groups += [getattr(bench, group)() for group in options.groups]
        for case, run in itertools.chain(*groups):
            if re.search(options.only, case):
                is_slow = "first index" in case
                time.sleep(0.1)  # files that have only just changed are checked more closely
                runs = [
                    (run(), bench.shell.run(sys.executable, "-c", "pass").milliseconds)
                    for _ in range(FIRST_INDEX_RUNS if is_slow else 1 + options.runs)
                ][not is_slow :]
                yield (
                    case,
                    median([sample for sample, _ in runs]),
                    statistics.median(bare for _, bare in runs),
                )


def main(arguments: list[str]) -> None:
    groups = ["first_index", "cli", "library", "mcp", "page", "hooks", "sessions", "team"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with corpus/, whose Markdown files give the text")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--shapes", nargs="+", choices=workload.SHAPES, default=workload.SHAPES)
    parser.add_argument("--groups", nargs="*", choices=groups, default=groups)
    parser.add_argument("--only", default="", help="a regular expression for the cases to run")
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--qmd", help="the path of qmd, to time it on the same day files")
    options = parser.parse_args(arguments)
    table: dict[str, dict[str, str]] = {}
    columns = [(entries, shape) for entries in options.sizes for shape in options.shapes]
    for entries, shape in columns:
        for case, (milliseconds, megabytes), bare in measure(options, entries, shape):
            is_process = (
                not case.startswith(("library", "MCP", "page")) and "MCP" not in case and "first" not in case
            )
            notes = [f"{milliseconds / bare:.1f} ×"] * is_process + [f"{megabytes:.0f} MB"] * bool(megabytes)
            cell = f"{milliseconds:,.{int(milliseconds < 20)}f}" + f" ({', '.join(notes)})" * bool(notes)
            table.setdefault(case, {})[f"{entries}{shape}"] = cell
            print(f"{entries:,}, {shape}: {case}: {cell}; bare Python {bare:.1f}", file=sys.stderr)
    print(
        "| ms (× bare Python) | " + " | ".join(f"{entries:,}, {shape}" for entries, shape in columns) + " |"
    )
    print("|---" * (1 + len(columns)) + "|")
    for case, cells in table.items():
        print(
            f"| {case} | "
            + " | ".join(cells.get(f"{entries}{shape}", "") for entries, shape in columns)
            + " |"
        )


if __name__ == "__main__":
    main(sys.argv[1:])
