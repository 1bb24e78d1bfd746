"""Withdraw a wrong entry. It stays in the file, and what it replaced is in force again.

An agent may retract only its own entry, and not once a person is asked about it or has ruled on it.

example:
  whyso retract 3fv8w1tc --why "Recorded in the wrong project"
"""

from whyso.base.messages import tr
from whyso.interfaces.cli import shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.journal.rulings import retract
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="the entry's id or label")
    parser.add_argument("--why", required=True, metavar="TEXT", help="what is wrong with it")
    parser.add_argument("--by", metavar="agent|human", help="who retracts it (default: human at a terminal)")


def run(workspace: Workspace, options: Options) -> Reply:
    relayed = shared.is_relayed()
    options["by"] = options["by"] or ("agent" if relayed else "human")
    return shared.written_reply([retract(workspace, **options, relayed=relayed)], tr("Retracted"))
