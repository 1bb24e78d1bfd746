"""The files and code names that a decision rests on, and which of them have gone since it was made."""

import os
import re
from collections.abc import Mapping
from datetime import datetime

from whyso.base.entries import Entry
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer, State

# A word that prose would not hold: it has an underscore or an inner capital.
_CODE_NAME = r"\b[A-Za-z_]\w{0,80}?(?:[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z\d])\w{0,80}"
_PATH = r"[^\s,;，；、。`:#<>\"'()（）]{2,300}"
_TOOLS_NOTE = r"\.\w+/.*\.md\b"  # such as a session log that an agent tool prunes
_REMOVAL = (
    r"(?i)(?:\b(?:delet|remov|drop|replac|retir|deprecat|renam|instead of|rather than|not\b)"
    r"|删|移除|去掉|替换|取代|废弃|弃用|不用|不再)(?:[^.;,?。；，？]|\.\w){0,60}?"
)


def can_go_stale(entry: Entry) -> bool:
    """A confirmed entry cannot: the ruling that confirmed it stands for it."""
    is_live = entry.state.is_in_force and entry.state != State.CONFIRMED
    return is_live and entry.listed and entry.layer in REVIEWED_LAYERS


def missing_paths(root: str, entry: Entry) -> list[str]:
    """Those that its `Ref` or evidence names. Paths in prose count only once all of them are missing."""
    refs = entry.fields.get("Ref", "")
    named = [*re.findall(_PATH, refs), *(each.strip("` ") for each in refs.split(",") if "/" in each)]
    named += [word for word in re.findall(_PATH, entry.fields.get("Evidence", "")) if {*word} & {*"./"}]
    is_prose = not refs and entry.layer != Layer.DAILY and "/" in entry.text
    words = re.findall(_PATH, entry.text[:20_000]) if is_prose else []
    mentioned = [word for word in words if "/" in word and not re.match(_TOOLS_NOTE, word)]
    absent = {word: path for word in {*named, *mentioned} if not _exists(root, path := _as_path(word))}
    named += mentioned if all(word in absent for word in mentioned) else []
    return list(dict.fromkeys(absent[word] for word in named if word in absent))


def changed_at(root: str, path: str) -> float:
    """The latest time at which a missing file can have gone: when the folder above it last changed."""
    folder = os.path.dirname(os.path.join(root, path))
    while not os.path.isdir(folder) and folder != (above := os.path.dirname(folder)):
        folder = above
    return os.stat(folder).st_mtime


def code_names(entry: Entry) -> list[str]:
    """Those in its choice or `Ref`. The question may name what was not chosen."""
    text = f"{(entry.choice or entry.title)[:500]} {entry.fields.get('Ref', '')[:2000]}"
    without_paths = re.sub(r"[\w.-]*/[\w./-]*|[\w-]+\.[a-z]{1,4}\b", " ", text, flags=re.ASCII)
    return list(dict.fromkeys(re.findall(_CODE_NAME, without_paths, re.ASCII)))


def gone_since(entry: Entry, names: list[str], removed_at: Mapping[str, int]) -> list[str]:
    """The names that were removed after the decision, unless it asked for that or has since been kept."""
    kept = entry.fields.get("Observed", "")
    return [
        name
        for name in names
        if removed_at.get(name, -1) >= decided_at(entry) and name not in kept and not _removes(entry, name)
    ]


def decided_at(entry: Entry) -> int:
    """In seconds since 1970; 0 for an undated entry."""
    # A ruling in the very second of a removal is a response to it.
    is_ruling = entry.by_person and bool(entry.links)
    try:
        return int(datetime.fromisoformat(entry.fields.get("Recorded") or entry.date).timestamp()) + is_ruling
    except (ValueError, OverflowError, OSError):
        return 0


def _removes(entry: Entry, name: str) -> bool:
    stem = os.path.splitext(name.rpartition("/")[2])[0]
    return bool(re.search(_REMOVAL + re.escape(stem), f"{entry.title}. {entry.choice[:500]}"))


def _as_path(word: str) -> str:
    """A glob stands for the folder in which it starts."""
    path = word.replace("\\", "/").removeprefix("./").rstrip("./")
    return path.partition("*")[0].rpartition("/")[0] if "*" in path else path


def _exists(root: str, path: str) -> bool:
    """A path outside the project is not ours to look at."""
    return os.path.isabs(path) or ".." in path or os.path.lexists(os.path.join(root, path))
