"""Browse entries, newest first.

examples:
  whyso list --state assumed --since 14d
  whyso list --layer adr -n 0 --json
"""

from whyso.base.messages import tr
from whyso.interfaces.cli import display, shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.lookup.browse import list_entries
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    shared.filter_flags(parser, 20)
    parser.add_argument("--pinned", action="store_true", help="only the key decisions")


def run(workspace: Workspace, options: Options) -> Reply:
    entries = list_entries(workspace, **options)
    when_empty = tr("No entries found. `whyso record --help` shows how to add one.")
    if options["pinned"]:
        when_empty = tr("No pinned decision found. `whyso annotate ID --pin` pins one.")
    return shared.entries_reply(entries, lambda: display.framed(display.table(entries)), when_empty)
