"""Show the decisions in force behind a file or a line, and how each is linked to it.

For a line that has none, it shows the commit that wrote the line.

examples:
  whyso why src/cache.py
  whyso why src/cache.py:12 --json
"""

from whyso.base.messages import tr
from whyso.interfaces.cli import display
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.history.links import LINKED_BY
from whyso.operations.why import why
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("target", metavar="PATH[:LINE]", help="a file, with a line or a range such as 12-20")


def run(workspace: Workspace, options: Options) -> Reply:
    entries = why(workspace, **options)

    def text() -> str:
        if not entries:
            return tr("No decision is linked to it. `whyso recall` searches by words.")
        links = (display.wrapped(f"  {tr('Linked by')}: {e.fields[LINKED_BY]}", "    ") for e in entries)
        cards = (f"{display.card(entry)}\n{link}" for entry, link in zip(entries, links, strict=True))
        return display.framed("\n\n".join(cards))

    return Reply({"entries": [{**e.to_json(), "linked_by": e.fields[LINKED_BY]} for e in entries]}, text)
