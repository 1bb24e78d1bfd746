"""Finding a project's records with no settings, without walking all of a large repository.

Tracked files come from git, remembered until its index changes. Untracked ones are looked for in the usual
places, and a folder's listing is remembered until the folder changes.
"""

import os
import sys
import time
from collections import deque
from typing import Any, NamedTuple

from whyso.base import files, git_state
from whyso.base.errors import WhysoError
from whyso.base.layout import DAILY_LOGS, DRAFTS, FACTS, MEMORY, RULES, Layout, inside
from whyso.formats import kinds, places
from whyso.formats.session import location

_USUAL_FOLDERS = {"doc", "docs", "documentation", "architecture", "design", "memory", *places.ADR_FOLDERS}
_SKIPPED_FOLDERS = set(".git .hg .svn .jj .cache .memory .devcodex .next .gradle .yarn".split())
_PRIVATE = {".whyso/cache", ".whyso/state", "memory/L4_raw_sessions"}
# whyso writes here, so it looks here even if one is a link or a repository of its own.
_OWN_FOLDERS = (MEMORY, DAILY_LOGS, DRAFTS)
_FOREIGN_SIGNS = {".git", "pyvenv.cfg", "CACHEDIR.TAG"}
_DEEPEST = 6
_MOST_UNUSUAL_FOLDERS = 2_000
# A change in the same clock tick as a listing would go unseen.
_SETTLING_NANOSECONDS = 50_000_000

# What the last look saw. Plain values, so that the catalog can keep it.
Memo = dict[str, Any]


class Sources(NamedTuple):
    kinds: dict[str, str]  # by path, relative to the root
    boundaries: dict[str, str]  # by kind, for those kept outside the root


def discover(layout: Layout, memo: Memo) -> tuple[Sources, Memo]:
    """The files that hold records, and the memo to pass next time."""
    adr_folder = named_adr_folder(layout.root)
    if memo.get("adr") != adr_folder:
        memo = {}
    listings = _walk(layout, adr_folder, memo.get("listings", {}))
    tracked = _tracked(layout, adr_folder, memo.get("tracked"))
    found = dict(tracked[1])
    for listing in listings.values():
        found.update(listing[1])
    if RULES not in found and FACTS not in found and DAILY_LOGS not in listings:
        # `memory/` may be a source package.
        found = {path: kind for path, kind in found.items() if kind != kinds.SOP.name}
    if layout.is_linked_worktree:
        for path, kind in _list(layout.main_root, DRAFTS, "")[0].items():
            found[layout.relative(os.path.join(layout.main_root, path))] = kind
    home = location.session_home(layout)
    sessions = [layout.relative(path) for path in location.session_files(home)]
    found.update(dict.fromkeys(filter(_is_text, sessions), kinds.SESSION.name))
    sources = Sources(found, {kinds.SESSION.name: home.boundary, kinds.DRAFT.name: layout.main_root})
    return sources, {"adr": adr_folder, "listings": listings, "tracked": tracked}


def named_adr_folder(root: str) -> str:
    """The folder that `.adr-dir` names, if that is in the project."""
    if not os.path.exists(os.path.join(root, ".adr-dir")):
        return ""
    try:
        named = os.path.normpath(files.read(root, ".adr-dir").strip()).replace(os.sep, "/")
    except WhysoError:
        return ""
    is_elsewhere = named.startswith(("..", "/")) or os.path.splitdrive(named)[0]
    return named if named != "." and _is_text(named) and not is_elsewhere else ""


def _walk(layout: Layout, adr_folder: str, known: Memo) -> Memo:
    listings: Memo = {}
    queue = deque((folder, True) for folder in dict.fromkeys(("", adr_folder, *_OWN_FOLDERS)))
    unusual = 0
    now = time.time_ns()
    while queue:
        folder, is_usual = queue.popleft()
        if folder in listings:
            continue
        try:
            status = os.stat(f"{layout.root}/{folder}")
        except OSError:
            continue
        listing = known.get(folder)
        if not listing or listing[0] != status.st_ctime_ns + status.st_mtime_ns:
            settled = abs(now - status.st_mtime_ns) > settling_time(status)
            stamp = status.st_ctime_ns + status.st_mtime_ns if settled else 0
            listing = (stamp, *_list(layout.root, folder, adr_folder))
        listings[folder] = listing
        for name in listing[2] if folder.count("/") < _DEEPEST else ():
            usual = name.lower() in _USUAL_FOLDERS or (is_usual if folder else name[0] == ".")
            unusual += not usual
            if usual or (unusual <= _MOST_UNUSUAL_FOLDERS and not (layout.git_dir and folder)):
                queue.append((f"{folder}/{name}" if folder else name, usual))
    return listings


def settling_time(status: os.stat_result) -> int:
    """How long after a change another could still get the same time; some disks keep whole seconds."""
    return _SETTLING_NANOSECONDS if status.st_mtime_ns % 1_000_000_000 else 2_000_000_000


def _list(root: str, folder: str, adr_folder: str) -> tuple[dict[str, str], list[str]]:
    """A folder's records with their kinds, and the folders in it that are worth a look."""
    try:
        with os.scandir(inside(root, folder)) as scan:
            items = {item.name: item.is_dir(follow_symlinks=False) for item in scan}
    except (OSError, WhysoError):
        return {}, []
    if folder and folder not in _OWN_FOLDERS and not _FOREIGN_SIGNS.isdisjoint(items):
        return {}, []
    prefix = f"{folder}/" if folder else ""
    skipped = _SKIPPED_FOLDERS | places.FOREIGN_FOLDERS
    below = [name for name, is_folder in items.items() if is_folder and name not in skipped]
    paths = [prefix + name for name, is_folder in items.items() if not is_folder]
    return _records(paths, adr_folder), sorted(name for name in below if prefix + name not in _PRIVATE)


def _tracked(
    layout: Layout, adr_folder: str, known: tuple[int, dict[str, str]] | None
) -> tuple[int, dict[str, str]]:
    if not (status := git_state.index_status(layout.git_dir)):
        return 0, {}
    fingerprint = files.fingerprint(status)
    if known and known[0] == fingerprint:
        return known
    from whyso.base import git

    patterns = {f":(icase)*{ending}" for each in kinds.FORMATS for ending in each.endings}
    try:
        listed = git.run(layout.root, "ls-files", "-z", "--", *patterns)
    except git.GitError:
        return fingerprint, {}
    return fingerprint, _records(os.fsdecode(listed).split("\0"), adr_folder)


def _records(paths: list[str], adr_folder: str) -> dict[str, str]:
    # A name that is not text can be neither stored nor shown. An interned one is stored only once.
    return {
        sys.intern(path): found.name
        for path in paths
        if (found := kinds.format_of(path, adr_folder)) and _is_text(path)
    }


def _is_text(path: str) -> bool:
    return path.replace("\u3000", " ").replace("\xa0", " ").isprintable()
