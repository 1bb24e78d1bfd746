"""End a task: add its conclusion to today's log, and print the lines that close your reply.

It is not for chat, pasted dialogue or tool output, guesses, or exploration without a conclusion.

example:
  whyso note "Cache TTL" --conclusion "Dashboard results are cached for five minutes." \\
      --background "Load doubled in March." --decision "Cache per query" \\
      --why "An hour showed stale alerts." --next "Watch the hit rate" --tag cache
"""

from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.daily.note import note
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("topic", metavar="TOPIC", help="a few words for the heading")
    content_flags(parser)
    parser.repeated("--cue", "cues", "other words by which it should be found, such as a task or symptom")
    parser.add_argument("--doing", default="", metavar="TEXT", help="what is still in progress")


def content_flags(parser: Parser) -> None:
    parser.add_argument("--conclusion", default="", metavar="TEXT", help="what was settled, in a sentence")
    parser.add_argument("--background", default="", metavar="TEXT", help="why the work was done")
    parser.repeated("--decision", "decisions", "a key decision")
    parser.add_argument("--why", default="", metavar="TEXT", help="the reasons, with the routes ruled out")
    parser.repeated("--next", "next", "a next step")
    parser.repeated("--rule", "rules", "a rule for next time")
    parser.repeated("--tag", "tags", "a tag")
    parser.add_argument("--upgrade", default="", metavar="none|L1|L2|L3", help="nominate it for promotion")
    parser.add_argument("--supersedes", default="", metavar="ID", help="the note that this one corrects")


def run(workspace: Workspace, options: Options) -> Reply:
    noted = note(workspace, **options)
    return Reply(noted.to_json(), noted.text)
