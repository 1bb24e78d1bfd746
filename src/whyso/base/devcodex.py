"""Where session summaries live: DevCodex's folder where it is in use, else the project's root."""

import os
from typing import NamedTuple

from whyso.base.layout import Layout


class SessionHome(NamedTuple):
    boundary: str  # no session file may lead out of this folder
    active_root: str


def session_home(layout: Layout) -> SessionHome:
    legacy = os.path.join(layout.main_root, ".devcodex")
    return SessionHome(layout.main_root, legacy if os.path.isdir(legacy) else layout.main_root)


def session_files(home: SessionHome) -> list[str]:
    """The absolute paths of the files that the index reads as kind `session`."""
    clients = os.path.join(home.active_root, ".memory", "clients")
    folders = [os.path.join(clients, agent, "tasks") for agent in _names_in(clients)]
    return [
        os.path.join(folder, name) for folder in folders for name in _names_in(folder) if name.endswith(".md")
    ]


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
