"""Making an entry of a piece of a log or an ADR."""

import re

from whyso.base.entries import Entry, derived_id
from whyso.base.text import one_line, shorten
from whyso.base.vocabulary import Layer, State
from whyso.formats import labels
from whyso.formats.escaping import decode, id_text
from whyso.formats.freeform import status, supersession

_REASON_IN_A_SENTENCE = (
    r"(?:[.;,] |[。；，]| [—–-] )[*_]*(?:Rationale|Reason|Why|理由|原因)[*_]*[:：][*_]*(.+(?:\n +\S.*)*)"
)


def entry_of(
    text: str, path: str, line: int, marks: labels.Marks, given: dict[str, str], usual: State = State.APPLIED
) -> Entry:
    """`usual` is its state if it gives none."""
    label, date, time, title = marks
    if not title and "Decision" in given:
        first = re.split(r"\n\s*(?:\n|[-*+] )", given["Decision"].lstrip("-*+ "), maxsplit=1)[0]
        _, said_date, said_time, title = labels.marks(one_line(first).replace("**", ""))
        date, time = date or said_date, time or said_time
    if text[:1] != "|" and not given and (reason := re.search(_REASON_IN_A_SENTENCE, text[:1000])):
        given = {"Rationale": decode(reason[1].strip())}
    if "Rationale" in given and (":" in title or "：" in title):
        title = re.sub(_REASON_IN_A_SENTENCE, "", title[:1000]) or title
    opening = [each for each in text[:300].split("\n", 4)[1:4] if each][:2]
    date = (
        date
        or labels.date_in(given.get("Date", ""))
        or next(filter(None, map(labels.lone_date, opening)), "")
    )
    title = shorten((title or "".join(opening[:1]).strip("#* ") or label or date)[:1000], 200)
    given = status.with_status(given, text)
    state = status.state_of(given, title, usual)
    if state == State.SUPERSEDED and supersession.replaces_only_a_part(given.get("Status", "")):
        state = State.AMENDED
    links = supersession.links_of(text, label, given, state)
    names = tuple(filter(None, labels.names_of(label))) if label else ()
    identity = derived_id(path, id_text(title), date)
    return Entry(identity, label, Layer.LOG, state, title, date, path, line, text, given, links, names, time)


def aside(entry: Entry, state: State = State.APPLIED) -> Entry:
    """Searchable, but no decision."""
    return entry._replace(label="", state=state, listed=False, links=(), names=())
