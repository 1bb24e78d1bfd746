"""Search every layer, and show the decision in force. Ask as you would ask a colleague.

examples:
  whyso recall "why did we drop Redis last March?"
  whyso recall "之前缓存是怎么定的？"
  whyso recall src/lib/i18n.ts --layer journal --since 30d
"""

from whyso.base.messages import tr
from whyso.interfaces.cli import display, shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.lookup.recall import recall
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("query", nargs="+", metavar="QUERY", help="a question, some words or a path")
    shared.filter_flags(parser, 5)
    parser.add_argument("--all", action="store_true", help="list superseded entries on their own")
    parser.add_argument("--raw", action="store_true", help="look for the exact words in transcripts")


def run(workspace: Workspace, options: Options) -> Reply:
    hits = recall(workspace, " ".join(options.pop("query")), **options)
    when_empty = tr("Nothing found. Try other words, or browse with `whyso list`.")
    return shared.entries_reply(hits, lambda: display.hits(hits), when_empty)
