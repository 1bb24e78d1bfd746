"""The state that a free-form entry gives itself: in a field, a notice at its top, or its title."""

import re

from whyso.base.vocabulary import State
from whyso.formats import markdown, statuses
from whyso.formats.freeform import names

_OPENING = 1_200  # characters
# What parts one fact from the next on a line: a cell's edge, a tag, or the address of a badge.
_BETWEEN_FACTS = r"\||</?[a-z][^<>\n]{0,100}>|/badge/"
_LABELLED = rf"(?i)\n[^\w\n]*+(?:\d\. )?(?:{names.STATUS_LABEL}) *+[^\w ][\W_]{{0,30}}+([^\n]{{2,80}})"
_NOTICE = (
    r"\n[^\w\n]*+(?:(?i:note|warning|important)[^\w\n]++)?"
    r"(?:This (?:ADR|decision|record|document|proposal) (?:is|was|has been) (?:an? |now |still )?"
    r"([^\n.]{2,100})"
    r"|(?<=[*_\"])((?i:draft|wip|rejected|withdrawn|deprecated|superseded|obsolete))"
    r"[*_\"]*+(?= [—–-] |\.?(?:\n|$)))"
)
_BEFORE_A_TITLE = r"\[([^\]]+)\] |((?i:draft|wip|proposed|rejected))(?::| [—–-]) "
_AFTER_A_TITLE = r"[(（\[—–-](?:(?<![—–-])([^()（\[]+)[)）\]]|(?<= .) ([A-Z]{4,}|Draft|Proposed|Rejected))$"
# `Decision: Rejected, as it costs more`, unlike `Decision: Reject empty input`.
_VERDICT = (
    r"(?i)\W*(rejected|declined|deferred|pending|undecided|tbd|待定|否决|已否决)"
    r"[*_]*(?:$|\s*[—–,.;:：，。(（]| - )"
)


def with_status(fields: dict[str, str], text: str) -> dict[str, str]:
    """Add a status that the opening gives in any other markup, or in a notice such as `**Draft**`."""
    if "\n" not in text:
        return fields
    opening = _opening(text)
    if "``" in opening or "~~~" in opening or "<!--" in opening:
        opening = _opening(markdown.without_samples(text))
    if "Status" not in fields:
        labelled = re.findall(_LABELLED, re.sub(_BETWEEN_FACTS, "\n", opening))
        if said := next(filter(_opens_with_status, labelled), ""):
            return fields | {"Status": said.strip(' *_`"')}
    for notice in map("".join, re.findall(_NOTICE, opening)):
        state = _opens_with_status(notice)
        if state and not state.is_in_force and statuses.state_of(fields.get("Status", "ok")) == State.APPLIED:
            return fields | {"Status": notice.strip(" *_")}
    return fields


def _opening(text: str) -> str:
    """What precedes the first field such as Context, or a part of any section."""
    for label in re.finditer(r"\n(?:##(#*)(.*)|(?:[-*] )?\*\*([^*\n]{2,30})\*\*)", text[:_OPENING]):
        field = names.field_of(label[2] or label[3] or "")
        if field not in ("Status", "Date") and (field or label[1]):
            return text[: label.start()]
    return text[:_OPENING]


def _opens_with_status(value: str) -> State | None:
    return statuses.state_of(value.split()[0]) and statuses.state_of(value)


def state_of(fields: dict[str, str], title: str, usual: State = State.APPLIED) -> State:
    """By the status, a journal's outcome, or a remark on the title. An unknown status is not in force."""
    for waiting in (State.ASSUMED, State.ESCALATED):
        if fields.get("Outcome", "").lower().startswith(waiting):
            return waiting
    if status := fields.get("Status", "").strip("—- "):
        return statuses.state_of(status) or State.PROPOSED
    if verdict := re.match(_VERDICT, fields.get("Decision", "")):
        return statuses.state_of(verdict[1]) or usual
    return State.SUPERSEDED if title.startswith("~~") else _state_in_title(title) or usual


def _state_in_title(title: str) -> State | None:
    remark = re.match(_BEFORE_A_TITLE, title) or re.search(_AFTER_A_TITLE, title[-60:])
    if not remark or not (words := remark[remark.lastindex or 0].strip()):
        return None
    # "(open source)" and "(no cache)" are no statuses.
    if words.replace(" ", "").isalpha() and " " in words:
        return names.state_under(words) or _replaced(words)
    return statuses.state_of(words) if words.isalpha() else _replaced(words)


def _replaced(words: str) -> State | None:
    names_successor = statuses.state_of(words.split()[0]) == State.SUPERSEDED and re.search(
        r"\d| by |被", words
    )
    return statuses.state_of(words) if names_successor else None
