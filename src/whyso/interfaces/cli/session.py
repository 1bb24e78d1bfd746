"""Keep a summary from which any agent can resume the session. Nothing is overwritten.

examples:
  id=$(whyso session start --agent codex --intent dev --summary "Add CSV export")
  whyso session round "$id" --user "Add an export" --did "Wrote the module" --file src/export.py:new
  whyso session save "$id" --decision "Times carry their zone" --followup "Export in chunks"
  whyso session close "$id"
"""

from whyso.base.messages import tr
from whyso.formats.session.summary_table import INTENTS
from whyso.interfaces.command import Options, Parser, Reply
from whyso.operations.sessions import update
from whyso.operations.workspace import Workspace

_INTENT_HELP = f"{', '.join(INTENTS)}; join several with +"


def arguments(parser: Parser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, prog=parser.prog)
    start = actions.add_parser("start", help="open a session and print its id")
    start.add_argument("--agent", required=True, metavar="NAME", help="such as claude-code or codex")
    start.add_argument("--intent", required=True, help=_INTENT_HELP)
    round = actions.add_parser("round", help="add one exchange with the user")
    round.add_argument("--user", required=True, metavar="TEXT", help="what the user asked")
    round.add_argument("--did", required=True, metavar="TEXT", help="what the agent did")
    save = actions.add_parser("save", help="add decisions, follow-ups and more; ends a hard pause")
    save.add_argument("--intent", default="", help=_INTENT_HELP)
    save.repeated("--decision", "decisions", "a decision with its reason, or a journal entry's id")
    save.repeated("--followup", "followups", "something left to do")
    save.repeated("--report", "reports", "a report's path or URL", "PATH")
    save.repeated("--task", "tasks", "one of the session's tasks")
    save.repeated("--done", "done", "a finished task or follow-up, by label (T2, 1) or text", "ITEM")
    save.repeated("--routing", "routing", "a field of the routing reference", "KEY=VALUE")
    close = actions.add_parser("close", help="mark the session as finished")
    for action in (round, save, close):
        action.add_argument("id", metavar="ID", help="the session's id, or `current` for the hooks' own")
    for action in (round, save):
        action.repeated("--file", "files", "a changed file; add :new or :deleted to say how", "PATH")
    for action in (start, save, close):
        action.add_argument("--summary", default="", metavar="TEXT", help="the goal and the work so far")


def run(workspace: Workspace, options: Options) -> Reply:
    action = options.pop("action")
    if action == "start":
        saved = update.start_or_join(workspace, **options)
        text = saved.id
    elif action == "round":
        saved = update.add_round(workspace, **options)
        text = tr("Round {round} added to {id}", round=saved.guard.round, id=saved.id)
        text = f"{text}\n{saved.guard.advice}".strip()
    elif action == "save":
        saved = update.save(workspace, **options)
        text = tr("Saved {id} at {path}:{line}", id=saved.id, path=saved.path, line=saved.line)
    else:
        saved = update.close(workspace, **options)
        text = tr("Closed {id}", id=saved.id)
    return Reply(saved.to_json(), text)
