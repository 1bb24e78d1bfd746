"""The reviewed records as a static site, with relative links only.

Each file opens with a mark that holds its own name. Only a file with that mark is overwritten or removed, so
the user's files are safe, and so is a copy of one of ours.
"""

import json
import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from zhconv_rs import zhconv

from whyso.base import messages
from whyso.base.entries import Entry
from whyso.base.errors import RefusedError
from whyso.base.messages import translatable
from whyso.base.text import is_chinese
from whyso.base.vocabulary import Layer, State
from whyso.interfaces.web import charts, entry_text, pages
from whyso.interfaces.web.pages import ASSETS, Pages
from whyso.operations.review import queue_history, timeline
from whyso.operations.review.attachments import Attachments
from whyso.operations.review.chain_view import Story
from whyso.operations.review.publishing import published
from whyso.operations.workspace import Workspace
from whyso.search import question

_IN_THE_WAY = translatable(
    "{path} is in the way, and whyso did not make it. Nothing was written; export to another folder."
)
_FOLDERS = ("", "decisions", "static")
_COPIED_ASSETS = ("page.css", "theme.js", "offline.js", "icon.svg")


def export(workspace: Workspace, folder: str, language: str | None) -> int:
    """Write the site, and say how many entries it lists."""
    stories = published(workspace)
    entries = [story.entry for story in stories if story.entry.listed]
    by_path: dict[str, list[Entry]] = {}
    for entry in entries:
        by_path.setdefault(entry.path, []).append(entry)
    chart = charts.chart(queue_history.queue_levels(workspace, by_path))
    top, below = Pages(workspace.root, ""), Pages(workspace.root, "../")
    entry_page = partial(below.render, "decision", attachments=Attachments(workspace, by_path), branch="")
    site: dict[str, Callable[[], str]] = {
        **{f"static/{name}": ASSETS[name].decode for name in _COPIED_ASSETS},
        **{top.href(story.entry): partial(entry_page, story=story) for story in stories},
        "static/records.js": partial(_search_data, stories, top),
        "search.html": partial(
            top.render,
            "search",
            layers=sorted({entry.layer for entry in entries}, key=list(Layer).index),
            states=sorted({entry.state for entry in entries}, key=list(State).index),
        ),
    }
    for each in timeline.in_pages(entries):
        page = partial(top.render, "timeline", timeline=each, chart=chart if each.page == 1 else None)
        site[pages.timeline_file(each.page)] = page
    chosen = language or _language_of(workspace, entries)
    with messages.spoken(lambda: chosen):
        _write(Path(folder), site)
    return len(entries)


def _language_of(workspace: Workspace, entries: Sequence[Entry]) -> str:
    if (pinned := workspace.settings.language) != "auto":
        return pinned
    return "zh" if sum(is_chinese(entry.title) for entry in entries) * 2 > len(entries) else "en"


def _search_data(stories: Sequence[Story], top: Pages) -> str:
    """A script, since a page opened from a file may not fetch."""
    positions = {story.entry.id: position for position, story in enumerate(stories)}
    records = [
        {
            **{name: getattr(entry, name) for name in ("id", "layer", "state", "date", "listed")},
            "href": top.href(entry),
            "title": entry_text.heading(entry),
            "gist": entry_text.gist(entry) if entry_text.choice(entry) else "",
            "passages": entry_text.passages(entry),
            "inForce": positions.get(in_force.id, position),
        }
        for position, (entry, in_force, *_) in enumerate(stories)
    ]
    data = {
        "records": records,
        "variants": _variants("".join(story.entry.text for story in stories)),
        "filler": sorted(question.STOP_WORDS),
        "fillerHan": question.ASKING_PHRASES,
    }
    return f"const published = {json.dumps(data, ensure_ascii=False, separators=(',', ':'))};\n"


def _variants(text: str) -> dict[str, str]:
    """For each Chinese character: its other forms, Traditional or Simplified, that are in `text`."""
    characters, present = [*map(chr, range(0x4E00, 0xA000))], set(text)
    forms: dict[str, set[str]] = {}
    for character, simple in zip(
        characters, zhconv("\n".join(characters), "zh-hans").split("\n"), strict=True
    ):
        forms.setdefault(simple, set()).add(character)
    others = ((typed, alike & present - {typed}) for alike in forms.values() for typed in sorted(alike))
    return {typed: "".join(sorted(found)) for typed, found in others if found}


def _write(folder: Path, site: dict[str, Callable[[], str]]) -> None:
    """Nothing is written unless all of it may be."""
    for name in _FOLDERS[1:]:
        if os.path.lexists(folder / name) and ((folder / name).is_symlink() or not (folder / name).is_dir()):
            raise RefusedError(_IN_THE_WAY, path=folder / name)
    for name in site:
        if os.path.lexists(folder / name) and not _is_ours(folder, name):
            raise RefusedError(_IN_THE_WAY, path=folder / name)
    for name in _FOLDERS:
        (folder / name).mkdir(parents=True, exist_ok=True)
        for file in (folder / name).iterdir():
            relative = file.relative_to(folder).as_posix()
            if relative not in site and _is_ours(folder, relative):
                file.unlink()  # its entry is gone, perhaps on purpose
    for name, content in site.items():
        (folder / name).write_bytes(_mark(name) + content().encode())


def _mark(name: str) -> bytes:
    words = f"{name}: made by `whyso serve --export`, which will overwrite it"
    return os.fsencode(f"/* {words} */\n" if name.endswith((".js", ".css")) else f"<!-- {words} -->\n")


def _is_ours(folder: Path, name: str) -> bool:
    if (folder / name).is_symlink() or not (folder / name).is_file():
        return False
    mark = _mark(name).rstrip()  # git may have changed the line ending
    with (folder / name).open("rb") as file:
        return file.read(len(mark)) == mark
