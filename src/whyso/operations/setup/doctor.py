"""`doctor`: test a project's set-up, and say how to mend what is wrong. It changes no setting."""

import os
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from whyso.base import files, git, layout, secrets
from whyso.base.errors import WhysoError
from whyso.base.messages import tr
from whyso.base.programs import on_path
from whyso.base.text import shorten
from whyso.hosts.common.host import Host
from whyso.operations.setup import executable, listing, merge_driver, team, wiring
from whyso.operations.setup.plan import Plan
from whyso.operations.setup.text_edits import Piece
from whyso.operations.sources import survey
from whyso.operations.workspace import Workspace

OK, WARNING, ERROR = "ok", "warning", "error"
_FAILURES = f".whyso/state/{layout.HOOK_FAILURES}"
_RECENT = timedelta(days=7)


class Check(NamedTuple):
    name: str
    status: str
    message: str
    remedy: str = ""


# A status, a message and perhaps a remedy.
Findings = Iterator[tuple[str, str] | tuple[str, str, str]]


def doctor(workspace: Workspace) -> list[Check]:
    """One failure never hides another: each subject is tested by itself."""
    present = wiring.set_up_hosts(workspace.root)
    subjects: dict[str, Callable[[Workspace], Findings]] = {
        "program": partial(_program, present),
        "settings": _settings,
        "records": _records,
        "sources": _sources,
        **({host.name: partial(_host, host) for host in present} or {"hosts": _no_host}),
        "git": _git,
        "team": _team,
        "hooks": _hook_failures,
    }
    checks: dict[tuple[str, str], Check] = {}
    for name, test in subjects.items():
        for status, *texts in _findings(test, workspace):
            check = Check(name, status, *map(secrets.safe, texts))
            # One broken file may fail several tests in the same words.
            checks.setdefault((name if status == OK else "", check.message), check)
    return list(checks.values())


def _findings(test: Callable[[Workspace], Findings], workspace: Workspace) -> Findings:
    try:
        yield from test(workspace)
    except (WhysoError, OSError) as error:
        yield ERROR, str(error)


def _program(present: list[Host], workspace: Workspace) -> Findings:
    found, (cause, remedy) = on_path("whyso"), executable.reach_problem()
    if cause:
        # A host that is its own project also looks beside its own Python.
        is_needed = any(not host.wiring.own_file for host in present)
        yield ERROR if is_needed and not found else WARNING, cause, remedy
    if found and (fault := executable.fault_of(found)):
        yield ERROR, fault, tr("Install whyso again, or put a working one first on the PATH.")
    elif found:
        yield OK, tr("{program} answers a hook and serves MCP.", program=found)


def _settings(workspace: Workspace) -> Findings:
    turned_off = ", ".join(sorted(workspace.settings.hooks_off))
    yield (
        OK,
        tr("Hook behaviours turned off: {names}.", names=turned_off)
        if turned_off
        else tr("The settings are valid."),
    )


def _records(workspace: Workspace) -> Findings:
    with workspace.index.open() as catalog:
        workspace.index.full_text()
        problems = list(catalog.problems().values())
    yield from ((ERROR, problem) for problem in problems)
    paths = [layout.inside(workspace.root, name) for name in (".", ".whyso/state", layout.JOURNAL)]
    if locked := [path for path in paths if os.path.exists(path) and not os.access(path, os.W_OK)]:
        yield (
            ERROR,
            tr("{path} is read-only, so nothing can be recorded.", path=locked[0]),
            tr("Give yourself write access."),
        )
    elif not problems:
        yield OK, tr("The records are readable, and the index is up to date.")


def _sources(workspace: Workspace) -> Findings:
    found = survey(workspace)
    yield from ((OK, line) for line in listing.read_lines(found.read))
    yield from ((WARNING, line) for line in listing.passed_over_lines(found.passed_over))


def _no_host(workspace: Workspace) -> Findings:
    yield (
        WARNING,
        tr("No agent host is set up in this project."),
        tr("Run `whyso init`, unless you use the plugin."),
    )


