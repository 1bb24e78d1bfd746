"""What the relative links and images in an entry's Markdown lead to."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from urllib.parse import unquote

from whyso.base import files, limits
from whyso.base.entries import Entry
from whyso.index.catalog import Filter
from whyso.operations.history.project_files import project_files
from whyso.operations.workspace import Workspace

_IMAGE_TYPES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp", "svg": "svg+xml"}
_IMAGE_BYTES = 4 * limits.MB


class Attachments:
    """Links lead to any entry, or only to the `published` ones, which are given by path."""

    def __init__(self, workspace: Workspace, published: Mapping[str, Sequence[Entry]] | None = None) -> None:
        self._workspace, self._published = workspace, published

    def entry(self, source: Entry, address: str) -> Entry | None:
        """The entry whose label or title a link's fragment spells, else the only one in the linked file."""
        path, fragment = _path(source, address), _letters(unquote(address.partition("#")[2]))
        spellings = (path, f"{path}.md", f"{path}/README.md", f"{path}/index.md")
        entries = next(filter(None, map(self._entries_in, spellings)), ())
        for entry in entries if fragment else ():
            if fragment in map(_letters, (entry.label, entry.title, entry.text.partition("\n")[0])):
                return entry
        return entries[0] if len(entries) == 1 and entries[0].id != source.id else None

    def image(self, source: Entry, address: str) -> tuple[str, bytes] | None:
        """An image of the project, with its media type."""
        path = _path(source, address)
        kind = _IMAGE_TYPES.get(path.rpartition(".")[2].lower())
        if (
            kind
            and self.is_shareable(path)
            and (data := files.readable_bytes(self._workspace.root, path, _IMAGE_BYTES))
        ):
            return f"image/{kind}", data
        return None

    def is_shareable(self, path: str) -> bool:
        """Whether git tracks or would add a file, and the one that it leads to if it is a symlink."""
        where = self._workspace.layout
        real = where.relative(os.path.realpath(os.path.join(where.root, path)))
        return {path, real} <= self._files if where.git_dir else not real.startswith("../")

    @cached_property
    def _files(self) -> set[str]:
        return set(project_files(self._workspace))

    def _entries_in(self, path: str) -> Sequence[Entry]:
        if self._published is not None:
            return self._published.get(path, ())
        with self._workspace.index.open() as catalog:
            return catalog.in_file(path, 1, Filter())


def _path(source: Entry, address: str) -> str:
    target = unquote(re.split("[#?]", address)[0]).replace("\0", "")
    joined = posixpath.join(posixpath.dirname(source.path), target) if target else source.path
    return posixpath.normpath(joined).lstrip("/")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
