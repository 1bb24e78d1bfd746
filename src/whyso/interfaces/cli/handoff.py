"""Print, as Markdown for a reply or a pull request, what waits for a person, what was decided, and the
decisions in force on the changed files.

With no --base it covers a feature branch. On the default branch it covers what is not yet pushed or
committed, and failing that the last 24 hours. With --since it is a digest of a period.

examples:
  whyso handoff
  whyso handoff --base origin/main
  whyso handoff --since 7d
"""

from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.handoff import handoff
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("--base", default="", metavar="REF", help="the branch or commit to compare with")
    parser.add_argument("--since", default="", metavar="WHEN", help="a date, or an age such as 7d")
    parser.add_argument("--link-base", default="", metavar="URL", help="start each link with this address")


def run(workspace: Workspace, options: Options) -> Reply:
    result = handoff(workspace, **options)
    return Reply(result.to_json(), result.markdown)
