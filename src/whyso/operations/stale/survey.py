"""What the project has lost. The last answer is kept beside the index, so a search need not ask git."""

from collections.abc import Mapping
from time import time
from typing import NamedTuple

from whyso.base import git_state
from whyso.base.entries import Entry
from whyso.index import git_cache
from whyso.operations.stale import anchors
from whyso.operations.workspace import Workspace


class Survey(NamedTuple):
    """`paths` and `names` give the time at which each went."""

    paths: dict[str, int]
    names: dict[str, int]
    taken_at: float = 0.0
    last_move: object = None  # of git's HEAD

    def is_of_head(self, workspace: Workspace) -> bool:
        return self.last_move == git_state.last_move(workspace.layout.git_dir)

    def gone(self, entry: Entry, missing_paths: list[str]) -> list[str]:
        names = anchors.code_names(entry) if self.names else []
        return anchors.gone_since(entry, missing_paths, self.paths) + anchors.gone_since(
            entry, names, self.names
        )


def load(workspace: Workspace) -> Survey:
    stored = git_cache.load(workspace.index, "survey")
    return Survey(**stored) if stored else Survey({}, {})


def take(workspace: Workspace, names: Mapping[str, int] | None, base: str = "") -> Survey:
    """Ask git. `names` are code names, with their decisions' times; None keeps the last answer on them."""
    from whyso.base import git
    from whyso.operations.stale import removals

    now = (time(), git_state.last_move(workspace.layout.git_dir))
    try:
        head = git.commit_of(workspace.root, "HEAD")
        paths = removals.gone_paths(workspace, head, base) if head else {}
        gone = (
            load(workspace).names
            if names is None or not head
            else removals.gone_names(workspace, names, head, base)
        )
    except git.GitError:  # such as a partial clone, which lacks the old files
        paths, gone = {}, {}
    survey = Survey(paths, gone, *now)
    if not base:
        git_cache.store(workspace.index, "survey", survey._asdict())
    return survey
