"""Entries as Markdown for a pull request, in which a user's text stays text and mentions nobody."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from whyso.base.entries import Entry
from whyso.base.messages import tr
from whyso.base.text import shorten
from whyso.base.vocabulary import State
from whyso.formats import agent_text
from whyso.formats.journal import DETAIL_FIELDS
from whyso.operations.review.labels import label
from whyso.operations.review.neighbours import QUESTIONS

# What Markdown, HTML or GitHub would act on anywhere in a line. An underscore inside a word is harmless.
_ACTIVE = r"[\\`*\[\]<>|~$&]|(?<![^\W_])_|_(?![^\W_])"
_IN_A_LINE = 200


def in_full(entry: Entry, sides: Sequence[Entry], link_base: str) -> str:
    """For an entry that waits for a person: all that they need to rule on it, with the other `sides`."""
    fields = entry.fields
    if entry.state == State.ESCALATED:
        details = {tr("Proposed"): fields.get("Proposed"), tr("Options"): fields.get("Options considered")}
    else:
        details = {tr("Chosen"): entry.choice}
    details |= {tr("Why"): entry.reason, tr("Ruled by"): fields.get("Ruled by")}
    details |= {label(name): fields.get(name) for name in DETAIL_FIELDS}
    lines = [f"  - {name}: {as_text(value)}" for name, value in details.items() if value]
    against = label(QUESTIONS if entry.state == State.ESCALATED else "Conflicts with")
    lines += [f"  - {against}: {in_a_line(side, link_base).removeprefix('- ')}" for side in sides]
    return "\n".join([f"- {_title(entry)} ({_link(entry, link_base)})", *lines])


def in_a_line(entry: Entry, link_base: str, *names: str) -> str:
    """The choice and who made it, with the fields of these `names`."""
    facts = [
        f"{label(name)}: {as_text(entry.fields[name], _IN_A_LINE)}" for name in names if name in entry.fields
    ]
    choice = as_text(entry.choice, _IN_A_LINE) if entry.choice != entry.title else ""
    closing = f"{as_text(agent_text.decider(entry))} ({_link(entry, link_base)})".strip()
    return " · ".join([f"- {_title(entry)} {choice}".strip(), *facts, closing])


def as_text(text: str, length: int = 1_000) -> str:
    """One line that renders as it reads. A plain address stays a link."""
    pieces = re.split(r"(?<![^\s(])(https?://[\w./:%?=&#~+@-]*[\w/])", shorten(text, length), flags=re.ASCII)
    pieces[0::2] = [re.sub(_ACTIVE, r"\\\g<0>", piece).replace("@", "@\u2060") for piece in pieces[0::2]]
    pieces[1::2] = [f"<{address}>" for address in pieces[1::2]]
    return "".join(pieces)


def _title(entry: Entry) -> str:
    return f"**{as_text(entry.fields.get('Question') or entry.title)}**"


def _link(entry: Entry, base: str) -> str:
    start = quote(base.rstrip("/"), safe=":/%") + "/" if base else ""
    return f"[{as_text(entry.label or entry.id)}]({start}{quote(entry.path)}#L{entry.line})"
