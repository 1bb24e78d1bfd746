"""Finding a project's records with no settings, without walking all of a large repository.

A file's path shows its format, or that it may be an ADR; a few files of each such folder are then read.
Tracked files come from git, remembered until its index changes, and the others from `listing`.
"""

import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from whyso.base import files, limits, settings
from whyso.base.errors import WhysoError
from whyso.base.layout import DAILY_LOGS, DRAFTS, FACTS, RULES, SETTINGS, Layout
from whyso.formats import kinds, places
from whyso.formats.session import location
from whyso.index import listing

_SAMPLES = 5  # files read of a folder that may hold ADRs
_MOST_WATCHED = 50
_MOST_UNNUMBERED_FOLDERS = 100

# What the last look saw. Plain values, so that the catalog can keep it.
Memo = dict[str, Any]


class Sources(NamedTuple):
    kinds: dict[str, str]  # the format's name by path, relative to the root
    boundaries: dict[str, str]  # by format, for those kept outside the root


def discover(layout: Layout, memo: Memo) -> tuple[Sources, Memo]:
    """The files that hold records, and the memo to pass next time."""
    root = layout.root
    stamps = [_fingerprint(root, name) for name in (SETTINGS, ".adr-dir")]
    if memo.get("settings") != stamps:
        memo = {"settings": stamps, "globs": named_sources(root)}
    watched = {
        path: stamp for path, stamp in memo.get("watched", {}).items() if _fingerprint(root, path) == stamp
    }
    finder = _Finder(root, memo["globs"], memo.get("others", b""), watched)
    if watched != memo.get("watched", {}):
        memo = {"settings": stamps, "globs": memo["globs"]}
    tracked = _tracked(layout, finder, memo.get("tracked"))
    found = dict(tracked[2])
    walk = listing.Walk(root, bool(layout.git_dir), finder.records)
    listings = walk.listings([*tracked[3], *map(_fixed_folder, finder.globs)], memo.get("listings", {}))
    for _, records, _ in listings.values():
        found.update(records)
    if RULES not in found and FACTS not in found and DAILY_LOGS not in listings:
        # `memory/` may be a source package.
        found = {path: kind for path, kind in found.items() if kind != kinds.SOP.name}
    if layout.is_linked_worktree:
        for path, kind in finder.records(listing.contents(layout.main_root, DRAFTS)[0]).items():
            found[layout.relative(os.path.join(layout.main_root, path))] = kind
    home = location.session_home(layout)
    sessions = [layout.relative(path) for path in location.session_files(home)]
    found.update(dict.fromkeys(filter(_is_text, sessions), kinds.SESSION.name))
    sources = Sources(found, {kinds.SESSION.name: home.boundary, kinds.DRAFT.name: layout.main_root})
    seen = {
        "listings": listings,
        "tracked": tracked,
        "others": bytes(finder.others),
        "watched": finder.watched,
    }
    return sources, memo | seen


def named_sources(root: str) -> list[str]:
    """The globs of the `sources` setting, and the folder that `.adr-dir` names."""
    try:
        globs = settings.load(root).sources
    except WhysoError:
        globs = ()  # every command that needs the settings reports this
    return [each.removeprefix("./").rstrip("/") for each in (*globs, named_adr_folder(root)) if each]


def named_adr_folder(root: str) -> str:
    """The folder that `.adr-dir` names, if that is in the project."""
    try:
        named = os.path.normpath(files.read(root, ".adr-dir").strip()).replace(os.sep, "/")
    except WhysoError:
        return ""
    is_elsewhere = named.startswith(("..", "/")) or os.path.splitdrive(named)[0]
    return named if named != "." and _is_text(named) and not is_elsewhere else ""


def document_text(root: str, path: str) -> str:
    """As Markdown; empty if it cannot be read or is too long for one decision."""
    from whyso.formats.other_markup import as_markdown

    try:
        return as_markdown(files.read(root, path, limits.MB), path)
    except (WhysoError, OSError):
        return ""


