"""Add the result that a decision had, so that a retrospective can set it beside the reason.

example:
  whyso outcome 3fv8w1tc "Database load fell by half; nobody noticed stale figures"
"""

from whyso.base.messages import tr
from whyso.interfaces.cli import shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.journal.rulings import outcome
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="the decision's id or label")
    parser.add_argument("text", metavar="TEXT", help="what was seen")


def run(workspace: Workspace, options: Options) -> Reply:
    return shared.written_reply([outcome(workspace, **options)], tr("Outcome added"))
