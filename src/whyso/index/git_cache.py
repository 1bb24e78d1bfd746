"""Answers from git that were slow to get, kept beside the index. They hold no text of the records."""

import marshal
import os
from contextlib import suppress
from typing import Any

from whyso.base.errors import BusyError
from whyso.base.locks import Lock
from whyso.index.cache_dir import Sealed
from whyso.index.index import Index

_TIMEOUT_SECONDS = 1.0


def load(index: Index, name: str) -> dict[str, Any]:
    """What was stored under `name`, or nothing."""
    if not index.generation:
        with index.open():  # which settles where the cache is
            pass
    sealed = Sealed(index.folder, name)
    if index.folder and sealed.is_intact():
        # Another process may be replacing it.
        with suppress(OSError), open(os.path.join(sealed.folder, "answers"), "rb") as file:
            return dict(marshal.loads(file.read()))
    return {}


def store(index: Index, name: str, answers: dict[str, Any]) -> None:
    """Replace what `load` gave. After a failure, the answers are simply worked out again."""
    if index.folder:
        sealed = Sealed(index.folder, name)
        with suppress(OSError, BusyError), Lock(os.path.join(index.folder, f"{name}.lock"), _TIMEOUT_SECONDS):
            sealed.start_afresh()
            with open(os.path.join(sealed.folder, "answers"), "xb") as file:
                file.write(marshal.dumps(answers))
            sealed.seal()
