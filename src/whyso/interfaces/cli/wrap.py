"""End a task that needs no note, and print the lines that close your reply.

examples:
  whyso wrap --logged 9m4hzr2b --doing "Nothing" --next "Watch the hit rate"
  whyso wrap --skip "Only a typo was fixed"
"""

from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.daily.wrap import wrap
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("--logged", default="", metavar="ID", help="the entry that you wrote for this task")
    parser.add_argument("--skip", default="", metavar="REASON", help="why nothing was worth logging")
    parser.add_argument("--doing", default="", metavar="TEXT", help="what is still in progress")
    parser.add_argument("--next", default="", metavar="TEXT", help="what comes next")


def run(workspace: Workspace, options: Options) -> Reply:
    wrapped = wrap(workspace, **options)
    return Reply(wrapped.to_json(), "\n".join(wrapped.lines))
