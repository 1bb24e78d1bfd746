"""Replace a decision with another. The old entry stays, as superseded.

example:
  whyso revise 3fv8w1tc --chosen 1h --why "Five minutes overloaded the database"
"""

from whyso.base.messages import tr
from whyso.interfaces.cli import shared
from whyso.interfaces.command import Options, Reply
from whyso.operations.journal.rulings import revise
from whyso.operations.workspace import Workspace

arguments = shared.ruling_flags


def run(workspace: Workspace, options: Options) -> Reply:
    return shared.written_reply([revise(workspace, **options, relayed=shared.is_relayed())], tr("Revised"))
