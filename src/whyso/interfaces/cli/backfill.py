"""Draft daily entries from this project's transcripts. Running it again adds only what is new.

Drafts are unreviewed and stay out of git. Follow up with `whyso accept` or `whyso dismiss`.

examples:
  whyso backfill --since 14d --dry-run
  whyso backfill
"""

from whyso.base.messages import tr, tr_count
from whyso.interfaces.cli import display, shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.backfill.drafting import backfill
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("--since", default="", metavar="WHEN", help="a date, or an age such as 14d")
    parser.add_argument("--dry-run", action="store_true", help="show the drafts, and write nothing")


def run(workspace: Workspace, options: Options) -> Reply:
    drafts = backfill(workspace, **options)
    if options["dry_run"]:
        closing = tr_count("{count} draft would be written.", "{count} drafts would be written.", len(drafts))
    else:
        closing = tr_count("{count} draft written.", "{count} drafts written.", len(drafts))
        closing += " " + tr("Review with `whyso accept ID` or `whyso dismiss ID`.")
    when_empty = tr("No new conclusions in this project's transcripts.")
    return shared.entries_reply(drafts, lambda: f"{display.cards(drafts)}\n\n{closing}", when_empty)
