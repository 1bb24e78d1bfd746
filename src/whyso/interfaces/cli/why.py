"""Show the decisions in force behind a file or a line, and how each is linked to it.

examples:
  whyso why src/cache.py
  whyso why src/cache.py:12 --json
"""

from whyso.interfaces.cli import display
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.history.why import LINKED_BY, why
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("target", metavar="PATH[:LINE]", help="a file, with a line or a range such as 12-20")


def run(workspace: Workspace, options: Options) -> Reply:
    entries = why(workspace, **options)

    def text() -> str:
        if not entries:
            return "No decision is linked to it. `whyso recall` searches by words."
        links = (display.wrapped(f"  {LINKED_BY}: {entry.fields[LINKED_BY]}", "    ") for entry in entries)
        cards = (f"{display.card(entry)}\n{link}" for entry, link in zip(entries, links, strict=True))
        return display.framed("\n\n".join(cards))

    return Reply({"entries": [{**e.to_json(), "linked_by": e.fields[LINKED_BY]} for e in entries]}, text)
