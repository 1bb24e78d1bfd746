"""A ruling that overrules what was done is work to do, until an `outcome` closes it."""

from collections.abc import Sequence

from whyso.base.entries import Entry
from whyso.base.text import length_in_words, shorten
from whyso.formats import choices, journal
from whyso.index.catalog import Catalog
from whyso.index.queries.journal import overrulings

_LONGEST_CHOICE = 200
_MOST_WORDS_IN_A_THING = 3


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
    # A longer choice names more things than the one that the person turned down.
    turned_down = [each for each in (*proposed, *(e.choice for e in made)) if _is_one_thing(each)]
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


def _is_one_thing(choice: str) -> bool:
    han, words = length_in_words(choice[:_LONGEST_CHOICE])
    return han / 2 + words <= _MOST_WORDS_IN_A_THING and not (choices.is_yes(choice) or choices.is_no(choice))


def _choice(entry: Entry) -> str:
    return entry.fields.get("Original choice") or entry.choice or entry.title
