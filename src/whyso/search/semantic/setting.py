"""Which model the user has turned on. This is kept in the user's own folder, since a clone is untrusted."""

import os
import sys
from typing import NamedTuple

from whyso.base import files


class Choice(NamedTuple):
    name: str  # as the user gave it
    folder: str


def load() -> Choice | None:
    try:
        with open(path(), "rb") as file:
            name, _, folder = os.fsdecode(file.read()).removesuffix("\n").partition("\n")
    except OSError:
        return None
    return Choice(name, folder) if os.path.isabs(folder) else None


def save(choice: Choice) -> None:
    files.replace(path(), os.fsencode(f"{choice.name}\n{choice.folder}\n"))


def path() -> str:
    named = os.environ.get("XDG_CONFIG_HOME") or (sys.platform == "win32" and os.environ.get("APPDATA")) or ""
    folder = named if os.path.isabs(named) else os.path.expanduser("~/.config")
    return os.path.join(folder, "whyso", "semantic")
