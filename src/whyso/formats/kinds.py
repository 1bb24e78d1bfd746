"""The formats of record files. To add one, write its `Format` in a module and name it in `FORMATS`.

Most commands parse nothing, so a built-in format imports its parser only when it is called.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial

from whyso.base import layout
from whyso.base.entries import Entry, derived_id
from whyso.base.vocabulary import Layer
from whyso.formats import places
from whyso.formats.format import Format

_JOURNAL_TEMPLATE = (
    r"\n\*\*(?:(?:Decided-by|Ruled by|Impact|Outcome|Related|Recorded):[^\n]*"
    r"|(?:Cues|Overrules|Ruled out):[^\n]*(?:\n+[- ][^\n]*)*"
    r"|[A-Z][A-Za-z ]{1,20}:\*\*)"
)
_DAILY_TEMPLATE = (
    r"\n(?:meta:|  (?:type|date|topic|status|upgrade|cues): [^\n]*|  [a-z]{2,10}:"
    r"|### (?:Upgrade candidate|候选升级)\n\w+"
    r"|### (?:Conclusion|Background|Key decisions|Rationale|Next steps|Future rules"
    r"|结论|背景|关键决策|决策理由|后续行动|未来规则)(?=\n))"
)
_SESSION_TEMPLATE = r"\n(?:- \*\*(?:时间|意图|状态)\*\*[^\n]*|\| 轮次 [^\n]*|\|[-:|]+(?=\n)|### [^\n]*)"


def _without(template: str, sign: str, text: str) -> str:
    words = re.sub(template, "\n", text) if sign in text[:300] else text
    return re.sub(r"\\(?=[_*])", "", words) if "\\" in words else words


def _parse_log(text: str, path: str, line: int, layer: Layer = Layer.LOG) -> list[Entry]:
    from whyso.formats.freeform import log

    return log.parse(text, path, line, layer)


def _parse_embedded(text: str, path: str, line: int) -> list[Entry]:
    from whyso.formats.freeform import embedded

    return embedded.parse(text, path, line)


def _parse_named(text: str, path: str, line: int) -> list[Entry]:
    return _parse_embedded(text, path, line) or _parse_log(text, path, line)


def _in_any_markup(
    parse: Callable[[str, str, int], list[Entry]], text: str, path: str, line: int
) -> list[Entry]:
    from whyso.formats.other_markup import as_markdown

    return parse(as_markdown(text, path), path, line)


def _log_resumes_at(entry: Entry) -> bool:
    from whyso.formats.freeform import log

    return log.can_resume_at(entry)


def _parse_diary(text: str, path: str, line: int) -> list[Entry]:
    from whyso.formats.freeform import sections

    return sections.parse_diary(text, path, line)


def _parse_adr(text: str, path: str, line: int) -> list[Entry]:
    from whyso.formats import adr

    return adr.parse(text, path)


def _parse_staged(text: str, path: str, line: int) -> list[Entry]:
    from whyso.formats import staged

    return staged.parse(text, path, line)


def _parse_daily(text: str, path: str, line: int, layer: Layer = Layer.DAILY) -> list[Entry]:
    from whyso.formats import daily

    return daily.parse(text, path, line, layer)


def _parse_long_term(text: str, path: str, line: int) -> list[Entry]:
    from whyso.formats import long_term

    return long_term.parse(text, path)


def _parse_session(text: str, path: str, line: int) -> list[Entry]:
    from whyso.formats.session import parse

    return parse.parse(text, path, line)


LOG = Format(
    *("log", Layer.LOG, places.is_log, partial(_in_any_markup, _parse_log), places.DOCUMENT_ENDINGS),
    resumable=_log_resumes_at,
    searchable_text=partial(_without, _JOURNAL_TEMPLATE, "\n**Id:**"),
)
JOURNAL = Format(
    *("journal", Layer.JOURNAL, places.is_journal, partial(_parse_log, layer=Layer.JOURNAL)),
    append_only=True,
    redactable=True,
    resumable=LOG.resumable,
    searchable_text=LOG.searchable_text,
)
STAGED = JOURNAL._replace(name="staged", matches=places.is_staged, parse=_parse_staged, resumable=None)
ANNOTATIONS = JOURNAL._replace(
    name="annotations", layer=Layer.ANNOTATION, matches=partial(places.is_at, layout.ANNOTATIONS)
)
DAILY = Format(
    *("daily", Layer.DAILY, places.is_daily, _parse_daily),
    append_only=True,
    redactable=True,
    resumable=lambda entry: entry.text.startswith("## "),
    searchable_text=partial(_without, _DAILY_TEMPLATE, "\nmeta:\n"),
)
DRAFT = Format(
    *("draft", Layer.BACKFILL, places.is_draft, partial(_parse_daily, layer=Layer.BACKFILL)),
    redactable=True,
    searchable_text=DAILY.searchable_text,
)
SESSION = Format(
    *("session", Layer.SESSION, lambda _: False, _parse_session),  # discovery lists them: they may be outside
    redactable=True,
    searchable_text=partial(_without, _SESSION_TEMPLATE, "## 会话"),
)
ADR = Format("adr", Layer.ADR, places.is_adr, partial(_in_any_markup, _parse_adr), places.DOCUMENT_ENDINGS)
EMBEDDED = Format("embedded", Layer.LOG, places.is_document_with_decisions, _parse_embedded, is_whole=False)
# A single file that `sources` names.
NAMED = Format("named", Layer.LOG, lambda _: False, partial(_in_any_markup, _parse_named), is_whole=False)
DIARY = Format("diary", Layer.LOG, places.is_diary, _parse_diary)
RULES = Format("rules", Layer.RULES, partial(places.is_at, layout.RULES), _parse_long_term, (".txt",))
FACTS = Format("facts", Layer.FACTS, partial(places.is_at, layout.FACTS), _parse_long_term, (".txt",))
SOP = Format("sop", Layer.SOP, places.is_sop, _parse_long_term)

# The first that matches a file is its format.
FORMATS = [
    JOURNAL,
    STAGED,
    ANNOTATIONS,
    DAILY,
    DRAFT,
    DIARY,
    ADR,
    LOG,
    EMBEDDED,
    RULES,
    FACTS,
    SOP,
    SESSION,
    NAMED,
]


def format_of(path: str, *, is_named: bool = False) -> Format | None:
    """The format that a file's path shows. The index also knows ADRs that only their text shows."""
    place = places.place_of(path.lower(), is_named=is_named)
    return next((each for each in FORMATS if place.name.endswith(each.endings) and each.matches(place)), None)


def named(name: str) -> Format:
    """The format whose name the index stored."""
    return next(each for each in FORMATS if each.name == name)


def searchable_text(layer: str, text: str) -> str:
    """The words of an entry of that layer, without its template."""
    for each in FORMATS:
        if each.layer == layer and each.searchable_text is not str:
            return each.searchable_text(text)
    return text


def distinct(entries: Iterable[Entry], earlier: Container[str] = ()) -> Iterator[Entry]:
    """Give another id to a hand-written entry that says the same as one before it in its file."""
    seen: set[str] = set()
    repeats: dict[str, int] = {}
    for entry in entries:
        identity = entry.id
        while (identity in seen or identity in earlier) and entry.id not in entry.text.lower():
            repeats[entry.id] = repeats.get(entry.id, 1) + 1
            identity = derived_id(entry.id, str(repeats[entry.id]))
        seen.add(identity)
        yield entry if identity == entry.id else entry._replace(id=identity)
