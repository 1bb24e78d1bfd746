"""What every operation starts from: the project's folders, settings and index."""

import os
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from whyso.base import layout, settings
from whyso.base.errors import DamagedError
from whyso.base.locks import TIMEOUT_SECONDS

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

    @property
    def settings(self) -> settings.Settings:
        return settings.load(self.root)

    @property
    def index(self) -> "Index":
        if self._index is None:
            from whyso.index.index import Index

            self._index = Index(self.layout, self.progress, self.warn, self.timeout)
        return self._index


def again_if_damaged(reading: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For an operation that only reads: damage in mid-use costs a rebuild, not the answer."""

    @wraps(reading)
    def read(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return reading(*arguments, **options)
        except DamagedError:
            return reading(*arguments, **options)

    return read
