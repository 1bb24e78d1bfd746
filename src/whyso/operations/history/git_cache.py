"""Answers that were slow to get, kept beside the index. They hold no text of the records."""

import marshal
import os
from typing import Any

from whyso.base.errors import BusyError
from whyso.base.locks import Lock
from whyso.index.cache_dir import Sealed
from whyso.operations.workspace import Workspace

_PATIENCE_SECONDS = 1.0


def load(workspace: Workspace, name: str) -> dict[str, Any]:
    """What was stored under `name`, or nothing."""
    if not workspace.index.generation:
        with workspace.index.open():  # which settles where the cache is
            pass
    folder = workspace.index.folder
    sealed = Sealed(folder, name)
    try:
        if folder and sealed.is_intact():
            with open(os.path.join(sealed.folder, "answers"), "rb") as file:
                return dict(marshal.loads(file.read()))
    except OSError:
        pass  # another process is replacing it
    return {}


def store(workspace: Workspace, name: str, answers: dict[str, Any]) -> None:
    """Replace what `load` gave."""
    if not (folder := workspace.index.folder):
        return
    sealed = Sealed(folder, name)
    try:
        with Lock(os.path.join(folder, f"{name}.lock"), _PATIENCE_SECONDS):
            sealed.start_afresh()
            with open(os.path.join(sealed.folder, "answers"), "xb") as file:
                file.write(marshal.dumps(answers))
            sealed.seal()
    except (OSError, BusyError):
        return  # they will be worked out again
