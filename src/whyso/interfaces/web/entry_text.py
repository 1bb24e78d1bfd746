"""What the page says of an entry, whichever format it came in."""

import re

from markupsafe import Markup

from whyso.base.entries import Entry
from whyso.base.messages import tr
from whyso.base.text import folded, one_line, shorten
from whyso.base.vocabulary import Layer
from whyso.formats import adr, markdown
from whyso.formats.escaping import decode
from whyso.formats.journal import DETAIL_FIELDS, NO_CHOICE, items_of
from whyso.interfaces.web import markup
from whyso.operations.journal.append import RELAYED
from whyso.operations.review.neighbours import Neighbours, other_sides

_SAID = ("Original justification", "Observed", "Proposed", "Options considered", "Question", *DETAIL_FIELDS)


def is_recorded(entry: Entry) -> bool:
    """Whether whyso wrote it. Its title and fields are then the text that it was given, not Markdown."""
    return "Id" in entry.fields or (
        entry.layer in (Layer.DAILY, Layer.BACKFILL) and "\n  id: " in entry.text[:1000]
    )


def shown(value: str, entry: Entry) -> Markup:
    """One of the entry's fields."""
    return markup.as_recorded(value) if is_recorded(entry) else markup.rendered(value)


def flat(value: str, entry: Entry) -> str:
    """The same as one line with no tags."""
    return one_line(value.replace("`", "")) if is_recorded(entry) else markup.plain(decode(value))


def heading(entry: Entry) -> str:
    title = flat(entry.title[:500], entry) or entry.id
    return f"{entry.label} · {title}" if 0 < len(entry.label) < 13 else title


def choice(entry: Entry) -> str:
    """Never a mere proposal, which would read as decided."""
    chosen = entry.fields.get("Original choice") or entry.choice
    return "" if chosen == NO_CHOICE else chosen


def stance(entry: Entry) -> str:
    return choice(entry) or entry.fields.get("Proposed", "")


def reason(entry: Entry) -> str:
    return entry.reason or entry.fields.get("Reason given", "")


def decider(entry: Entry) -> str:
    if not entry.by_person:
        return (
            tr("An agent's call")
            if "Decided-by" in entry.fields and entry.state.is_current and choice(entry)
            else ""
        )
    name = entry.fields.get("Ruled by")
    who = tr("Ruled by {name}", name=name) if name else tr("A person's ruling")
    return (
        tr("{who}, relayed by an agent", who=who) if entry.fields["Decided-by"].startswith(RELAYED) else who
    )


def gist(entry: Entry, length: int = 200) -> str:
    """What an entry comes to, in one plain line."""
    said = choice(entry) or entry.fields.get("Goal")
    line = flat(said[:1500], entry) if said else passages(entry)[0]
    return shorten(after(flat(entry.title[:500], entry), line), length)


def after(seen: str, text: str) -> str:
    """`text` without an opening sentence that the reader has just seen."""
    rest = text.removeprefix(seen)
    is_whole = not rest.strip() or rest.lstrip()[0] in ":：.。·" or seen.endswith((".", "。"))
    return rest.lstrip(" :：.。·") if is_whole and rest != text else text


def passages(entry: Entry) -> list[str]:
    """What an entry says beyond its title, in plain lines without field names. The first tells most."""
    if is_structured(entry):
        return [flat(text, entry) for text in (reason(entry), *map(entry.fields.get, _SAID)) if text] or [""]
    lines = (
        " · ".join(markdown.cells(line)) if line.startswith("|") else line
        for line in body(entry).split("\n")
        if not line.startswith(("#", "---", "```", "<!--")) and not markdown.is_table_rule(line)
    )
    whole = " · ".join(cell for _, cell in columns(entry)) or " ".join(lines)
    # Where the choice is shown, the reason tells more than the choice would again.
    texts = [reason(entry), whole] if choice(entry) and reason(entry) else [whole]
    return [markup.plain(decode(text)) for text in texts]


def is_structured(entry: Entry) -> bool:
    """Whether its fields are all that it says."""
    return entry.layer == Layer.JOURNAL and ("Id" in entry.fields or "Question" in entry.fields)


def columns(entry: Entry) -> list[tuple[str, str]]:
    """A table row's cells with their columns' names, bar those that its heading shows."""
    if not entry.text.startswith("|") or "\n" in entry.text:
        return []
    names, cells = entry.fields.get("Columns", "").split(" | "), markdown.cells(entry.text)
    pairs = zip([*names, *[""] * len(cells)], cells, strict=False)
    return [(name, cell) for name, cell in pairs if markup.plain(cell) not in ("", entry.label, entry.date)]


def body(entry: Entry) -> str:
    """An entry's Markdown without its title, front matter, `meta` block or empty sections."""
    text = adr.front_matter(entry.text)[1].lstrip("\n") if entry.layer == Layer.ADR else entry.text
    first, _, rest = text.partition("\n")
    # An ADR with its title in front matter opens with a section's heading.
    is_title = entry.layer != Layer.ADR or folded(markup.plain(entry.title)) in folded(
        markup.plain(decode(first))
    )
    if is_title and (first.startswith("#") or rest.startswith("===") or entry.layer == Layer.COMMIT):
        text = rest.lstrip("=\n")
    if entry.layer not in (Layer.DAILY, Layer.BACKFILL):
        return text
    return re.sub(r"\Ameta ?[:：].*(?:\n[ \t-].*)*|(?m:^### .*\n+(?:—|none)$)", "", text)


def options(entry: Entry) -> list[str]:
    return items_of(entry.fields.get("Options considered", ""))


def ruled_out(entry: Entry) -> list[str]:
    """As they were recorded: the index has each on one line, and shortened."""
    recorded = {_likeness(option): option for option in options(entry)}
    return [recorded.get(_likeness(line), line) for line in entry.fields.get("Ruled out", "").splitlines()]


def other_options(entry: Entry) -> list[str]:
    """Those that are neither its stance nor ruled out."""
    told = {_likeness(option) for option in (stance(entry), *ruled_out(entry))}
    return [option for option in options(entry) if _likeness(option) not in told]


def offered(entry: Entry, beside: Neighbours) -> list[str]:
    """What a dialog offers as the choice: the proposal, the other sides' choices, and the options."""
    sides = (choice(other) for other in other_sides(beside) if is_structured(other))
    return list(dict.fromkeys(filter(None, (entry.fields.get("Proposed"), *sides, *options(entry)))))


def _likeness(option: str) -> str:
    return folded(option.replace("**", ""))[:200]
