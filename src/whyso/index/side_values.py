"""Values that were slow to get, each in a sealed file. They hold no text of the records."""

import marshal
import os
from contextlib import suppress
from typing import Any

from whyso.base.errors import BusyError
from whyso.base.locks import Lock
from whyso.index.cache_dir import Sealed

_TIMEOUT_SECONDS = 1.0


def load(folder: str, name: str) -> dict[str, Any]:
    """What was stored under `name`, or nothing."""
    sealed = Sealed(folder, name)
    if folder and sealed.is_intact():
        # Another process may be replacing it.
        with suppress(OSError), open(os.path.join(sealed.folder, "answers"), "rb") as file:
            return dict(marshal.loads(file.read()))
    return {}


def store(folder: str, name: str, answers: dict[str, Any]) -> None:
    """Replace what `load` gave. After a failure, the answers are simply worked out again."""
    with suppress(OSError, BusyError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with Lock(os.path.join(folder, f"{name}.lock"), _TIMEOUT_SECONDS):
            sealed = Sealed(folder, name)
            sealed.start_afresh()
            with open(os.path.join(sealed.folder, "answers"), "xb") as file:
                file.write(marshal.dumps(answers))
            sealed.seal()
