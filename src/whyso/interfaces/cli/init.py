"""Plug whyso into this project's agent hosts and into git.

It adds the journal, the daily log's rules, skills, hooks, the MCP server, a short note for agents
and a merge driver, all inside the project. Your own settings stay, and a second run changes nothing.

examples:
  whyso init
  whyso init --host claude-code --host codex --team
  whyso init --remove
"""

from textwrap import indent

from whyso.base.messages import tr, translatable
from whyso.hosts import MODULES
from whyso.interfaces.command import Options, Parser, Reply
from whyso.interfaces.console import styled
from whyso.operations.setup.init import Setup, init
from whyso.operations.setup.listing import read_lines
from whyso.operations.workspace import Workspace

_STYLES = {
    translatable("created"): "green",
    translatable("updated"): "yellow",
    translatable("removed"): "red",
}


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
    if setup.sources:
        paragraphs.append("\n  ".join([tr("Records found:"), *read_lines(setup.sources)]))
    if setup.approvals:
        lines = (f"  {styled(host, 'bold')}: {steps}" for host, steps in setup.approvals.items())
        paragraphs.append("\n".join([tr("What each host will ask for:"), *lines]))
    paragraphs += [_with_diff(note.message, note.diff) for note in setup.notes]
    if setup.changes and not options["remove"]:
        paragraphs.append(tr("`whyso doctor` tests the set-up. Commit these files to share it."))
    return Reply(setup.to_json(), "\n\n".join(paragraphs))


def _changes(setup: Setup, is_removal: bool) -> str:
    hosts = ", ".join(setup.hosts) or tr("any agent")
    if not setup.changes:
        unchanged = tr("Nothing changed: whyso is already set up for {hosts}.", hosts=hosts)
        return tr("Nothing to remove.") if is_removal else unchanged
    if not is_removal:
        lines = [tr("Set up whyso for {hosts}.", hosts=hosts)]
    elif setup.hosts:
        lines = [tr("Removed the set-up for {hosts}. The records stay.", hosts=hosts)]
    else:
        lines = [tr("Removed the set-up. The records stay.")]
    width = max(len(change.path) for change in setup.changes)
    shown = {""}
    for path, action, what, diff in setup.changes:
        line = f"  {styled(tr(action), _STYLES[action])}  {path:<{width}}  {styled(what, 'dim')}"
        lines.append(line if diff in shown else _with_diff(line, diff))
        shown.add(diff)
    return "\n".join(lines)


def _with_diff(line: str, diff: str) -> str:
    return f"{line}\n{indent(diff, '      ')}".rstrip("\n")
