"""Fold staged entries into the journal and the daily logs, or mend records that git left in conflict.

examples:
  whyso merge
  git config merge.whyso.driver "whyso merge --driver %O %A %B %P"
"""

import os
from collections import Counter

from whyso.base.messages import tr, tr_count
from whyso.interfaces import console
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.merge.driver import drive
from whyso.operations.merge.fold import Report, merge
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument(
        "--driver",
        nargs=4,
        metavar=("BASE", "OURS", "THEIRS", "PATH"),
        help="act as git's merge driver, leaving the result in OURS",
    )


def run(workspace: Workspace, options: Options) -> Reply:
    if options["driver"]:
        base, ours, theirs = (os.path.join(workspace.folder, name) for name in options["driver"][:3])
        path = options["driver"][3]
        if not (is_clean := drive(workspace.root, base, ours, theirs, path)):
            console.warn(
                tr("Both sides edited the same text in {path}. Choose at the conflict markers.", path=path)
            )
        return Reply({"clean": is_clean}, None, 0 if is_clean else 1)
    report = merge(workspace)
    return Reply(report.to_json(), _text(report), 1 if report.unmended else 0)


def _text(report: Report) -> str:
    lines = [tr("Mended {path} and marked it resolved.", path=path) for path in report.mended]
    lines += report.unmended
    for path, count in Counter(each.path for each in report.folded).items():
        lines.append(
            tr_count(
                "Folded {count} entry into {path}.", "Folded {count} entries into {path}.", count, path=path
            )
        )
    for each in report.folded:
        if each.label != each.old_label:
            lines.append(tr("{old} ({id}) is now {new}.", old=each.old_label, id=each.id, new=each.label))
    if report.waiting:
        lines.append(tr("Entries under .whyso/staged/ are folded by `whyso merge` on the default branch."))
    return "\n".join(lines) or tr("No new entry is staged, and no record is in conflict.")
