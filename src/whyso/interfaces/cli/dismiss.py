"""Set drafts aside. Their text stays, and `backfill` does not draft them again.

example:
  whyso dismiss 9m4hzr2b 3fv8w1tc
"""

from whyso.base.messages import tr
from whyso.interfaces.cli import shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.daily.drafts import dismiss
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="drafts, as `whyso list --state draft` shows")


def run(workspace: Workspace, options: Options) -> Reply:
    return shared.written_reply(dismiss(workspace, *options["ids"]), tr("Dismissed"))
