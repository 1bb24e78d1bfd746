"""The hits for a question: which are good, and what each shows."""

from whyso.base.entries import Entry
from whyso.formats.agent_text import with_ruled_out
from whyso.formats.kinds import searchable_text
from whyso.index.catalog import Filter
from whyso.index.fulltext import FullText
from whyso.search.candidates import FEW_ENTRIES, Found, Meaning, Search

ONLY_WORD = "Matched only"  # the field of a good hit that rests on one word of several


def rank(
    full_text: FullText,
    text: str,
    limit: int,
    wanted: Filter,
    *,
    by_chain: bool = True,
    prefix: bool = False,
    meaning: Meaning | None = None,
) -> list[Entry]:
    """The best hits in an open index, best first, each with `score`, `history`, `later` and `weak`.

    `prefix` takes the last word as still being typed.
    """
    search = Search(full_text, text, wanted, prefix=prefix, meaning=meaning)
    hits, is_good = [], False
    for found in reversed(search.best(limit, by_chain=by_chain)):
        options, is_named = _options_named(search, found, text)
        is_good = is_good or is_named or _is_good(search, found)  # and so is whatever ranks above it
        hit = with_ruled_out(found.shown, options)._replace(weak=not is_good)
        if is_good and not is_named and search.size < FEW_ENTRIES and (word := search.only_word_in(found)):
            hit = hit._replace(fields=hit.fields | {ONLY_WORD: word})
        hits.append(search.presented(hit, found.row))
    return hits[::-1]


def _is_good(search: Search, found: Found) -> bool:
    if search.is_strong(found.row) or (search.meaning and search.meaning.stands_out(found.row)):
        return True
    return search.holds_most(searchable_text(found.matched.layer, found.matched.text))


def _options_named(search: Search, found: Found, text: str) -> tuple[list[str], bool]:
    """The entry's ruled-out options that the question has words of, and whether it has the name of one."""
    entry, text = found.shown, text.lower()
    keys = search.catalog.database.execute("SELECT term FROM options WHERE row = ?", (found.row,))
    # Reading options from prose is slow, and only a name from there is sure enough.
    may_be_named = any(key in text for (key,) in keys)
    if not (may_be_named or ("Ruled out" in entry.fields and search.weight_in(entry.fields["Ruled out"]))):
        return [], False
    from whyso.formats.ruled_out import named_in

    matches = named_in(entry if may_be_named else entry._replace(text=""), text)
    # The word "release" does not name "semantic-release" under "Which release tool?".
    subject = search.held_in(entry.title).keys()
    sure = [m for m in matches if m.is_name or (m.is_listed and search.held_in(m.option).keys() - subject)]
    return [match.option for match in sure], any(match.is_listed and match.is_name for match in sure)
