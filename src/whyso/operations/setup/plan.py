"""The changes that a set-up makes, worked out in full before the first file is written."""

import codecs
import json
import os
import tomllib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from whyso.base import files, layout, limits, sparse
from whyso.base.errors import RefusedError, UnreadableError
from whyso.base.messages import tr
from whyso.operations.setup import jsonc

# Which empty things were the user's, so that `--remove` keeps them. It never holds a setting's value.
_FOUND = "setup.json"


class Change(NamedTuple):
    path: str
    action: str  # created, updated or removed
    what: str
    diff: str = ""  # how the rules differ from those that were there


class Note(NamedTuple):
    message: str
    diff: str = ""


def unusable(path: str, cause: str) -> RefusedError:
    return RefusedError(
        "Cannot use {path}: {cause}. Nothing was changed; mend the file.", path=path, cause=cause
    )


def parse_json(path: str, text: str) -> dict[str, Any]:
    try:
        value = jsonc.loads(text if text.strip() else "{}")
    except (ValueError, RecursionError) as error:
        raise unusable(
            path, tr("it is not valid JSON (line {line})", line=getattr(error, "lineno", 1))
        ) from None
    if not isinstance(value, dict):
        raise unusable(path, tr("it is not an object"))
    return value


class Plan:
    """A project's files as they will be. Two names for one file, through a link, share their text."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.notes: list[Note] = []
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, str | None] = {}
        self._reasons: dict[str, list[Change]] = {}
        self.found = _load_found(root)  # by name: the blanks inside what was there before whyso

    def real(self, relative: str) -> str:
        return os.path.realpath(os.path.join(self.root, relative))

    def exists(self, relative: str) -> bool:
        path = self.real(relative)
        return self._after[path] is not None if path in self._after else os.path.exists(path)

    def first(self, *paths: str) -> str:
        return next(filter(self.exists, paths), "")

    def settings(self, path: str) -> dict[str, Any]:
        if not os.path.isabs(path):
            return parse_json(path, self.read(path))
        with suppress(OSError, ValueError, RefusedError), open(path, encoding="utf-8-sig") as file:
            return tomllib.loads(file.read()) if path.endswith(".toml") else parse_json(path, file.read())
        return {}

    def read(self, relative: str) -> str:
        """The text in its own line endings; empty if there is no such file."""
        path = layout.inside(self.root, relative)
        if path not in self._after:
            data = files.read_bytes(self.root, relative, limits.SETTINGS_BYTES)
            text, exists = files.decode(data, relative), os.path.exists(path)
            if not exists and sparse.withheld(self.root, relative):
                raise UnreadableError(
                    "{path} is outside this sparse checkout, so nothing was changed. "
                    "Run `git sparse-checkout add {folder}` first.",
                    path=relative,
                    folder=relative.split("/")[0],
                )
            self._before[path], self._after[path] = (data, text) if exists else (None, None)
        return self._after[path] or ""

    def newline(self, relative: str) -> str:
        return "\r\n" if "\r\n" in self.read(relative) else "\n"

    def write(self, relative: str, text: str | None, what: str, diff: str = "") -> None:
        """Give a file new text, or delete it with None."""
        self.read(relative)
        path = layout.inside(self.root, relative)
        if text == self._after[path]:
            return
        if self._after[path] == "":
            self.found[relative] = ""
        if text == "" and self.found.pop(relative, None) is None:
            text = None
        self._after[path] = text
        self._reasons.setdefault(path, []).append(Change(relative, "", what, diff))

    def note(self, message: str, diff: str = "") -> None:
        if Note(message, diff) not in self.notes:
            self.notes.append(Note(message, diff))

    def changes(self) -> list[Change]:
        changes = []
        for path in self._changed():
            before, after, reasons = self._before[path], self._after[path], self._reasons[path]
            action = "created" if before is None else "removed" if after is None else "updated"
            what = ", ".join(dict.fromkeys(tr(reason.what) for reason in reasons))
            changes.append(Change(reasons[0].path, action, what, "".join(each.diff for each in reasons)))
        return changes

    def carry_out(self, last_step: Callable[[], list[Change]] = list) -> list[Change]:
        """Write every file and take the last step, or leave all as it was."""
        if not (paths := self._changed()):
            return last_step()
        with files.write_lock(self.root), ExitStack() as undo:
            for path in paths:
                name = self._reasons[path][0].path
                if files.read_bytes(self.root, name) != (self._before[path] or b""):
                    raise RefusedError(
                        "{name} changed meanwhile, so nothing was written. Run it again.", name=name
                    )
            for path in paths:
                self._store(path, undo)
            changes = self.changes() + last_step()
            if self.found != _load_found(self.root):
                files.replace(layout.state_file(self.root, _FOUND), json.dumps(self.found).encode())
            undo.pop_all()
        return changes

    def _changed(self) -> list[str]:
        return [path for path in self._reasons if self._bytes(path) != self._before[path]]

    def _bytes(self, path: str) -> bytes | None:
        text = self._after[path]
        mark = codecs.BOM_UTF8 if (self._before[path] or b"").startswith(codecs.BOM_UTF8) else b""
        return None if text is None else mark + text.encode()

    def _store(self, path: str, undo: ExitStack) -> None:
        name, before = self._reasons[path][0].path, self._before[path]
        folders = [each for each in layout.ancestors(path)[1:] if len(each) > len(self.root)]
        if blocking := next(filter(os.path.isfile, folders), ""):
            raise unusable(
                name, tr("{path} is a file, not a folder", path=os.path.relpath(blocking, self.root))
            )
        try:
            if (data := self._bytes(path)) is None:
                self._delete(path, folders)
            else:
                for folder in reversed(folders):
                    if not os.path.isdir(folder):
                        os.mkdir(folder)
                        undo.callback(os.rmdir, folder)
                    elif not os.listdir(folder):
                        self.found[folder[len(self.root) :]] = ""
                files.replace(path, data)
        except OSError as error:
            raise RefusedError(
                "Cannot write {name}: {cause}. Nothing was changed.", name=name, cause=error.strerror
            ) from error
        undo.callback(lambda: os.unlink(path) if before is None else files.replace(path, before))

    def _delete(self, path: str, folders: list[str]) -> None:
        os.unlink(path)
        for folder in folders:
            if os.listdir(folder) or self.found.pop(folder[len(self.root) :], None) is not None:
                break
            os.rmdir(folder)


def _load_found(root: str) -> dict[str, str]:
    # A clone may bring this file, so nothing but blanks is taken from it.
    with suppress(ValueError, RecursionError, AttributeError, RefusedError):
        found = json.loads(files.read(root, f".whyso/state/{_FOUND}", limits.SETTINGS_BYTES))
        return {name: blanks for name, blanks in found.items() if not blanks.strip(" \t\r\n")}
    return {}
