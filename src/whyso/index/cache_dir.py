"""A cache folder that is trusted only while its files are exactly as whyso left them.

The seal lists each file's fingerprint. A kill during a write, damage, a copy, a committed cache and another
version of whyso all break it in the same way, and the cure is the same: start afresh in a new folder.
The caller holds a lock for as long as it uses one.
"""

import os
import sys

from whyso.base import layout
from whyso.base.files import fingerprint
from whyso.base.version import VERSION

# Raise this when a change alters what is stored for the same files.
_REVISION = 16
_MAKER = f"{VERSION}/{_REVISION}/{sys.implementation.cache_tag}"


def in_project(root: str) -> tuple[str, str]:
    """The cache folder, which this makes, and the path of its lock."""
    folder = layout.private_folder(root, layout.CACHE)
    if not os.access(folder, os.W_OK):
        raise PermissionError(folder)
    return folder, layout.state_file(root, "index.lock")


def in_user_cache(root: str) -> tuple[str, str]:
    """The same for a project that is read-only."""
    own = layout.user_cache(root)
    os.makedirs(own, mode=0o700, exist_ok=True)
    os.makedirs(os.path.join(own, "cache"), exist_ok=True)
    return os.path.join(own, "cache"), os.path.join(own, "index.lock")


def stored_note(root: str, name: str) -> str:
    """The note of a project's store, without the cost of opening that. It may be out of date."""
    for folder in (os.path.join(root, layout.CACHE), os.path.join(layout.user_cache(root), "cache")):
        sealed = Sealed(folder, name)
        if sealed.is_intact():
            return sealed.note
    return ""


class Sealed:
    """`name`'s folder under `parent`. `note` is a line that the owner keeps with the seal."""

    def __init__(self, parent: str, name: str) -> None:
        self._parent = parent
        self._name = name
        self._seal = os.path.join(parent, f"{name}.seal")
        self.generation = ""
        self.note = ""

    @property
    def folder(self) -> str:
        return os.path.join(self._parent, f"{self._name}-{self.generation}")

    def is_intact(self) -> bool:
        """Check the seal, and take up its generation and note."""
        try:
            if os.path.islink(self._seal):
                return False
            with open(self._seal, encoding="utf-8") as file:
                maker, self.generation, self.note, *listed = file.read(1_000_000).split("\n")
            names = [line.partition(" ")[2] for line in listed[1:]]
            return maker == _MAKER and self.generation.isalnum() and listed == self._listing(names)
        except (OSError, ValueError):
            return False

    def start_afresh(self) -> None:
        """Make an empty folder, and remove every earlier one with the text that it held."""
        self.discard()
        self.generation, self.note = os.urandom(4).hex(), ""
        os.mkdir(self.folder)

    def discard(self) -> None:
        if os.path.lexists(self._seal) and not os.path.isdir(self._seal):
            os.unlink(self._seal)
        for name in layout.names_in(self._parent):
            if name.startswith(f"{self._name}-"):
                import shutil

                # On Windows a running server may hold the old files; a later rebuild removes them.
                shutil.rmtree(os.path.join(self._parent, name), ignore_errors=True)

    def seal(self, note: str = "") -> None:
        self.note = note
        # Dot files are the search engine's own locks and bookkeeping, which change on reading.
        names = sorted(name for name in os.listdir(self.folder) if not name.startswith("."))
        if os.path.lexists(self._seal):
            os.unlink(self._seal)
        with open(self._seal, "x", encoding="utf-8") as file:
            file.write("\n".join([_MAKER, self.generation, note, *self._listing(names)]))

    def _listing(self, names: list[str]) -> list[str]:
        folder = self.folder
        lines = [f"{fingerprint(os.lstat(os.path.join(folder, name)))} {name}" for name in names]
        # The inode ties even an empty list to a folder made on this machine.
        return [f"{os.lstat(folder).st_ino} {len(names)}", *lines]
