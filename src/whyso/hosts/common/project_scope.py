"""Which folders are this project's, and which folder each of a host's transcripts was started in."""

import marshal
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from whyso.base import git_state, layout
from whyso.base.layout import names_in
from whyso.hosts.common import jsonl
from whyso.hosts.common.transcript import Source, file_source

# By a host's folder: its fingerprint, its subfolders, and its transcripts by where they were started.
_Listing = tuple[int, list[str], dict[str, list[str]]]
_WORTH_REMEMBERING = 20
_SETTLED_SECONDS = 2
_LONGEST_SLUG = 200


class Scope:
    """A project is its worktrees and their subfolders, bar the projects nested in them."""

    def __init__(self, where: layout.Layout, warn: Callable[[str], object]) -> None:
        self.layout = where
        self.warn = warn
        self.roots = {where.root, where.main_root, *git_state.linked_worktrees(where.git_dir)}
        self._prefixes = tuple(os.path.normcase(os.path.join(root, "")) for root in self.roots)
        self._verdicts: dict[str, bool] = {}
        self._memo: dict[str, _Listing] | None = None
        self._memo_path = os.path.join(layout.user_cache(), "transcript-folders.1")
        self._files_opened = 0
        self._is_memo_behind = False

    def owns(self, folder: str) -> bool:
        if folder not in self._verdicts:
            self._verdicts[folder] = self._owns_real(_real(folder))
        return self._verdicts[folder]

    def started_here(self, top: str, keys: Sequence[str], depth: int) -> Iterator[str]:
        """The project's `.jsonl` files, to `depth` folders below `top`. `keys` lead to a row's folder."""
        try:
            status = os.stat(top)
        except OSError:
            return
        _, subfolders, by_start = self._listing(top, status, keys)
        for start, names in by_start.items():
            if self._owns_real(start):
                yield from (os.path.join(top, name) for name in names)
        for name in subfolders if depth else ():
            yield from self.started_here(top + os.sep + name, keys, depth - 1)

    def filed_by_slug(self, host: str, projects: str) -> Iterator[Source]:
        """The transcripts of a host that keeps a folder for each project, named after its path."""
        ours = tuple(_letters(root[:_LONGEST_SLUG]) for root in self.roots)
        for slug in names_in(projects):
            if _letters(slug).startswith(ours):  # many paths share a slug, so the rows decide
                for path in self.started_here(os.path.join(projects, slug), ("cwd",), depth=4):
                    below = path[len(projects) :].split(os.sep)[2:]
                    is_subagent = "subagents" in below or below[-1].startswith("agent-")
                    yield from file_source(
                        host, path, below[-1].removesuffix(".jsonl"), is_subagent=is_subagent
                    )

    def remember(self) -> None:
        """Keep the listings, in one file for all of the user's projects, once they are costly to make."""
        from whyso.base.files import replace  # late, since every hook imports this module

        is_worth_it = self._files_opened >= _WORTH_REMEMBERING or os.path.exists(self._memo_path)
        if self._memo and self._is_memo_behind and is_worth_it:
            kept = {folder: listing for folder, listing in self._memo.items() if os.path.isdir(folder)}
            with suppress(OSError):  # a sandbox may forbid it, which only costs time
                os.makedirs(layout.user_cache(), mode=0o700, exist_ok=True)
                replace(self._memo_path, marshal.dumps(kept), 0o600)

    def _owns_real(self, folder: str) -> bool:
        if not os.path.normcase(folder + os.sep).startswith(self._prefixes):
            return False
        # A folder that is gone from a mere parent of projects may have been one of them.
        if not self.layout.git_dir and not os.path.isdir(folder):
            return False
        marks = (".git",) if self.layout.git_dir else (".git", ".whyso", layout.JOURNAL)
        for above in layout.ancestors(folder):
            if os.path.normcase(os.path.join(above, "")) in self._prefixes:
                return True
            if layout.is_generic_agent(above) or any(os.path.exists(f"{above}/{mark}") for mark in marks):
                break
        return False

    def _listing(self, folder: str, status: os.stat_result, keys: Sequence[str]) -> _Listing:
        from whyso.base.files import fingerprint

        if self._memo is None:
            self._memo = _load_memo(self._memo_path)
        stamp = fingerprint(status)
        earlier = self._memo.get(folder, (0, [], {}))
        if earlier[0] == stamp:
            return earlier
        # A folder may change again within one tick of its clock, and a new file may not say where it is yet.
        is_final = time.time() - status.st_mtime > _SETTLED_SECONDS
        known = {name: start for start, names in earlier[2].items() for name in names}
        subfolders, by_start = [], dict[str, list[str]]()
        for name in names_in(folder):
            path = os.path.join(folder, name)
            if not name.endswith(".jsonl"):
                subfolders += [name] if os.path.isdir(path) else []
            elif start := known.get(name) or self._ask(path, keys):
                by_start.setdefault(start, []).append(name)
            else:
                is_final = False
        self._memo[folder] = (stamp if is_final else 0, subfolders, by_start)
        self._is_memo_behind |= self._memo[folder] != earlier
        return self._memo[folder]

    def _ask(self, path: str, keys: Sequence[str]) -> str:
        self._files_opened += 1
        try:
            return (
                _real(jsonl.string(jsonl.first_row_with(path, *keys), *keys)) if os.path.isfile(path) else ""
            )
        except OSError:
            return ""


def _letters(path: str) -> str:
    """What a path and its slug have in common."""
    return re.sub("[^a-zA-Z0-9]+", "", path).lower()


def _real(folder: str) -> str:
    try:
        return os.path.realpath(folder) if os.path.isabs(folder) else ""
    except ValueError:
        return ""


def _load_memo(path: str) -> dict[str, _Listing]:
    with suppress(OSError, ValueError, EOFError, TypeError), open(path, "rb") as file:
        return dict(marshal.loads(file.read()))
    return {}
