"""The entry that an id once named.

An entry that carries no id gets one from its path, title and date, so an edit or a rename gives it another.
An old id is recognised from what the index saw change, from other readings of the text, and from git.
"""

import marshal
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property

from whyso.base import files, git, limits, secrets
from whyso.base.entries import Entry, derived_id
from whyso.base.errors import WhysoError
from whyso.base.text import folded, shorten
from whyso.base.vocabulary import Layer
from whyso.formats import kinds, labels, markdown, places
from whyso.formats.escaping import canonical
from whyso.formats.format import Format
from whyso.index.catalog import Catalog

_MEMO = "former ids"
_MOST_COMMITS = 5_000
_MOST_BYTES = 64 * limits.MB
_MOST_COMPARED = 200  # edited entries of one file that are compared by their words
_CHOSEN = (
    r"(?is)\*\*chosen\W+?\s(.*?)(?:\n\W*\*\*(?:decided.by|justification|outcome|evidence|ref|supersedes)|\Z)"
)


def remember(catalog: Catalog, removed: Sequence[Entry], first_new_row: int) -> None:
    """Note which of the entries just read are the `removed` ones under new ids."""
    added = catalog.select("row >= ? AND layer IN ('adr', 'log')", first_new_row)
    if renamed := _paired(removed, added):
        known = catalog.cached(_MEMO) or {}
        known = {old: renamed.get(new, new) for old, new in known.items()} | renamed
        catalog.database.execute("INSERT OR REPLACE INTO memo VALUES (?, ?)", (_MEMO, marshal.dumps(known)))


class FormerIds:
    """Make one for each state of the catalog: it keeps what it has worked out."""

    def __init__(self, catalog: Catalog, root: str) -> None:
        self._catalog, self._root = catalog, root

    def current(self, former: str) -> str:
        """The id that the entry has now; empty if no entry had `former`."""
        if remembered := (self._catalog.cached(_MEMO) or {}).get(former):
            return str(remembered)
        return self._by_reading.get(former) or self._by_history.get(former, "")

    @cached_property
    def _entries(self) -> list[Entry]:
        lacks_id = "layer IN ('journal', 'daily') AND NOT instr(field_names, '|Id|')"
        return self._catalog.select(f"NOT is_copy AND (layer IN ('adr', 'log') OR {lacks_id})")

    @cached_property
    def _by_reading(self) -> dict[str, str]:
        found: dict[str, str] = {}
        repeats: Counter[str] = Counter()
        for entry in sorted(self._entries, key=lambda entry: entry.line):
            for former in _other_readings(entry):
                repeats[former] += 1  # a title that a file repeats is told apart by counting
                found[former if repeats[former] == 1 else derived_id(former, str(repeats[former]))] = entry.id
        return found

    @cached_property
    def _by_history(self) -> dict[str, str]:
        editable = [entry for entry in self._entries if entry.layer in (Layer.ADR, Layer.LOG)]
        found: dict[str, str] = {}
        by_path: dict[str, list[Entry]] = {}
        for entry in editable:
            by_path.setdefault(entry.path, []).append(entry)
        for path, old in self._versions(set(by_path)) if editable else ():
            renamed = _paired(old, by_path.get(path, editable))
            present = {entry.id for entry in by_path.get(path, editable)}
            for entry in old:
                if now := renamed.get(entry.id) or (entry.id in present and entry.id):
                    found = dict.fromkeys((entry.id, *_other_readings(entry)), now) | found
        return found

    def _versions(self, paths: set[str]) -> Iterator[tuple[str, list[Entry]]]:
        """The committed versions of record files, newest first, that had a line which no later one has."""
        seen: dict[str, set[str]] = {}
        room = _MOST_BYTES
        try:
            blobs = self._earlier_blobs(paths)
            for start in range(0, len(blobs), 20):
                batch = blobs[start : start + 20]
                contents = git.contents(self._root, [blob for blob, _, _ in batch])
                for (_, path, kind), data in zip(batch, contents, strict=True):
                    if (room := room - len(data)) < 0:
                        return
                    if path not in seen:
                        seen[path] = set(files.read(self._root, path).split("\n") if path in paths else ())
                    text = files.plain_newlines(data.decode("utf-8-sig", "replace"))
                    if not seen[path].issuperset(lines := text.split("\n")):
                        seen[path].update(lines)
                        yield path, list(kinds.distinct(kind.parse(secrets.safe(text), path, 1)))
        except WhysoError:  # no git, no commit yet, or a version that is past a limit
            return

    def _earlier_blobs(self, paths: set[str]) -> list[tuple[str, str, Format]]:
        listing = ("--raw", "-z", "--no-abbrev", "--no-renames", "--diff-filter=MD")
        documents = ("--", *(f":(icase)*{ending}" for ending in places.DOCUMENT_ENDINGS))
        output = git.run(self._root, "diff-index", *listing, "HEAD", *documents)
        output += git.run(self._root, "log", f"-{_MOST_COMMITS}", "--format=", *listing, *documents)
        names = self._catalog.files()
        found = []
        for blob, path in dict.fromkeys(
            re.findall(r":\d+ \d+ (\w+) \w+ [MD]\0([^\0]+)", os.fsdecode(output))
        ):
            kind = kinds.named(names[path]) if path in paths else kinds.format_of(path)
            if path not in names and (kind or places.may_be_adr(places.place_of(path.lower()))):
                found.append((blob, path, kind or kinds.ADR))
            elif kind and path in paths:
                found.append((blob, path, kind))
        return found


