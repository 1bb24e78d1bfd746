"""Show the secrets in the journal, daily logs, drafts and sessions, and replace each with a marker.

On a terminal it asks first. Long-term memory and transcripts are never touched.

examples:
  whyso redact --dry-run
  whyso redact
"""

import sys

from whyso.base.messages import tr
from whyso.interfaces import console
from whyso.interfaces.cli import shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.redact import redact
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="show the secrets' places and change nothing")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask, even on a terminal")


def run(workspace: Workspace, options: Options) -> Reply:
    asks = sys.stdout.isatty() and not (shared.is_relayed() or options["yes"] or options["dry_run"])
    result = redact(workspace, dry_run=asks or options["dry_run"])
    shown = [f"{leak.path}:{leak.line}: {leak.kind}: {leak.context}" for leak in result.leaks]
    if asks and result.leaks:
        print(*shown, tr("Replace these? [y/N] "), sep="\n", end="", file=sys.stderr, flush=True)
        shown, asks = [], sys.stdin.readline().strip().lower() in ("y", "yes")
    if asks:
        result = redact(workspace)
    for failure in result.failures:
        console.warn(failure)
    if result.is_done:
        shown.append(tr("Replaced {count} with markers, and purged the index.", count=len(result.leaks)))
    elif result.leaks:
        shown.append(tr("Nothing was changed; `whyso redact` replaces them."))
    data = result.to_json()
    if result.leaks:
        data["advice"] = tr(
            "Rotate each secret now: git history, other clones and transcripts may still have it."
        )
        shown.append(data["advice"])
    nothing = (
        tr("No secret found in the files that could be read.") if result.failures else tr("No secret found.")
    )
    return Reply(data, "\n".join(shown) or nothing, 1 if result.failures else 0)
