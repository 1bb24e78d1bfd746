"""Verify the records, for CI and pre-commit. Errors exit 1; warnings do not.

In a git hook it judges what is staged.

examples:
  whyso check
  whyso check --base origin/main --format github
"""

import json
import os
from collections import Counter
from collections.abc import Sequence

from whyso.base.errors import UsageError
from whyso.base.messages import tr, tr_count
from whyso.interfaces.command import Options, Parser, Reply
from whyso.interfaces.console import styled
from whyso.operations.check.problem import Problem
from whyso.operations.check.rules import check
from whyso.operations.workspace import Workspace

_WARNINGS_SHOWN = 10  # of each rule; JSON has them all


def arguments(parser: Parser) -> None:
    parser.add_argument("--base", metavar="REF", help="the branch or commit to compare with")
    parser.add_argument("--staged", action="store_true", help="judge what is staged, not the work tree")
    parser.add_argument("--format", choices=("text", "json", "github"), default="text", help="default text")


def run(workspace: Workspace, options: Options) -> Reply:
    if options["base"] is not None and not options["base"].strip():
        raise UsageError("--base is empty, as from a variable that is not set. Name a branch or a commit.")
    # Git names the index for the hooks that it runs before a commit.
    staged = options["staged"] or bool(os.environ.get("GIT_INDEX_FILE") and workspace.layout.git_dir)
    problems = check(workspace, options["base"] or "", staged=staged)
    data = {"problems": [each._asdict() for each in problems]}
    report = _report(problems, as_annotations=options["format"] == "github")
    text = json.dumps(data, ensure_ascii=False) if options["format"] == "json" else report
    return Reply(data, text, 1 if any(each.severity == "error" for each in problems) else 0)


def _report(problems: Sequence[Problem], *, as_annotations: bool) -> str:
    lines = []
    warnings = Counter[str]()
    for problem in problems:
        if problem.severity == "warning":
            warnings[problem.rule] += 1
        if problem.severity == "error" or warnings[problem.rule] <= _WARNINGS_SHOWN:
            lines.append(_annotation(problem) if as_annotations else _line(problem))
    lines += [
        tr("{count} more {rule} warnings; --json lists them.", count=count - _WARNINGS_SHOWN, rule=rule)
        for rule, count in warnings.items()
        if count > _WARNINGS_SHOWN
    ]
    summary = tr(
        "{errors}, {warnings}.",
        errors=tr_count("{count} error", "{count} errors", len(problems) - warnings.total()),
        warnings=tr_count("{count} warning", "{count} warnings", warnings.total()),
    )
    return "\n".join([*lines, summary if problems else tr("No problems.")])


def _line(problem: Problem) -> str:
    level = styled(tr("error"), "red") if problem.severity == "error" else styled(tr("warning"), "yellow")
    return f"{problem.path}:{problem.line}: {level}: {problem.message} [{problem.rule}]"


def _annotation(problem: Problem) -> str:
    def escaped(text: str) -> str:
        return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")

    path = escaped(problem.path).replace(":", "%3A").replace(",", "%2C")
    place = f"file={path},line={problem.line},title=whyso {problem.rule}"
    return f"::{problem.severity} {place}::{escaped(problem.message)}"
