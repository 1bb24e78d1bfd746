"""Where the second copies are: small files in git's own folder, which no git command cleans.

A sandbox may keep that folder read-only. Copies then go to the temporary folder, until a process outside the
sandbox moves them in. They are not synced: the record itself has been.
"""

import os
import zlib
from contextlib import suppress

from whyso.base import files, git_state, limits
from whyso.base.errors import RefusedError, WhysoError
from whyso.base.layout import DAILY_LOGS, Layout, names_in

ENTRIES, SESSIONS, PROMOTIONS = "entries", "sessions", "promotions"
PENDING = ".pending"  # ends the name of a copy whose entry may not have been written
# An entry's id, as whyso writes it and as any formatter leaves it. A citation of the id does not match.
OWN_ID = r"d:(?<=[\W_][Ii]d:)[*_\s]{1,6}(\d[a-z][0-9a-z]{6})\b"
_WITHOUT_GIT = (".whyso", "state", "copies")


class Copies:
    """One kind of copies, which all of a repository's worktrees share. A copy is a path and a text."""

    def __init__(self, layout: Layout, kind: str) -> None:
        if layout.git_dir:
            home = os.path.join(git_state.common_dir(layout.git_dir), "whyso")
        else:
            home = os.path.join(layout.root, *_WITHOUT_GIT)
        self._git_dir, self._root = layout.git_dir, layout.main_root
        self._before_git = os.path.join(layout.main_root, *_WITHOUT_GIT, kind)
        self._main = os.path.join(home, kind)
        self._temporary = _temporary_folder()
        self._fallback = os.path.join(self._temporary, f"{zlib.crc32(os.fsencode(home)):08x}-{kind}")

    def names(self) -> set[str]:
        """Also moves in the copies from before `git init`, and those that a sandbox left behind."""
        self._take_over()
        waiting = _listed(self._fallback) if self._is_own(self._fallback) else []
        with suppress(OSError):
            for name in sorted(waiting, key=self.written_at):
                self._write(self._main, name, files.readable_bytes(self._fallback, name))
                os.unlink(os.path.join(self._fallback, name))
        return {*(_listed(self._main) if self._is_own(self._main) else ()), *waiting}

    def read(self, name: str) -> tuple[str, str]:
        """The path of the record, and the text. Both are empty if there is no such copy."""
        data = b"".join(files.readable_bytes(f, name, limits.STRETCH_BYTES) for f in self._holding(name)[-1:])
        path, _, text = data.decode(errors="replace").partition("\n")
        return path, text

    def likely_paths(self, name: str) -> tuple[str, ...]:
        """The file that an entry was written to, and the day's log into which a note would be folded."""
        path, text = self.read(name)
        return (path, f"{DAILY_LOGS}/{text[3:13]}.md") if "｜" in text[:30] else (path,)

    def written_at(self, name: str) -> int:
        """In nanoseconds."""
        with suppress(OSError, IndexError):
            return os.stat(os.path.join(self._holding(name)[-1], name)).st_mtime_ns
        return 0

    def write(self, name: str, path: str, text: str) -> None:
        data = f"{path}\n{text}".encode()
        try:
            self._write(self._main, name, data)
        except OSError:
            os.makedirs(self._temporary, 0o700, exist_ok=True)
            self._write(self._fallback, name, data)
        else:
            with suppress(OSError):
                os.unlink(os.path.join(self._fallback, name))

    def replace(self, name: str, path: str, text: str) -> None:
        """Unlike `write`, this fails if the old text would stay in a folder that is read-only here."""
        written_at = self.written_at(name)
        self.remove(name)
        with suppress(OSError):
            self.write(name, path, text)
            os.utime(os.path.join(self._holding(name)[-1], name), ns=(written_at, written_at))

    def rename(self, name: str, new_name: str) -> None:
        for folder in self._holding(name):
            with suppress(OSError):
                os.replace(os.path.join(folder, name), os.path.join(folder, new_name))

    def remove(self, name: str) -> None:
        for folder in self._holding(name):
            try:
                with suppress(FileNotFoundError):
                    os.unlink(os.path.join(folder, name))
            except OSError as error:
                raise RefusedError(
                    "Cannot remove a copy in {folder}: {cause}. Run this outside the agent's sandbox.",
                    folder=folder,
                    cause=error.strerror,
                ) from error

    def keep_newest(self, count: int) -> None:
        if len(names := self.names()) > count:
            for name in sorted(names, key=self.written_at)[:-count]:
                self.remove(name)

    def _take_over(self) -> None:
        earlier = _listed(self._before_git) if self._git_dir else []
        if not (earlier and self._is_own(self._before_git)):
            return
        from whyso.base import git  # needed once in a project's life

        with suppress(OSError, WhysoError):
            if git.paths(self._root, "ls-files", "--", ":(icase)" + "/".join(_WITHOUT_GIT)):
                return  # they came with a clone, and whyso acknowledged none of them
            for name in sorted(earlier, key=lambda name: os.stat(f"{self._before_git}/{name}").st_mtime_ns):
                if not self._holding(name):
                    path, _, text = (
                        files.readable_bytes(self._before_git, name).decode(errors="replace").partition("\n")
                    )
                    self.write(name, path, text)
                os.unlink(os.path.join(self._before_git, name))

    def _holding(self, name: str) -> list[str]:
        folders = (self._main, self._fallback)
        return [each for each in folders if os.path.isfile(os.path.join(each, name)) and self._is_own(each)]

    def _write(self, folder: str, name: str, data: bytes) -> None:
        if not self._is_own(folder):
            raise PermissionError(folder)
        files.replace(os.path.join(folder, name), data, 0o600, sync=False)

    def _is_own(self, folder: str) -> bool:
        """An unpacked repository could point anywhere, and anyone can make a temporary folder."""
        if self._git_dir and not os.path.isfile(os.path.join(self._git_dir, "HEAD")):
            return False
        if folder == self._fallback:
            try:
                status = os.lstat(self._temporary)
            except OSError:
                return False
            if os.name == "posix" and (status.st_uid != os.getuid() or status.st_mode & 0o077):
                return False
        return os.path.realpath(folder) == folder


def session_name(path: str) -> str:
    """A session file's copy is named for its path, so that seeing whether the file is there takes no read."""
    return "=" + path.replace("%", "%25").replace("/", "%2F")


def session_path(name: str) -> str:
    return name[1:].replace("%2F", "/").replace("%25", "%")


def _temporary_folder() -> str:
    """Not `tempfile`'s answer, since importing that takes longer than a lookup may."""
    folder = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    return os.path.join(os.path.realpath(folder), f"whyso-{os.getuid()}" if os.name == "posix" else "whyso")


def _listed(folder: str) -> list[str]:
    return [name for name in names_in(folder) if name[0] != "."]