def _host(host: Host, workspace: Workspace) -> Findings:
    plan = Plan(workspace.root)
    remedy = tr("Run `whyso init --host {host}`.", host=host.name)
    vital = wiring.connections(host.wiring, plan)
    faults = [
        (ERROR if piece in vital else WARNING, lack, remedy)
        for piece in wiring.pieces(host.wiring, plan)
        for lack in _lacks(plan.root, piece, is_vital=piece in vital)
    ]
    paths = [piece.path for piece in wiring.pieces(host.wiring, plan)]
    if any(ignored := wiring.ignored_by_git(workspace, paths)):
        faults.append((WARNING, *ignored))
    if host.wiring.needs_root and os.path.realpath(workspace.folder) != plan.root:
        cause = tr(
            "Started in this subfolder, {host} would run none of whyso's hooks.", host=host.wiring.title
        )
        faults.append((WARNING, cause, tr("Start it in {root}.", root=plan.root)))
    faults += [(WARNING, *each) for each in host.wiring.outstanding_approvals(plan)]
    yield from faults or [(OK, tr("Everything that `init` adds is in place."), "")]


def _lacks(root: str, piece: Piece, *, is_vital: bool = False) -> Iterator[str]:
    """What `init` would still do to a file."""
    plan = Plan(root)
    piece.add(plan)
    for change in plan.changes():
        yield tr("{path}: {what} missing or out of date.", path=change.path, what=change.what)
    if is_vital and plan.notes and not wiring.is_present(root, piece):
        yield tr("{path} is not whyso's. Move it away first.", path=piece.path)


def _git(workspace: Workspace) -> Findings:
    if not workspace.layout.git_dir:
        return
    root = workspace.root
    lacks = [*_lacks(root, merge_driver.ATTRIBUTES)]
    if not merge_driver.registered(root):
        lacks.append(tr("This clone has no merge driver, so entries will conflict."))
    faults = [(WARNING, lack, tr("Run `whyso init`.")) for lack in lacks]
    if not layout.is_generic_agent(root):
        paths = [layout.JOURNAL, f"{layout.DAILY_LOGS}/{datetime.now():%Y-%m-%d}.md", layout.ANNOTATIONS]
        if os.path.isdir(os.path.join(root, layout.TEAM_STAGING)):
            paths.append(f"{layout.TEAM_STAGING}/branch.md")
        for path in paths:
            if git.is_ignored(root, path):
                remedy = tr("`git check-ignore -v {path}` names the rule.", path=path)
                faults.append((WARNING, tr("Git ignores {path}, so it is not shared.", path=path), remedy))
    yield from faults or [(OK, tr("The merge driver is registered."), "")]


def _team(workspace: Workspace) -> Findings:
    if not workspace.settings.team:
        return
    if os.path.exists(os.path.join(workspace.root, team.WORKFLOW)):
        yield OK, tr("Entries are staged on branches, and {path} folds them.", path=team.WORKFLOW)
    else:
        remedy = tr("Run `whyso init --team`, or `whyso merge` on the default branch after each merge.")
        yield WARNING, tr("{path} is missing, so nothing folds staged entries.", path=team.WORKFLOW), remedy


def _hook_failures(workspace: Workspace) -> Findings:
    logged = files.read_bytes(workspace.root, _FAILURES).decode(errors="replace")
    oldest = f"{datetime.now() - _RECENT:%Y-%m-%d}"
    failures = [line for line in logged.splitlines() if line.strip() and line[:10] >= oldest]
    if failures:
        latest = shorten(secrets.safe(failures[-1]), 300)
        message = tr(
            "Hook failures in the last week: {count}. The latest: {latest}",
            count=len(failures),
            latest=latest,
        )
        yield WARNING, message, tr("Mend the cause, then delete {path}.", path=_FAILURES)
    else:
        yield OK, tr("No hook has failed in the last week.")
