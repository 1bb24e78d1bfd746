"""Judge a call that the spec left open, and append it to the journal.

You state the facts; the verdict is decide, assume, escalate or skip. An escalation exits with
status 3, so that `whyso record ... && do-it` stops.

examples:
  whyso record "How long do we cache?" --option 5m --option 1h --chosen 5m \\
      --why "The page is read-only" --reversible
  whyso record "Delete readings from before 2019?" --chosen Delete --irreversible --risk data-loss
"""

from whyso.base.vocabulary import Verdict
from whyso.formats.journal import CATEGORIES
from whyso.interfaces.cli import shared
from whyso.interfaces.command import Options, Parser, Reply
from whyso.interfaces.console import styled
from whyso.operations.journal.floor import FLOOR_RISKS
from whyso.operations.journal.record import record
from whyso.operations.workspace import Workspace

_ESCALATED = 3
_STYLES = {Verdict.DECIDE: "green", Verdict.ASSUME: "yellow", Verdict.ESCALATE: "red", Verdict.SKIP: "dim"}


def arguments(parser: Parser) -> None:
    parser.add_argument("question", metavar="QUESTION", help="what the spec left open")
    parser.repeated("--option", "options", "an option that was considered")
    parser.add_argument("--chosen", default="", metavar="TEXT", help="the choice, or your proposal")
    parser.add_argument("--why", default="", metavar="TEXT", help="the reason")
    parser.repeated("--evidence", "evidence", "a link, issue, commit, file, section or earlier entry")
    undoing = parser.add_mutually_exclusive_group()
    undoing.add_argument("--reversible", action="store_true", default=None, help="it is cheap to undo")
    undoing.add_argument("--irreversible", dest="reversible", action="store_false", help="it is not")
    parser.add_argument(
        "--impact", default="small", metavar="small|large", help="large if someone would want to be asked"
    )
    parser.repeated("--risk", "risks", f"{', '.join(FLOOR_RISKS)}, one from the settings, or none", "RISK")
    parser.add_argument("--in-spec", action="store_true", help="the spec already settles it")
    parser.add_argument("--by", default="agent", metavar="agent|human", help="who made the call")
    parser.add_argument("--title", default="", metavar="TEXT", help="a shorter heading")
    parser.add_argument("--context", default="", metavar="TEXT", help="the task or area that it belongs to")
    parser.add_argument("--category", default="", metavar="NAME", help=", ".join(CATEGORIES))
    parser.repeated("--ref", "refs", "a file, commit or link that it touches")
    parser.repeated("--cue", "cues", "other words for it: a task or symptom, or the other language")
    parser.add_argument("--supersedes", default="", metavar="ID", help="the entry that it replaces")


def run(workspace: Workspace, options: Options) -> Reply:
    recorded = record(workspace, **options, relayed=shared.is_relayed())
    text = styled(recorded.verdict, _STYLES[recorded.verdict]) + "\n".join(recorded.lines()).removeprefix(
        recorded.verdict
    )
    return Reply(recorded.to_json(), text, _ESCALATED if recorded.verdict == Verdict.ESCALATE else 0)
