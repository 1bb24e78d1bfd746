"""`check`: the gate for CI and pre-commit. A fault of form that the base already had is only a warning."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from operator import attrgetter

from whyso.base import git, messages, secrets, settings
from whyso.base.errors import Parameter, RefusedError, WhysoError
from whyso.base.layout import SETTINGS
from whyso.base.vocabulary import State
from whyso.formats import kinds
from whyso.index.catalog import Catalog, Filter
from whyso.operations.append_only.baseline import Baseline, merge_bases
from whyso.operations.check import entry_rules, file_rules, forbidden, history_rules, snapshot
from whyso.operations.check.entry_rules import Base
from whyso.operations.check.problem import Problem
from whyso.operations.check.snapshot import Records
from whyso.operations.history.git_dates import dated
from whyso.operations.second_copy.lost import lost_entries
from whyso.operations.stale import decisions as stale
from whyso.operations.stale import renames
from whyso.operations.workspace import Workspace

_FATAL = ("unreadable", "conflict-marker")


def check(workspace: Workspace, base: str = "", *, staged: bool = False) -> list[Problem]:
    """Every problem, errors first. `base` is a branch or a commit; without it, HEAD.

    `staged` judges what the next commit would hold, and not the work tree.
    """
    root, in_git = workspace.root, bool(workspace.layout.git_dir)
    if staged and not in_git:
        raise RefusedError(
            "{flag} needs a git repository, and this project is not in one.", flag=Parameter("staged")
        )
    commits = merge_bases(workspace, base) if base else [git.commit_of(root, "HEAD") if in_git else ""]
    with (
        snapshot.judged(workspace, commits[0], staged=staged, is_named=bool(base)) as records,
        messages.spoken(cache(messages.language.get())),  # a fresh clone would look for it at each message
    ):
        problems = _problems(records, commits, staged=staged, is_named=bool(base))
    # In a file that is unreadable or half merged, other findings would be artefacts, and their advice wrong.
    broken = {each.path for each in problems if each.rule in _FATAL and each.severity == "error"}
    kept = {each for each in problems if each.path not in broken or each.rule in (*_FATAL, "secret")}
    shown = {path: secrets.safe_path(path) for path in {each.path for each in kept}}
    problems = [each._replace(path=shown[each.path]) for each in kept]
    return sorted(problems, key=attrgetter("severity", "path", "line", "rule", "message"))


def _problems(records: Records, commits: Sequence[str], *, staged: bool, is_named: bool) -> list[Problem]:
    workspace, root = records.workspace, records.workspace.root
    with workspace.index.open() as catalog:
        paths, masked, unreadable = catalog.files(), catalog.masked_files(), catalog.problems()
        base = Base(
            [Baseline(root, commit, paths, records.folder, records.unseen) for commit in commits], is_named
        )
        problems = [*entry_rules.problems(catalog, base), *_rivals(catalog, base, records.unseen)]
        problems += entry_rules.lost(lost_entries(workspace, catalog))
        waiting, forbidding = (
            catalog.newest(Filter(states=[State.ESCALATED, State.ASSUMED])),
            catalog.forbidding(),
        )
    problems += [Problem("unreadable", "error", path, 1, why) for path, why in unreadable.items()]
    problems += entry_rules.waiting(dated(workspace, waiting), base)
    problems += _bad_settings(records.folder)
    for baseline in base.baselines:
        problems += history_rules.tampering(baseline)
    readable = {path: kinds.named(kind) for path, kind in paths.items() if path not in unreadable}
    shared = file_rules.shared_files(workspace, readable)
    problems += file_rules.problems(readable, shared, masked, base.baselines[0])
    if workspace.layout.git_dir:
        problems += forbidden.problems(
            root, renames.followed(workspace, forbidding), commits[0], staged=staged
        )
    for each in stale.find(workspace, commits[0] if is_named else ""):
        problems.append(Problem(each.rule, "warning", each.entry.path, each.entry.line, each.message))
    return problems


def _rivals(catalog: Catalog, base: Base, unchanged: Collection[str]) -> Iterator[Problem]:
    conflicts = catalog.newest(Filter(states=[State.CONFLICT]))
    names = {
        name
        for entry in conflicts
        for name in (entry.id, *entry.fields.get("Conflicts with", "").split("; "))
    }
    head = base.baselines[0]
    if conflicts and not base.is_named and head.commit and git.commit_of(head.root, "HEAD^2"):
        # Git commits a clean merge without the pre-commit hook, so this is the first look at what it brought.
        before = git.commit_of(head.root, "HEAD^1")
        base = base._replace(baselines=[Baseline(head.root, before, catalog.files(), head.folder, unchanged)])
    return entry_rules.rivals([entry for name in names for entry in catalog.named(name)], base)


def _bad_settings(root: str) -> Iterator[Problem]:
    try:
        settings.load(root)
    except WhysoError as error:
        yield Problem("settings", "error", SETTINGS, 1, str(error))
