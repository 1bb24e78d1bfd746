"""The kinds of file that hold records: how a path shows its kind, and which module reads it."""

import re
import sys
from collections.abc import Container, Iterable, Iterator
from types import ModuleType

from whyso.base import layout
from whyso.base.entries import Entry, derived_id

# kind: (module, function). Each is `parse(text, path, first_line)`, given masked text with plain newlines.
# A module that defines `can_resume_at(entry)` is given only the end of a file that has grown.
_PARSERS = {
    "journal": ("freeform.log", "parse_journal"),
    "log": ("freeform.log", "parse"),
    "diary": ("freeform.log", "parse_diary"),
    "adr": ("adr", "parse"),
    "staged": ("staged", "parse"),
    "daily": ("daily", "parse"),
    "draft": ("daily", "parse_drafts"),
    "rules": ("long_term", "parse_rules"),
    "facts": ("long_term", "parse_facts"),
    "sop": ("long_term", "parse_sop"),
    "session": ("session.parse", "parse"),
}
_RESUMABLE = ("journal", "log", "daily")
APPEND_ONLY = ("journal", "staged", "daily")
ADR_FOLDERS = {"adr", "adrs", "decisions", "decision-records", "architecture-decisions", "决策记录"}
# Other people's records, and samples of records.
FOREIGN_FOLDERS = {
    *("node_modules", "vendor", "third_party", "site-packages", "venv", "__pycache__", "dist", "target"),
    *("fixtures", "testdata", "examples", "templates"),
}
_LOG_NAME = r"(?:(?:.*[^a-z])?decision(?:s|[-_ ]?(?:log|records?))|adrs?)(?:[._-][a-z]{2}(?:-\w+)?)?\.md"
_NO_ADR = (
    r"(?:[-_0xyndm]*(?:adr[-_]?)?[-_0xn]*template[-_a-z]*|[-_0]*(?:adr[-_])?(?:index|readme|toc|summary)"
    r"|agents|claude|contributing|skill)(?:\.[-a-z]+)?\.md"
)
_DAY_NAME = r"\d{4}-\d\d-\d\d.*\.md"


def kind_of(path: str, adr_folder: str = "") -> str:
    """The kind of a project's file, or "" for none. A `sop` counts only beside other long-term memory."""
    folder, _, name = path.lower().rpartition("/")
    if not name.endswith(".md"):
        return {layout.RULES: "rules", layout.FACTS: "facts"}.get(path, "")
    if not folder and name in (layout.JOURNAL.lower(), layout.STAGED_JOURNAL.lower()):
        return "journal"
    if folder == layout.TEAM_STAGING:
        return "staged"
    if (folder + "/").startswith((layout.DAILY_LOGS + "/", layout.DRAFTS + "/")):
        return ("draft" if folder == layout.DRAFTS else "daily") if re.match(_DAY_NAME, name) else ""
    folders = folder.split("/")
    if adr_folder and (folder + "/").startswith(adr_folder.lower() + "/"):
        return "adr" if _is_adr(folders[-1], name) else ""
    if not FOREIGN_FOLDERS.isdisjoint(folders):
        return ""
    if folders[-1] == layout.MEMORY and re.match(_DAY_NAME, name):
        return "diary"
    if not ADR_FOLDERS.isdisjoint(folders[-3:]) and _is_adr(folders[-1], name):
        return "adr"
    if _is_log(name):
        return "log"
    return "sop" if folder == layout.MEMORY and name != "readme.md" else ""


def _is_log(name: str) -> bool:
    if "template" in name:
        return False
    return (
        "决策" in name
        or "決策" in name
        or (("decision" in name or "adr" in name) and bool(re.fullmatch(_LOG_NAME, name)))
    )


def _is_adr(folder: str, name: str) -> bool:
    """Not a template, an index or a page for contributors. An ADR with a folder of its own is its README."""
    if name in ("readme.md", "index.md"):
        return bool(re.match(r"(?:adr-?)?\d+[-_][a-z]", folder))
    return not (re.fullmatch(_NO_ADR, name) or (not name[:1].isdigit() and _is_log(name)))


def parse(kind: str, text: str, path: str, first_line: int = 1) -> list[Entry]:
    """The entries in a file's text, which must already be masked. Pass them through `distinct`."""
    entries: list[Entry] = getattr(_module(kind), _PARSERS[kind][1])(text, path, first_line)
    return entries


def may_resume_in(kind: str, data: bytes) -> bool:
    """Without parsing. Only an entry under a second-level heading can be resumed at."""
    return kind in _RESUMABLE and b"## " in data


def can_resume_at(kind: str, entry: Entry) -> bool:
    return kind in _RESUMABLE and bool(_module(kind).can_resume_at(entry))


def distinct(entries: Iterable[Entry], earlier: Container[str] = ()) -> Iterator[Entry]:
    """Give another id to a hand-written entry that says the same as one before it in its file."""
    seen: set[str] = set()
    repeats: dict[str, int] = {}
    for entry in entries:
        identity = entry.id
        while (identity in seen or identity in earlier) and entry.id not in entry.text.lower():
            repeats[entry.id] = repeats.get(entry.id, 1) + 1
            identity = derived_id(entry.id, str(repeats[entry.id]))
        seen.add(identity)
        yield entry if identity == entry.id else entry._replace(id=identity)


def _module(kind: str) -> ModuleType:
    name = f"whyso.formats.{_PARSERS[kind][0]}"
    if name not in sys.modules:
        __import__(name)
    return sys.modules[name]
