"""The files that a decision names or came with, and the commits that it cites or came in."""

import os
import re
from typing import NamedTuple

from whyso.base import git
from whyso.base.entries import Entry
from whyso.base.layout import STAGED_JOURNAL, TEAM_STAGING
from whyso.formats import kinds, mentions
from whyso.operations.history.git_dates import origins
from whyso.operations.history.why import commits_cited
from whyso.operations.workspace import Workspace

_MOST_FILES = 100


class Commit(NamedTuple):
    hash: str
    date: str
    subject: str


class Touched(NamedTuple):
    files: list[str]
    commits: list[Commit]


def touched_by(workspace: Workspace, entry: Entry) -> Touched:
    named, root = mentions.paths_named(entry), workspace.root
    if not workspace.layout.git_dir:
        words = re.findall(r"[\w.@+/-]+", entry.text)
        here = {w for word in words if (w := word.rstrip(".")).lower() in named and not w.startswith("/")}
        return Touched(sorted(w for w in here if ".." not in w and os.path.isfile(os.path.join(root, w))), [])
    listed = git.paths(root, "ls-files", "--cached", "--others", "--exclude-standard")
    found = [path for path in listed if not named.isdisjoint(mentions.spellings_of(path)[0])]
    # A folded entry came first in a staged file.
    staged = ("log", "--full-history", "--format=%H", f"-S{entry.id}", "--", STAGED_JOURNAL, TEAM_STAGING)
    first = [*git.lines(root, *staged)][-1:] or [origins(workspace, [entry])[0].commit]
    cited = [git.commit_of(root, name) for name in commits_cited(entry)[:10]]
    commits = []
    for commit in dict.fromkeys(filter(None, first + cited)):
        shown = git.paths(root, "show", "--format=%as %s", "--name-only", "--no-renames", commit, "--")
        commits.append(Commit(commit, shown[0][:10], shown[0][11:]))
        found += [path.lstrip("\n") for path in shown[1:] if len(shown) <= _MOST_FILES]
    return Touched([p for p in dict.fromkeys(found) if not kinds.format_of(p)][:_MOST_FILES], commits)
