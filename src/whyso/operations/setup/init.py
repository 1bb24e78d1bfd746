"""`init`: plug whyso into a project's agent hosts and into git, or take it out again.

Everything is written inside the project, and nothing before every file has been read and understood.
"""

import glob
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from whyso.base import layout
from whyso.base.errors import RefusedError, UsageError
from whyso.formats import daily, journal
from whyso.hosts import MODULES, every
from whyso.hosts.common.host import AGENTS_FILE, SHARED_SKILLS, Host
from whyso.operations.hooks.background_index import warm_up
from whyso.operations.setup import executable, merge_driver, wiring
from whyso.operations.setup import team as team_mode
from whyso.operations.setup.plan import Change, Note, Plan
from whyso.operations.setup.text_edits import Piece, difference
from whyso.operations.workspace import Workspace


class Setup(NamedTuple):
    hosts: list[str]
    changes: list[Change]
    approvals: dict[str, str]  # by host, for those whose files changed
    notes: list[Note]

    def to_json(self) -> dict[str, Any]:
        changes, notes = [each._asdict() for each in self.changes], [each._asdict() for each in self.notes]
        return {**self._asdict(), "changes": changes, "notes": notes}


def init(
    workspace: Workspace, hosts: Sequence[str] = (), *, team: bool = False, remove: bool = False
) -> Setup:
    """Set up the named hosts, or those in use. `remove` undoes what is named, or all, bar the records."""
    named = _named(workspace.root, [hosts] if isinstance(hosts, str) else hosts)
    if workspace.root == os.path.realpath(os.path.expanduser("~")):
        raise RefusedError(
            "This is your home folder, where the hosts keep their settings for every project. "
            "Run `whyso init` in a project; `git init` or an empty .whyso folder marks its root."
        )
    return _remove(workspace, named, team) if remove else _add(workspace, named, team)


def _named(root: str, names: Sequence[str]) -> list[Host]:
    wanted = {part.strip().lower() for name in names for part in name.split(",")}
    if unknown := wanted - MODULES.keys():
        raise UsageError(
            "There is no host {name!r}. The hosts are {names}.",
            name=min(unknown)[:40],
            names=", ".join(MODULES),
        )
    hosts = [host for host in every() if host.name in wanted]
    for host in hosts:
        if host.wiring.own_file and not _lives_in(host, root):
            message = "{host} loads plugins only from its own folder. Run `whyso init` where {file} is."
            raise RefusedError(message, host=host.wiring.title, file=host.wiring.own_file)
    return hosts


def _add(workspace: Workspace, named: list[Host], team: bool) -> Setup:
    branch = team_mode.default_branch(workspace) if team else ""
    root, in_git = workspace.root, bool(workspace.layout.git_dir)
    plan = Plan(root)
    hosts = named or _in_use(plan)
    _add_records(plan)
    approvals = _add_hosts(plan, hosts)
    if in_git:
        merge_driver.ATTRIBUTES.add(plan)
    for piece in team_mode.pieces(plan, branch) if team else ():
        piece.add(plan)
    plan.carry_out()
    changes = plan.changes() + (merge_driver.register(root) if in_git else [])
    for advice in team_mode.advice(plan, branch) if team else ():
        plan.note(advice)
    if hosts and any(problem := executable.reach_problem()):
        plan.note(" ".join(problem))
    warm_up(workspace)  # no hook waits for a first index
    return Setup([host.name for host in hosts], changes, approvals, plan.notes)


def _in_use(plan: Plan) -> list[Host]:
    """Once a project has its hosts, a teammate's own are only offered."""
    root = plan.root
    found = [host for host in every() if plan.first(*host.wiring.signs) or host.wiring.is_installed()]
    hosts = [
        host for host in every() if wiring.is_set_up(host.wiring, root) or _lives_in(host, root)
    ] or found
    for host in found:
        if host not in hosts:
            plan.note(f"{host.name} is not set up here. `whyso init --host {host.name}` adds it.")
    if not hosts:
        plan.note(f"Found no agent host. For hooks and MCP, name yours with --host: {', '.join(MODULES)}.")
    return hosts


def _lives_in(host: Host, root: str) -> bool:
    return os.path.isfile(os.path.join(root, host.wiring.own_file))


def _add_records(plan: Plan) -> None:
    if not os.path.lexists(os.path.join(plan.root, layout.journal_name(plan.root))):
        plan.write(layout.JOURNAL, journal.HEADER + "\n", "empty journal")
    if not plan.exists(layout.DAILY_RULES_PAGE):
        plan.write(layout.DAILY_RULES_PAGE, daily.RULES_PAGE, "rules of the daily log")
    elif diff := difference(plan.read(layout.DAILY_RULES_PAGE), daily.RULES_PAGE):
        plan.note(
            f"Kept {layout.DAILY_RULES_PAGE}, whose rules differ from this version's. "
            "To take the new ones, delete it and run `whyso init` again.",
            diff,
        )


def _add_hosts(plan: Plan, hosts: list[Host]) -> dict[str, str]:
    approvals = {}
    before = Plan(plan.root)
    for host in hosts:
        for piece in wiring.pieces(host.wiring, plan):
            piece.add(plan)
        changed = {change.path for change in plan.changes()}
        if any(piece.path in changed for piece in wiring.connections(host.wiring, plan)):
            approvals[host.name] = host.wiring.approvals
    for piece in () if hosts else [*wiring.skills(SHARED_SKILLS), wiring.note(AGENTS_FILE)]:
        piece.add(plan)
    for host in every():
        if host in hosts or wiring.is_set_up(host.wiring, plan.root):
            old, new = host.wiring.instructions(before), host.wiring.instructions(plan)
            if old != new and before.exists(old):
                plan.note(f"{host.wiring.title} now reads {new} in place of {old}. Move what it needs there.")
    return approvals


def _remove(workspace: Workspace, named: list[Host], team: bool) -> Setup:
    root, is_all = workspace.root, not named and not team
    hosts = every() if is_all else named
    plan = Plan(root)
    present = [host for host in every() if wiring.is_set_up(host.wiring, root)]
    pieces = _host_pieces(plan, hosts, [host for host in present if host not in hosts])
    pieces += team_mode.pieces(plan) if team or is_all else []
    pieces += [merge_driver.ATTRIBUTES] if is_all else []
    for piece in pieces:
        if wiring.is_present(root, piece):
            piece.remove(plan)
    plan.carry_out()
    changes = plan.changes() + (merge_driver.unregister(root) if is_all and workspace.layout.git_dir else [])
    staging = os.path.join(root, layout.TEAM_STAGING)
    if (team or is_all) and glob.glob("*.md", root_dir=staging):
        plan.note(
            f"{layout.TEAM_STAGING} still holds entries. `whyso merge` on the default branch folds them."
        )
    return Setup([host.name for host in present if host in hosts], changes, {}, plan.notes)


def _host_pieces(plan: Plan, leaving: list[Host], staying: list[Host]) -> list[Piece]:
    """What the leaving hosts have, less the skills and notes that the others read too."""
    if not leaving:
        return []
    pieces = []
    for host in leaving:
        pieces += [*reversed(wiring.connections(host.wiring, plan)), *wiring.skills(host.wiring.skills)]
    pieces += [wiring.note(path) for host in every() for path in host.wiring.instruction_files]

    needed = {plan.real(piece.path) for host in staying for piece in wiring.pieces(host.wiring, plan)}
    return [piece for piece in pieces if plan.real(piece.path) not in needed]
