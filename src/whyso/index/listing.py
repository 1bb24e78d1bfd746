"""Listing the folders in which a record may lie that git does not know of yet.

A folder's listing is remembered until the folder changes, so a warm command pays one `stat` for each.
"""

import heapq
import os
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from whyso.base.errors import WhysoError
from whyso.base.layout import DAILY_LOGS, DRAFTS, MEMORY, inside
from whyso.formats import places

_USUAL_FOLDERS = set("doc docs documentation architecture design memory memory-bank specs openspec".split())
_SKIPPED_FOLDERS = set(".git .hg .svn .jj .cache .memory .devcodex .next .gradle .yarn".split())
_PRIVATE_FOLDERS = {".whyso/cache", ".whyso/state", "memory/L4_raw_sessions"}
# whyso writes here, so it looks here even if one is a link or a repository of its own.
OWN_FOLDERS = (".whyso", ".whyso/staged", MEMORY, DAILY_LOGS, DRAFTS)
_FOREIGN_SIGNS = {".git", "pyvenv.cfg", "CACHEDIR.TAG"}
_MOST_FOLDERS_IN_GIT = 250  # git lists the rest, once they are added
_MOST_FOLDERS = 4_000
# A change in the same clock tick as a listing would go unseen.
_SETTLING_NANOSECONDS = 50_000_000

# By folder: when it changed, what was made of its files, and the folders in it, each with its rank.
Listings = dict[str, tuple[int, Any, list[tuple[int, str]]]]
_RECORDS, _USUAL, _TOP, _OTHER = range(4)


class Walk(NamedTuple):
    root: str
    is_in_git: bool
    classify: Callable[[list[str]], Any]  # given a folder's files

    def listings(self, first: Iterable[str], known: Listings) -> Listings:
        """The `first` folders, then those most likely to hold records, the shallowest first."""
        listings: Listings = {}
        queue = [(_RECORDS - 1, 0, folder) for folder in sorted({"", *OWN_FOLDERS, *first})]
        room = _MOST_FOLDERS_IN_GIT if self.is_in_git else _MOST_FOLDERS
        while queue:
            rank, depth, folder = heapq.heappop(queue)
            if rank >= _RECORDS and len(listings) >= room:
                break
            if folder not in listings and (listing := self._listing(folder, known)):
                listings[folder] = listing
                for inner_rank, inner in listing[2][:room]:
                    heapq.heappush(queue, (inner_rank, depth + 1, inner))
        return listings

    def _listing(self, folder: str, known: Listings) -> tuple[int, Any, list[tuple[int, str]]] | None:
        try:
            status = os.stat(f"{self.root}/{folder}")
        except OSError:
            return None
        stamp = status.st_ctime_ns + status.st_mtime_ns
        if folder in known and known[folder][0] == stamp:
            return known[folder]
        is_settled = abs(time.time_ns() - status.st_mtime_ns) > settling_time(status)
        paths, folders = contents(self.root, folder)
        ranked = sorted((_rank(each), each) for each in folders)
        worth_a_look = [each for each in ranked if each[0] < _OTHER or not self.is_in_git]
        return (
            stamp if is_settled else 0,
            self.classify(paths),
            worth_a_look[: _MOST_FOLDERS_IN_GIT if self.is_in_git else None],
        )


def settling_time(status: os.stat_result) -> int:
    """How long after a change another could still get the same time; some disks keep whole seconds."""
    return _SETTLING_NANOSECONDS if status.st_mtime_ns % 1_000_000_000 else 2_000_000_000


def contents(root: str, folder: str) -> tuple[list[str], list[str]]:
    """The paths of a folder's files, and of its folders, among them links that are named for decisions."""
    try:
        with os.scandir(inside(root, folder)) as scan:
            items = {item.name: _is_folder(item, folder) for item in scan}
    except (OSError, WhysoError):
        return [], []
    if folder and folder not in OWN_FOLDERS and not _FOREIGN_SIGNS.isdisjoint(items):
        return [], []
    prefix = f"{folder}/" if folder else ""
    folders = [
        prefix + name for name, is_folder in items.items() if is_folder and name not in _SKIPPED_FOLDERS
    ]
    return [prefix + name for name, is_folder in items.items() if not is_folder], [
        each
        for each in folders
        if each not in _PRIVATE_FOLDERS
        and (each.startswith(DAILY_LOGS) or not places.is_foreign(each.lower()))
    ]


def _is_folder(item: os.DirEntry[str], parent: str) -> bool:
    if not item.is_symlink():
        return item.is_dir()
    # Not one inside such a folder, which could lead round in a circle.
    return (
        places.is_adr_folder(item.name.lower()) and not places.is_adr_folder(parent.lower()) and item.is_dir()
    )


def _rank(folder: str) -> int:
    names = folder.lower().split("/")
    if places.is_adr_folder(folder.lower()) or folder.startswith(DAILY_LOGS):
        return _RECORDS
    if not _USUAL_FOLDERS.isdisjoint(names) or folder[0] == ".":
        return _USUAL if len(names) < 3 else _TOP
    return _TOP if len(names) == 1 else _OTHER
