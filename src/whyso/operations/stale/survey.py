"""What the project has lost. The last answer is kept beside the index, so a search need not ask git."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from time import time
from typing import NamedTuple

from whyso.base import git_state
from whyso.base.entries import Entry
from whyso.index import git_cache
from whyso.operations.stale import anchors
from whyso.operations.workspace import Workspace


class Survey(NamedTuple):
    paths: Mapping[str, int] = {}  # when each went
    names: Mapping[str, int] = {}
    moved: Mapping[str, str] = {}  # the present name of each renamed file and folder
    taken_at: float = 0.0
    last_move: object = None  # of git's HEAD

    def is_of_head(self, workspace: Workspace) -> bool:
        return self.last_move == git_state.last_move(workspace.layout.git_dir)

    def gone(self, entry: Entry, missing_paths: list[str]) -> list[str]:
        names = anchors.code_names(entry) if self.names else []
        files = anchors.gone_since(entry, missing_paths, self.paths)
        return files + anchors.gone_since(entry, names, self.names)


def load(workspace: Workspace) -> Survey:
    return Survey(**git_cache.load(workspace.index, "survey"))


def covering(workspace: Workspace, missing_paths: Iterable[str]) -> Survey:
    """The last answer, unless one of these paths may have gone since."""
    known, one_a_folder = load(workspace), {path.rpartition("/")[0]: path for path in missing_paths}
    times = [anchors.changed_at(workspace.root, path) for path in one_a_folder.values()]
    is_outdated = times and (max(times) > known.taken_at or not known.is_of_head(workspace))
    return take(workspace, names=None) if is_outdated else known


def take(workspace: Workspace, names: Mapping[str, int] | None, base: str = "") -> Survey:
    """Ask git. `names` are code names, with their decisions' times; None keeps the last answer on them."""
    from whyso.base import git
    from whyso.operations.stale import removals

    now = (time(), git_state.last_move(workspace.layout.git_dir))
    survey = Survey({}, {}, {}, *now)
    with suppress(git.GitError):  # such as a partial clone, which lacks the old files
        if head := git.commit_of(workspace.root, "HEAD"):
            paths, moved = removals.gone_and_moved(workspace, head, base)
            gone = (
                load(workspace).names if names is None else removals.gone_names(workspace, names, head, base)
            )
            survey = Survey(paths, gone, moved, *now)
    if not base:
        git_cache.store(workspace.index, "survey", survey._asdict())
    return survey
