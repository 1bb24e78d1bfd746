"""`init`: plug whyso into a project's agent hosts and into git, or take it out again.

Everything is written inside the project, and nothing before every file has been read and understood.
"""

import glob
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from whyso.base import layout, secrets, sparse
from whyso.base.errors import RefusedError, UsageError
from whyso.base.messages import tr, translatable
from whyso.formats import daily, journal
from whyso.hosts import MODULES, every
from whyso.hosts.common.host import AGENTS_FILE, SHARED_SKILLS, Host
from whyso.index.queries.annotations import count_without_cues
from whyso.operations.hooks.background_index import warm_up
from whyso.operations.setup import executable, listing, merge_driver, wiring
from whyso.operations.setup import team as team_mode
from whyso.operations.setup.plan import Change, Note, Plan
from whyso.operations.setup.text_edits import Piece, checksum, difference
from whyso.operations.sources import Source, survey
from whyso.operations.workspace import Workspace

_MANY_WITHOUT_CUES = 10
_RELEASED_RULES_PAGES = ("391813e3",)  # by checksum: these are whyso's to replace


class Setup(NamedTuple):
    hosts: list[str]
    changes: list[Change]
    approvals: dict[str, str]  # by host, for those whose files changed
    notes: list[Note]
    sources: Sequence[Source] = ()  # of the records that the project has

    def to_json(self) -> dict[str, Any]:
        lists: dict[str, Sequence[NamedTuple]] = {
            "changes": self.changes,
            "notes": self.notes,
            "sources": self.sources,
        }
        return self._asdict() | {name: [each._asdict() for each in items] for name, items in lists.items()}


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
            raise RefusedError(
                "{host} loads plugins only from its own folder. Run `whyso init` where {file} is.",
                host=host.wiring.title,
                file=host.wiring.own_file,
            )
    return hosts


def _add(workspace: Workspace, named: list[Host], team: bool) -> Setup:
    root, in_git = workspace.root, bool(workspace.layout.git_dir)
    plan = Plan(root)
    team_pieces = team_mode.wanted(workspace, plan, is_asked=team)
    hosts = named or _in_use(plan)
    _add_records(plan)
    wiring.PRETTIER_IGNORE.add(plan)
    approvals = _add_hosts(plan, hosts)
    for piece in [merge_driver.ATTRIBUTES, *team_pieces] if in_git else []:
        piece.add(plan)
    changes = plan.carry_out(lambda: merge_driver.register(root) if in_git else [])
    for advice in team_mode.advice(plan) if team else ():
        plan.note(advice)
    if any(ignored := wiring.ignored_by_git(workspace, [change.path for change in plan.changes()])):
        plan.note(" ".join(ignored))
    if hosts and any(problem := executable.reach_problem()):
        plan.note(" ".join(problem))
    warm_up(workspace)  # no hook waits for a first index
    sources = _survey(workspace, plan)
    return Setup([host.name for host in hosts], changes, approvals, plan.notes, sources)


def _survey(workspace: Workspace, plan: Plan) -> list[Source]:
    """What the project has recorded, with notes on what could be found better."""
    found = survey(workspace)
    if passed_over := listing.passed_over_lines(found.passed_over):
        plan.note("\n".join(passed_over))
    with workspace.index.open() as catalog:
        without_cues = count_without_cues(catalog)
    if without_cues >= _MANY_WITHOUT_CUES:
        plan.note(
            tr(
                "{count} entries have no cues, so a task in other words may miss them. "
                "Ask your agent to use the skill `annotate`.",
                count=without_cues,
            )
        )
    return [source._replace(path=secrets.safe_path(source.path)) for source in found.read]


def _in_use(plan: Plan) -> list[Host]:
    """Once a project has its hosts, a teammate's own are only offered."""
    found = [host for host in every() if plan.first(*host.wiring.signs) or host.wiring.is_installed()]
    present = wiring.set_up_hosts(plan.root)
    hosts = [host for host in every() if host in present or _lives_in(host, plan.root)] or found
    for host in found:
        if host not in hosts:
            plan.note(tr("{host} is not set up here. `whyso init --host {host}` adds it.", host=host.name))
    if not hosts:
        names = ", ".join(MODULES)
        plan.note(tr("Found no agent host. For hooks and MCP, name yours with --host: {names}.", names=names))
    return hosts


def _lives_in(host: Host, root: str) -> bool:
    return os.path.isfile(os.path.join(root, host.wiring.own_file))


def _add_records(plan: Plan) -> None:
    name = layout.journal_name(plan.root)
    if not (os.path.lexists(os.path.join(plan.root, name)) or sparse.withheld(plan.root, name)):
        plan.write(layout.JOURNAL, journal.HEADER + "\n", translatable("empty journal"))
    path = layout.DAILY_RULES_PAGE
    if not plan.exists(path) and sparse.withheld(plan.root, path):
        return
    present = plan.read(path)
    if checksum(present) == checksum(daily.RULES_PAGE):
        return
    diff = difference(present, daily.RULES_PAGE) if plan.exists(path) else ""
    if not plan.exists(path) or checksum(present) in _RELEASED_RULES_PAGES:
        text = daily.RULES_PAGE.replace("\n", plan.newline(path))
        plan.write(path, text, translatable("rules of the daily log"), diff)
    else:
        message = tr(
            "Kept {path}, whose rules differ from this version's. "
            "To take the new ones, delete it and run `whyso init` again.",
            path=path,
        )
        plan.note(message, diff)


def _add_hosts(plan: Plan, hosts: list[Host]) -> dict[str, str]:
    approvals = {}
    before = Plan(plan.root)
    for host in hosts:
        for piece in wiring.pieces(host.wiring, plan):
            piece.add(plan)
        changed = {change.path for change in plan.changes()}
        if any(piece.path in changed for piece in wiring.connections(host.wiring, plan)):
            approvals[host.name] = tr(host.wiring.approvals)
    for piece in () if hosts else [*wiring.skills(SHARED_SKILLS), wiring.note(AGENTS_FILE)]:
        piece.add(plan)
    for host in [*hosts, *wiring.set_up_hosts(plan.root)]:
        old, new = host.wiring.instructions(before), host.wiring.instructions(plan)
        if old != new and before.exists(old):
            plan.note(
                tr(
                    "{host} now reads {new} in place of {old}. Move what it needs there.",
                    host=host.wiring.title,
                    new=new,
                    old=old,
                )
            )
    return approvals


def _remove(workspace: Workspace, named: list[Host], team: bool) -> Setup:
    root, is_all = workspace.root, not named and not team
    hosts = every() if is_all else named
    plan = Plan(root)
    present = wiring.set_up_hosts(root)
    pieces = _host_pieces(plan, hosts, [host for host in present if host not in hosts])
    pieces += team_mode.pieces(plan) if team or is_all else []
    pieces += [merge_driver.ATTRIBUTES, wiring.PRETTIER_IGNORE] if is_all else []
    for piece in pieces:
        if wiring.is_present(root, piece):
            piece.remove(plan)
    changes = plan.carry_out(
        lambda: merge_driver.unregister(root) if is_all and workspace.layout.git_dir else []
    )
    staging = os.path.join(root, layout.TEAM_STAGING)
    if (team or is_all) and glob.glob("*.md", root_dir=staging):
        plan.note(
            tr(
                "{folder} still holds entries. `whyso merge` on the default branch folds them.",
                folder=layout.TEAM_STAGING,
            )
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
    needed |= {plan.real(plan.first(*host.wiring.instruction_files)) for host in staying}
    return [piece for piece in pieces if plan.real(piece.path) not in needed]