class _Finder:
    """Tells the records among paths."""

    def __init__(self, root: str, globs: list[str], others: bytes, watched: dict[str, int]) -> None:
        self.root, self.globs = root, globs
        # Checksums of the files that proved to be no ADRs, packed, as there may be thousands.
        self.others = bytearray(others)
        self.watched = dict(watched)  # the last few numbered ones, which may be half written

    @cached_property
    def _known_others(self) -> set[bytes]:
        return {bytes(self.others[at : at + 4]) for at in range(0, len(self.others), 4)}

    def records(self, paths: Iterable[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        numbered: dict[str, list[str]] = {}
        unnumbered: dict[str, list[str]] = {}
        endings = tuple({ending for each in kinds.FORMATS for ending in each.endings})
        named = re.compile("|".join(map(glob_pattern, self.globs)) or "(?!)")
        # A name that is not text can be neither stored nor shown.
        for path in filter(_is_text, (path for path in paths if path.lower().endswith(endings))):
            kind = kinds.format_of(path, is_named=bool(named.match(path)))
            place = places.place_of(path.lower())
            if path in self.globs and kind in (None, kinds.ADR) and not places.is_numbered(place):
                kind = kinds.NAMED
            if kind in (None, kinds.LOG) and place.name.endswith(kinds.ADR.endings):
                home = "/".join(path.split("/")[: -2 if places.is_folder_page(place.name) else -1])
                if places.may_be_adr(place):
                    numbered.setdefault(home, []).append(path)
                elif not kind and places.may_be_unnumbered_adr(place):
                    unnumbered.setdefault(home, []).append(path)
            if kind:
                found[sys.intern(path)] = kind.name  # an interned path is stored only once
        return found | dict.fromkeys(self._adrs_by_text(numbered, unnumbered), kinds.ADR.name)

    def _adrs_by_text(
        self, numbered: dict[str, list[str]], unnumbered: dict[str, list[str]]
    ) -> Iterator[str]:
        """Both hold documents by their folder."""
        for folder, paths in numbered.items():
            if not folder.startswith("."):
                yield from self._adrs_among(sorted(paths))
            elif self._share(sorted(paths)) > 0.6:
                # Agent tools number their plans and logs, which may have a section on a decision.
                yield from filter(self._has_status, paths)
        sets = sorted(
            (folder.count("/"), sorted(paths))
            for folder, paths in unnumbered.items()
            if len(paths) > (2 if folder else 7)  # most projects have a few documents at the top
        )
        for _, paths in sets[:_MOST_UNNUMBERED_FOLDERS]:
            if self._share(paths) > 0.7:
                yield from (path for path in paths if self._is_adr(path) or self._has_status(path))

    def _share(self, paths: list[str]) -> float:
        samples = paths[:: -max(1, len(paths) // _SAMPLES)][:_SAMPLES]
        return sum(map(self._is_adr, samples)) / len(samples)

    def _has_status(self, path: str) -> bool:
        from whyso.formats import adr

        return adr.has_status(document_text(self.root, path))

    def _adrs_among(self, paths: list[str]) -> list[str]:
        """All of a folder's numbered files if most are ADRs. If some are, those, and those with a status."""
        share = self._share(paths)
        if share > 0.6 or not share:
            return paths if share else []
        is_a_set = sum(map(self._is_adr, paths)) > len(paths) / 4
        return [path for path in paths if self._is_adr(path) or (is_a_set and self._has_status(path))]

    def _is_adr(self, path: str) -> bool:
        fingerprint = _fingerprint(self.root, path)
        checksum = zlib.crc32(os.fsencode(f"{fingerprint}{path}")).to_bytes(4)
        if checksum in self._known_others:
            return False
        from whyso.formats import adr

        if adr.is_record(document_text(self.root, path)):
            return True
        self.others += checksum
        self._known_others.add(checksum)
        if places.may_be_adr(places.place_of(path.lower())):
            self.watched = dict([*self.watched.items(), (path, fingerprint)][-_MOST_WATCHED:])
        return False


# The fingerprint of git's index, a checksum of its paths, the records among them, and the ADRs' folders.
_Tracked = tuple[int, int, dict[str, str], list[str]]


def _tracked(layout: Layout, finder: _Finder, known: _Tracked | None) -> _Tracked:
    fingerprint = _fingerprint(layout.git_dir, "index") if layout.git_dir else 0
    if not fingerprint:
        return 0, 0, {}, []
    if known and known[0] == fingerprint:
        return known
    from whyso.base import git  # 5 ms, which a warm command is spared

    patterns = {f":(icase)*{ending}" for each in kinds.FORMATS for ending in each.endings}
    try:
        listed = git.run(layout.root, "ls-files", "-z", "--", *patterns)
    except git.GitError:
        listed = b""
    if known and known[1] == zlib.crc32(listed):
        return fingerprint, *known[1:]
    found = finder.records(os.fsdecode(listed).split("\0"))
    # The next ADR will be written beside these.
    adrs = (path.rpartition("/") for path, kind in found.items() if kind == kinds.ADR.name)
    folders = {
        os.path.dirname(folder) if places.is_folder_page(name.lower()) else folder for folder, _, name in adrs
    }
    return fingerprint, zlib.crc32(listed), found, sorted(folders)[:100]


def glob_pattern(glob: str) -> str:
    """For the files that a glob names, and all below a folder that it names."""
    marks = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?)", re.sub(r"(?:\*\*/)+", "**/", glob))
    return "".join(marks.get(part) or re.escape(part) for part in parts) + "(?:/|$)"


def _fixed_folder(glob: str) -> str:
    fixed = re.split(r"[*?]", glob)[0]
    return os.path.dirname(fixed) if fixed != glob or glob.lower().endswith(kinds.ADR.endings) else glob


def _fingerprint(folder: str, name: str) -> int:
    try:
        return files.fingerprint(os.stat(os.path.join(folder, name)))
    except OSError:
        return 0


def _is_text(path: str) -> bool:
    return path.replace("\u3000", " ").replace("\xa0", " ").isprintable()
