"""A ruling that overrules what was done is work to do, until an `outcome` closes it."""

import re
from collections.abc import Sequence

from whyso.base.entries import Entry
from whyso.base.text import length_in_words, shorten
from whyso.formats import choices, journal
from whyso.index.catalog import Catalog
from whyso.index.queries.journal import overrulings

_LONGEST_CHOICE = 200
_MOST_WORDS_IN_A_THING = 3
_BROUGHT_IN = (
    r"(?:\b(?i:use|add|adopt|introduce|install|try"
    r"|(?:switch|move|migrate|upload|port|keep|store|put|host)(?: [a-z]+){0,4} (?:to|in|on)) "
    r"|(?:引入|接入|[使采改]?用|换成|迁移?到) ?)`?([A-Z][\w+#-]*(?:\.\w+)*(?: [A-Z]\w*)*|(?<=`)[\w@/.-]+)"
)


def pending(catalog: Catalog) -> list[Entry]:
    """The rulings to carry out, oldest first. `Overrules` is what the code still does, and `Ref` where."""
    return list(filter(is_pending, overrulings(catalog)))


def is_pending(entry: Entry) -> bool:
    is_ruling = entry.by_person and entry.state.is_in_force
    return is_ruling and "Overrules" in entry.fields and "Observed" not in entry.fields


def with_overruled(fields: dict[str, str], replaced: Sequence[Entry]) -> dict[str, str]:
    """A ruling's fields, with the choices that it rules out and what it leaves to undo."""
    made = [entry for entry in replaced if entry.choice != journal.NO_CHOICE]
    proposed = [entry.fields["Proposed"] for entry in replaced if "Proposed" in entry.fields]
    approved = [fields["Chosen"], *(proposed if choices.is_yes(fields["Chosen"]) else ())]
    options = journal.items_of(fields.get("Options considered", ""))
    if choices.is_yes(fields["Chosen"]) and fields["Chosen"] not in options:
        options = _less(options, proposed)  # else it would read as an option that was not chosen
    refused = [*proposed, *(entry.choice for entry in made if "Question" in entry.fields)]
    if choices.is_no(fields["Chosen"]):
        refused.append(fields["Question"])
    turned_down = [thing for each in _less(refused, approved) for thing in _things(each, fields["Chosen"])]
    turned_down += [line for entry in made for line in entry.fields.get("Ruled out", "").splitlines()]
    done = [entry.fields["Overrules"] if is_pending(entry) else _choice(entry) for entry in made]
    refs = ",".join(each.get("Ref", "") for each in (fields, *(entry.fields for entry in made))).split(",")
    return fields | {
        "Options considered": journal.as_list(options),
        "Ruled out": journal.as_list(_less(turned_down, (*approved, *options))),
        "Overrules": "; ".join(shorten(choice, _LONGEST_CHOICE) for choice in _less(done, approved)),
        "Ref": ", ".join(dict.fromkeys(filter(None, map(str.strip, refs)))),
    }


def _less(texts: Sequence[str], others: Sequence[str]) -> list[str]:
    left_out = set(map(choices.plain, others))
    return [text for text in dict.fromkeys(texts) if text and choices.plain(text) not in left_out]


def _things(refused: str, chosen: str) -> list[str]:
    """What turning down a choice rules out. A long one names more than the thing that it would bring in."""
    han, words = length_in_words(refused[:_LONGEST_CHOICE])
    if choices.is_yes(refused) or choices.is_no(refused) or refused.startswith(chosen):
        return []
    if han / 2 + words <= _MOST_WORDS_IN_A_THING and not refused.endswith(("?", "？")):
        return [refused]
    # A ruling that only gives another number has nothing against the thing.
    return [] if chosen[0].isdigit() else re.findall(_BROUGHT_IN, refused[:_LONGEST_CHOICE], re.ASCII)[:1]


def _choice(entry: Entry) -> str:
    return entry.fields.get("Original choice") or entry.choice or entry.title
