"""How a file's path shows what it holds."""

import re

from whyso.base import layout
from whyso.formats.format import Place

ADR_FOLDERS = {"adr", "adrs", "decisions", "decision-records", "architecture-decisions", "决策记录"}
FOREIGN_FOLDERS = {
    *("node_modules", "vendor", "third_party", "site-packages", "venv", "__pycache__", "dist", "target"),
    *("fixtures", "testdata", "examples", "templates"),
}
FOLDER_PAGES = ("readme.md", "index.md")  # the text of an ADR that has a folder to itself
_LOG_NAME = r"(?:(?:.*[^a-z])?decision(?:s|[-_ ]?(?:log|records?))|adrs?)(?:[._-][a-z]{2}(?:-\w+)?)?\.md"
_NO_ADR = (
    r"(?:[-_0xyndm]*(?:adr[-_]?)?[-_0xn]*template[-_a-z]*|[-_0]*(?:adr[-_])?(?:index|readme|toc|summary)"
    r"|agents|claude|contributing|skill)(?:\.[-a-z]+)?\.md"
)
_DAY_NAME = r"\d{4}-\d\d-\d\d"


def place_of(path: str, adr_folder: str) -> Place:
    folder, _, name = path.rpartition("/")
    if adr_folder and path.startswith(adr_folder + "/"):
        return Place(folder, name, is_adr_folder=True, is_foreign=True)
    is_daily_page = path.startswith((layout.DAILY_LOGS + "/", layout.DRAFTS + "/"))
    return Place(folder, name, is_foreign=is_daily_page or not FOREIGN_FOLDERS.isdisjoint(folder.split("/")))


def is_at(path: str, place: Place) -> bool:
    return path == f"{place.folder}/{place.name}"


def is_journal(place: Place) -> bool:
    return not place.folder and place.name in (layout.JOURNAL.lower(), layout.STAGED_JOURNAL.lower())


def is_staged(place: Place) -> bool:
    return place.folder == layout.TEAM_STAGING


def is_draft(place: Place) -> bool:
    return place.folder == layout.DRAFTS and _is_day(place.name)


def is_daily(place: Place) -> bool:
    return f"{place.folder}/".startswith(layout.DAILY_LOGS + "/") and _is_day(place.name)


def is_diary(place: Place) -> bool:
    return not place.is_foreign and f"/{place.folder}".endswith("/" + layout.MEMORY) and _is_day(place.name)


def is_sop(place: Place) -> bool:
    return place.folder == layout.MEMORY and place.name != "readme.md"


def is_log(place: Place) -> bool:
    return not place.is_foreign and _is_log_name(place.name)


def is_adr(place: Place) -> bool:
    """Not a template, an index or a page for contributors. An ADR with a folder of its own is its README."""
    folders, name = place.folder.split("/"), place.name
    if not place.is_adr_folder and (place.is_foreign or ADR_FOLDERS.isdisjoint(folders[-3:])):
        return False
    if name in FOLDER_PAGES:
        return bool(re.match(r"(?:adr-?)?\d+[-_][a-z]", folders[-1]))
    return not (re.fullmatch(_NO_ADR, name) or (not name[:1].isdigit() and _is_log_name(name)))


def _is_day(name: str) -> bool:
    return bool(re.match(_DAY_NAME, name))


def _is_log_name(name: str) -> bool:
    is_english = ("decision" in name or "adr" in name) and re.fullmatch(_LOG_NAME, name)
    return "template" not in name and bool(is_english or "决策" in name or "決策" in name)
