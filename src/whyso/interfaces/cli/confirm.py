"""Approve assumptions as they stand. Of two rival entries, confirm the one that holds.

example:
  whyso confirm 3fv8w1tc Q12
"""

from whyso.base.messages import tr
from whyso.interfaces.cli import shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.journal.rulings import confirm
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="ids or labels")
    parser.add_argument("--why", default="", metavar="TEXT", help="a remark to keep with the approval")


def run(workspace: Workspace, options: Options) -> Reply:
    entries = confirm(workspace, *options["ids"], why=options["why"], relayed=shared.is_relayed())
    return shared.written_reply(entries, tr("Confirmed"))
