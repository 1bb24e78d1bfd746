"""What every operation starts from: the project's folders, settings and index."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from whyso.base import git_state, layout, messages, settings
from whyso.base.errors import DamagedError
from whyso.base.locks import TIMEOUT_SECONDS
from whyso.operations import language

if TYPE_CHECKING:
    from whyso.index.index import Index

# Called at the start of a long job with its label and size in bytes; returns what to call as bytes get done.
Progress = Callable[[str, int], Callable[[int], object]]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Workspace:
    """The project that `path` lies in. One instance may serve many threads, and stay open for days."""

    def __init__(
        self,
        path: "str | os.PathLike[str]" = ".",
        *,
        progress: Progress = lambda label, total: lambda done: None,
        warn: Callable[[str], object] = lambda message: None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        self.layout = layout.locate(os.fspath(path))
        self.root = self.layout.root
        self.folder = os.path.realpath(path)  # what the user's relative paths start from
        self.progress = progress
        self.warn = warn
        self.timeout = timeout
        self._index: Index | None = None
        self._others: dict[str, Workspace] = {}

    @property
    def settings(self) -> settings.Settings:
        return settings.load(self.root)

    @property
    def index(self) -> "Index":
        if self._index is None:
            from whyso.index.index import Index

            self._index = Index(self.layout, self.progress, self.warn, self.timeout)
        return self._index

    def speaking(self, text: str = "", typed: Sequence[str] = ()) -> AbstractContextManager[None]:
        """Within this, messages are in the project's language. Unless that is set, `text` decides it."""
        return messages.spoken(language.chooser(self.root, text, typed))

    def other_worktrees(self) -> list["Workspace"]:
        """Open one's index only while this one's is closed, or two processes could wait for each other."""
        roots = {self.layout.main_root, *git_state.linked_worktrees(self.layout.git_dir)} - {self.root}
        return [self.beside(root) for root in sorted(roots) if git_state.git_dir_of(root)]

    def beside(self, folder: str) -> "Workspace":
        """Another project, with this one's way of reporting."""
        if folder not in self._others:
            self._others[folder] = Workspace(
                folder, progress=self.progress, warn=self.warn, timeout=self.timeout
            )
        return self._others[folder]

    def from_root(self, ref: str) -> str:
        """A file of the project is named from the root, wherever the caller stands."""
        path = os.path.normpath(os.path.join(self.folder, ref))
        is_elsewhere = self.folder != self.root or os.path.isabs(ref)
        is_ours = is_elsewhere and layout.is_within(self.root, path) and os.path.exists(path)
        return self.layout.relative(path) if is_ours else ref


def again_if_damaged(reading: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For an operation that only reads: damage in mid-use costs a rebuild, not the answer."""

    @wraps(reading)
    def read(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return reading(*arguments, **options)
        except DamagedError:
            return reading(*arguments, **options)

    return read
