"""The files that a decision names or came with, and the commits that it cites or came in."""

from typing import NamedTuple

from whyso.base import git, secrets
from whyso.base.entries import Entry
from whyso.base.layout import STAGED_JOURNAL, TEAM_STAGING
from whyso.formats import kinds
from whyso.operations.history.git_dates import origins
from whyso.operations.history.links import commits_cited, files_named
from whyso.operations.history.project_files import project_files
from whyso.operations.workspace import Workspace

_MOST_FILES = 100


class Commit(NamedTuple):
    hash: str
    date: str
    subject: str


class Touched(NamedTuple):
    named: list[str]
    alongside: list[str]  # merely changed in the same commits
    commits: list[Commit]


def touched_by(workspace: Workspace, entry: Entry) -> Touched:
    root = workspace.root
    named = [*map(secrets.safe_path, files_named(entry, project_files(workspace))[:_MOST_FILES])]
    if not workspace.layout.git_dir:
        return Touched(named, [], [])
    # A folded entry came first in a staged file.
    staged = ("log", "--full-history", "--format=%H", f"-S{entry.id}", "--", STAGED_JOURNAL, TEAM_STAGING)
    first = [*git.lines(root, *staged)][-1:] or [origins(workspace, [entry])[0].commit]
    cited = [git.commit_of(root, name) for name in commits_cited(entry)[:10]]
    commits, changed = [], []
    for commit in dict.fromkeys(filter(None, first + cited)):
        shown = git.paths(root, "show", "--format=%as %s", "--name-only", "--no-renames", commit, "--")
        commits.append(Commit(commit, shown[0][:10], shown[0][11:]))
        changed += [path.lstrip("\n") for path in shown[1:] if len(shown) <= _MOST_FILES]
    alongside = [path for path in dict.fromkeys(changed) if path not in named and not kinds.format_of(path)]
    return Touched(named, [*map(secrets.safe_path, alongside[:_MOST_FILES])], commits)
