"""Plug whyso into this project's agent hosts and into git.

It adds the journal, the daily log's rules, skills, hooks, the MCP server, a short note for agents
and a merge driver, all inside the project. Your own settings stay, and a second run changes nothing.

examples:
  whyso init
  whyso init --host claude-code --host codex --team
  whyso init --remove
"""

from textwrap import indent

from whyso.hosts import MODULES
from whyso.interfaces.command import Options, Parser, Reply
from whyso.interfaces.console import styled
from whyso.operations.setup.init import Setup, init
from whyso.operations.workspace import Workspace

_STYLES = {"created": "green", "updated": "yellow", "removed": "red"}


def arguments(parser: Parser) -> None:
    parser.repeated("--host", "hosts", f"{', '.join(MODULES)}; default: those in use", "HOST")
    parser.add_argument(
        "--team", action="store_true", help="stage entries on branches, and add a GitHub workflow"
    )
    parser.add_argument(
        "--remove", action="store_true", help="undo what is named, or everything; the records stay"
    )


def run(workspace: Workspace, options: Options) -> Reply:
    setup = init(workspace, **options)
    paragraphs = [_changes(setup, options["remove"])]
    if setup.approvals:
        lines = (f"  {styled(host, 'bold')}: {steps}" for host, steps in setup.approvals.items())
        paragraphs.append("\n".join(["What each host will ask for:", *lines]))
    paragraphs += [_with_diff(note.message, note.diff) for note in setup.notes]
    if setup.changes and not options["remove"]:
        paragraphs.append("`whyso doctor` tests the set-up. Commit these files to share it.")
    return Reply(setup.to_json(), "\n\n".join(paragraphs))


def _changes(setup: Setup, is_removal: bool) -> str:
    hosts = f" for {', '.join(setup.hosts)}" if setup.hosts else ""
    if not setup.changes:
        return "Nothing to remove." if is_removal else f"Nothing changed: whyso is already set up{hosts}."
    width = max(len(change.path) for change in setup.changes)
    lines = [f"Removed the set-up{hosts}. The records stay." if is_removal else f"Set up whyso{hosts}."]
    shown = {""}
    for path, action, what, diff in setup.changes:
        line = f"  {styled(action, _STYLES[action])}  {path:<{width}}  {styled(what, 'dim')}"
        lines.append(line if diff in shown else _with_diff(line, diff))
        shown.add(diff)
    return "\n".join(lines)


def _with_diff(line: str, diff: str) -> str:
    return f"{line}\n{indent(diff, '      ')}".rstrip("\n")
