"""The state that a free-form entry gives itself: in a field, a notice at its top, or its title."""

import re

from whyso.base.vocabulary import State
from whyso.formats import markdown, statuses
from whyso.formats.freeform import names

_OPENING = 1_200  # characters
# What parts one fact from the next on a line: a cell's edge, a tag, or the address of a badge.
_BETWEEN_FACTS = r"\||</?[a-z][^<>\n]{0,100}>|/badge/"
_LABELLED = rf"(?i)\n[^\w\n]*+(?:\d\. )?(?:{names.STATUS_LABEL}) *+[^\w ][\W_]{{0,30}}+([^\n]{{2,80}})"
_NOT_IN_FORCE = "(?i:draft|wip|rejected|withdrawn|deprecated|superseded|obsolete)"
_NOTICE = (
    r"\n[^\w\n]*+(?:(?i:note|warning|important)[^\w\n]++)?"
    r"(?:This (?:ADR|decision|record|document|proposal) (?:is|was|has been) (?:an? |now |still )?[*_]*"
    rf"({_NOT_IN_FORCE}\b[^\n.]{{0,100}})"
    rf'|(?<=[*_"])({_NOT_IN_FORCE})[*_"]*+(?= [—–-] |\.?(?:\n|$)))'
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
        if said := next((each for each in labelled if statuses.state_of(each.partition(" ")[0])), ""):
            return fields | {"Status": said.strip(' *_`"')}
    notice = re.search(_NOTICE, opening)
    if notice and ("Status" not in fields or statuses.state_of(fields["Status"]) == State.APPLIED):
        return fields | {"Status": (notice[1] or notice[2]).strip(" *_")}
    return fields


def _opening(text: str) -> str:
    """What precedes the first field such as Context, or a part of any section."""
    for label in re.finditer(r"\n(?:##(#*)(.*)|(?:[-*] )?\*\*([^*\n]{2,30})\*\*)", text[:_OPENING]):
        field = names.field_of(label[2] or label[3] or "")
        if field not in ("Status", "Date") and (field or label[1]):
            return text[: label.start()]
    return text[:_OPENING]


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
    may_close = title.endswith((")", "）", "]", "Draft", "ed")) or title[-4:].isupper()
    remark = re.match(_BEFORE_A_TITLE, title) or (may_close and re.search(_AFTER_A_TITLE, title[-60:]))
    if not remark or not (words := remark[remark.lastindex or 0].strip()):
        return None
    # "(open source)" and "(no cache)" are no statuses.
    is_replaced = statuses.state_of(words.split()[0]) == State.SUPERSEDED and re.search(r"\d| by |被", words)
    if is_replaced or words.isalpha():
        return statuses.state_of(words)
    return names.state_under(words) if words.replace(" ", "").isalpha() else None