def _paired(old: Sequence[Entry], new: Sequence[Entry]) -> dict[str, str]:
    """For each old id that is gone, the id that came in its place."""
    old_ids, new_ids = {entry.id for entry in old}, {entry.id for entry in new}
    gone = [entry for entry in old if entry.id not in new_ids and entry.listed]
    come = [entry for entry in new if entry.id not in old_ids and entry.listed]
    holders: dict[tuple[str, ...], list[Entry]] = {}
    for entry in come if gone else ():
        for key in _keys(entry):
            holders.setdefault(key, []).append(entry)
    paired = {}
    for entry in gone if come else ():
        sole = (found[0] for key in _keys(entry) if len(found := holders.get(key, [])) == 1)
        if same := next(sole, None) or (len(gone) * len(come) <= _MOST_COMPARED and _most_alike(entry, come)):
            paired[entry.id] = same.id
    return paired


def _keys(entry: Entry) -> Iterator[tuple[str, ...]]:
    """What shows two versions to be one entry, the surest first."""
    body = canonical(markdown.prose_of(entry.text))
    if entry.layer == Layer.ADR:
        yield "file", entry.path
    yield "text", folded(entry.title), body
    if entry.label[:1].isalpha():
        yield "label", entry.path, entry.label
    if len(body) > 10:
        yield "body", entry.date, body
    yield "title", folded(entry.title), entry.date or entry.path


def _most_alike(entry: Entry, others: list[Entry]) -> Entry | None:
    """For an edit of both title and text, or of an entry that is only one line."""
    words = re.findall(r"[a-z\d]+|\w", entry.text[:2000].lower())

    def likeness(other: Entry) -> float:
        return SequenceMatcher(
            None, words, re.findall(r"[a-z\d]+|\w", other.text[:2000].lower()), False
        ).ratio()

    near = (each for each in others if each.path == entry.path or (each.label == entry.label != ""))
    best = max(near, key=likeness, default=None)
    return best if best and likeness(best) >= 0.7 else None


def _other_readings(entry: Entry) -> set[str]:
    """The ids that the entry, or a part of it, gets from its text as written and from any date in it."""
    fields, lines = entry.fields, entry.text.split("\n")
    if entry.layer == Layer.DAILY:
        return {derived_id(folded(entry.title), entry.date, entry.time, folded(fields.get("Conclusion", "")))}
    found = set()
    if chosen := re.search(_CHOSEN, entry.text):
        question = folded(fields.get("Question", entry.title))
        found = {derived_id(question, entry.date, folded(each)) for each in (chosen[1], entry.choice)}
    headings = [line for line in lines[1:] if line[:1] == "#"]
    openings = [lines[0], *headings[: 1 if entry.layer == Layer.ADR else 30]]
    titles = {entry.title, *(title for line in openings for title in _titles(line))}
    dates = {"", entry.date, *list(filter(None, map(labels.date_in, lines[:30])))[:3]}
    place = entry.path.rpartition("/")[2] if entry.layer == Layer.ADR else entry.path
    homes = {place, entry.path.rpartition("/")[2]} if "decisions/" in entry.path else {place}
    return found | {
        derived_id(each, folded(shorten(title[:1000], 200)), date)
        for each in homes
        for title in titles
        for date in dates
    }


def _titles(line: str) -> Iterator[str]:
    """A line's words, with and without the label and date that open it."""
    words = re.sub(r"^(?:#+|[-*+]|\d+[.)]) +", "", line).strip()
    bold = re.match(r"\*\*(.+?)\*\*", words)
    for each in (words, bold[1]) if bold else (words,):
        yield each
        yield labels.marks(each, as_written=True).title
