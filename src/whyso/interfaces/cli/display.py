"""Entries as a terminal shows them. Elsewhere an agent likely reads them, so they are framed as data."""

import os
import sys
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from whyso.base.entries import Entry
from whyso.base.text import shorten
from whyso.base.vocabulary import State
from whyso.formats import agent_text
from whyso.interfaces.console import styled

_STATE_STYLES = {
    **dict.fromkeys((State.ESCALATED, State.CONFLICT, State.INCOMPLETE, State.BLOCKED), "red"),
    **dict.fromkeys((State.ASSUMED, State.DRAFT, State.PROPOSED, State.AMENDED, State.ACTIVE), "yellow"),
    **dict.fromkeys((State.SUPERSEDED, State.REJECTED, State.RETRACTED), "dim"),
}


def framed(text: str) -> str:
    return text if sys.stdout.isatty() else agent_text.frame(text)


def cards(entries: Sequence[Entry]) -> str:
    return framed("\n\n".join(map(card, entries)))


def hits(found: Sequence[Entry]) -> str:
    return agent_text.hits(found, lambda hit: f"{card(hit)}\n", lambda text: framed(text.rstrip()))


def card(entry: Entry) -> str:
    facts = [styled(entry.id, "cyan"), _state(entry, agent_text.standing(entry)), entry.date]
    facts.append(styled(agent_text.place(entry), "dim") if entry.path else "")
    lines = [styled(wrapped(_heading(entry), ""), "bold"), "  " + "  ".join(filter(None, facts))]
    lines += [wrapped(f"  {name}: {value}", "    ") for name, value in agent_text.details(entry)]
    return "\n".join(lines)


def table(entries: Sequence[Entry]) -> str:
    """An entry to a line."""
    id_width = max(len(entry.id) for entry in entries)
    headings = [agent_text.repository(entry) + _heading(entry) for entry in entries]
    room = max(_columns() - id_width - 35, 20)
    return "\n".join(
        f"{styled(entry.id.ljust(id_width), 'cyan')}  {entry.date:<10}  {entry.layer:<8}"
        f" {_state(entry, _short_state(entry))}  {fitted(heading, room)}"
        for entry, heading in zip(entries, headings, strict=True)
    )


def written(entry: Entry, what: str) -> str:
    return agent_text.written(entry, what).replace(entry.id, styled(entry.id, "cyan"), 1)


def width(text: str) -> int:
    """Columns on a terminal: two for a Chinese character, none for an accent."""
    if text.isascii():
        return len(text)
    spacing = (each for each in text if not unicodedata.combining(each))
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in spacing)


def fitted(text: str, room: int) -> str:
    return text if width(text) <= room else text[: _characters_within(text, room - 1)] + "…"


def wrapped(text: str, indent: str) -> str:
    """Lines that fit the terminal, broken at a space or between Chinese characters."""
    lines, room = [], max(_columns(), 30)
    while 2 * len(text) > room and width(text) > room:
        end = _characters_within(text, room)
        space = text.rfind(" ", len(indent) + 1, end + 1)
        end = space if space > 0 and text[space : end + 1].isascii() else end
        lines.append(text[:end])
        text = indent + text[end:].lstrip()
    return "\n".join([*lines, text])


def _characters_within(text: str, room: int) -> int:
    return bisect_right(list(accumulate(map(width, text[: room * 4]))), room)


def _columns() -> int:
    return (os.get_terminal_size(sys.stdout.fileno()).columns or 80) if sys.stdout.isatty() else 10_000


def _heading(entry: Entry) -> str:
    return f"{entry.label} {entry.title}" if 0 < len(entry.label) < 13 else entry.title


def _short_state(entry: Entry) -> str:
    return shorten(agent_text.written_status(entry) or entry.state, 10).ljust(10)


def _state(entry: Entry, text: str) -> str:
    return styled(text, _STATE_STYLES.get(entry.state, "green"))
