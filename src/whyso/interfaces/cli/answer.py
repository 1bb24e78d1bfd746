"""Rule on an escalation.

example:
  whyso answer Q4 --chosen "Move them to cold storage" --why "Auditors may ask for them"
"""

from whyso.base.messages import tr
from whyso.interfaces.cli import shared
from whyso.interfaces.command import Options, Reply
from whyso.operations.journal.rulings import answer
from whyso.operations.workspace import Workspace

arguments = shared.ruling_flags


def run(workspace: Workspace, options: Options) -> Reply:
    return shared.written_reply([answer(workspace, **options, relayed=shared.is_relayed())], tr("Answered"))
