"""Show one entry in full, with its chain and the results that followed.

examples:
  whyso show 3fv8w1tc
  whyso show Q7 --json
"""

from whyso.base.messages import tr
from whyso.formats.escaping import decode
from whyso.interfaces.cli import display
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.lookup.browse import Shown, show
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="an id, or a label such as Q7")


def run(workspace: Workspace, options: Options) -> Reply:
    shown = show(workspace, **options)
    return Reply(shown.to_json(), lambda: display.framed(_text(shown)))


def _text(shown: Shown) -> str:
    parts = [display.card(shown.entry), decode(shown.entry.text)]
    if len(shown.chain) > 1:
        heading = tr("Chain, oldest first ({id} is in force):", id=shown.in_force.id)
        parts.append(f"{heading}\n{display.table(shown.chain)}")
    return "\n\n".join(parts)
