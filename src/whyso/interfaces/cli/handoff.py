"""Print, as Markdown for a reply or a pull request, the escalations and assumptions that were added.

With no --base it covers a feature branch. On the default branch it covers what is not yet pushed or
committed, and failing that the last 24 hours.

examples:
  whyso handoff
  whyso handoff --base origin/main
"""

from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.handoff import handoff
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("--base", default="", metavar="REF", help="the branch or commit to compare with")


def run(workspace: Workspace, options: Options) -> Reply:
    result = handoff(workspace, **options)
    return Reply(result.to_json(), result.markdown)
