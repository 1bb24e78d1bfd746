"""Draft daily entries from this project's transcripts. Running it again adds only what is new.

Drafts are unreviewed and stay out of git. Follow up with `whyso accept` or `whyso dismiss`.

examples:
  whyso backfill --since 14d --dry-run
  whyso backfill
"""

from whyso.interfaces.cli import display, shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.backfill.drafting import backfill
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("--since", default="", metavar="WHEN", help="a date, or an age such as 14d")
    parser.add_argument("--dry-run", action="store_true", help="show the drafts, and write nothing")


def run(workspace: Workspace, options: Options) -> Reply:
    drafts = backfill(workspace, **options)
    count = f"{len(drafts)} draft{'s' * (len(drafts) != 1)}"
    closing = (
        f"{count} would be written."
        if options["dry_run"]
        else f"{count} written. Review with `whyso accept ID` or `whyso dismiss ID`."
    )
    return shared.entries_reply(
        drafts,
        lambda: f"{display.cards(drafts)}\n\n{closing}",
        "No new conclusions in this project's transcripts.",
    )
