"""Say what was being done, why, and what is next: unfinished sessions, conclusions and escalations.

examples:
  whyso resume
  whyso resume "codex/2026-03-14#02"
"""

from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.sessions.resume import resume
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("id", nargs="?", default="", metavar="ID", help="the session, if several are open")


def run(workspace: Workspace, options: Options) -> Reply:
    data = resume(workspace, **options).to_json()
    return Reply(data, data["text"])
