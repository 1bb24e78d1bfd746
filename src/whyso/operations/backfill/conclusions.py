"""Picking a conclusion out of an exchange by its wording. It would rather miss one than draft chatter."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from zhconv_rs import zhconv

from whyso.base.text import shorten
from whyso.formats.daily import Note
from whyso.operations.backfill import phrases

FROM_ANSWER, FROM_PLAN = "user-answer", "approved-plan"  # tags

_PLAN_CHARACTERS = 8_000
_PROMPT_CHARACTERS = 1_500
_REPLY_CHARACTERS = 4_000
_LAST_REPLIES = 3
_SENTENCE_CHARACTERS = 240
_FEWEST_WORDS = 4
_FULL_REPORT = 8
_NOT_PROSE = re.compile(
    r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|^(?:[ \t]*[>|#$]| {4}(?! *[-*] )|\t)[^\n]*"
)
_HAN = re.compile("[\u3400-\u9fff]")
_LIST_MARK = re.compile(r"(?m)^[ \t]*(?:[-*+•✅]|\d+[.)]) +(?:\[x\] )?|\*\*")
_SENTENCE_END = re.compile(r"\n|(?<=[。！？])|(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!vs\.) +")


class _Sentence(NamedTuple):
    text: str
    plain: str  # as the phrases are written

    def has(self, *found: phrases.Wording) -> bool:
        return any(wording.is_in(self.plain) for wording in found)

    @property
    def is_question(self) -> bool:
        return self.plain.rstrip("\"”'。").endswith(("?", "？", "吗", "呢"))

    @property
    def is_statement(self) -> bool:
        is_whole = not self.is_question and not self.plain.endswith((":", "："))
        return is_whole and _length(self.text) >= _FEWEST_WORDS and not self.has(phrases.UNSETTLED)


def pick(prompt: str, replies: Sequence[str]) -> Note | None:
    """A draft's content, in the exchange's own sentences; None if it settles nothing or is logged already."""
    asked = _sentences(prompt[:_PROMPT_CHARACTERS])
    closing = replies[-_LAST_REPLIES:]
    if not closing or any(map(phrases.LOGGED.search, closing)) or (asked and asked[0].has(phrases.NO_TASK)):
        return None
    # The last words may only answer a hook, so the report is the last reply of any substance.
    report = next(
        (reply for reply in reversed(closing) if _length(reply[:200]) >= _FEWEST_WORDS), closing[-1]
    )
    answer = _sentences(report[:_REPLY_CHARACTERS])
    lead = _users_ruling(asked, answer) or _agents_conclusion(asked, answer)
    return _note(lead, asked, answer) if lead else None


def from_answer(line: str) -> Note | None:
    """A draft from "question → answer", unless the agent only asked whether to go on."""
    question, _, answer = (shorten(part, _SENTENCE_CHARACTERS) for part in line.partition(" → "))
    if not answer or phrases.GO_AHEAD.is_in(_plain(question)):
        return None
    return Note(_topic(question), f"{question} → {answer}", tags=(FROM_ANSWER,))


def from_plan(plan: str) -> Note | None:
    """A draft from a plan that the user approved: its aim, with its choices or else its first steps."""
    statements = [each for each in _sentences(plan[:_PLAN_CHARACTERS]) if each.is_statement]
    if not statements:
        return None
    titles = [
        title
        for title in re.findall(r"(?m)^# +(?:Plan[:：]|计划[:：]|方案[:：])? *(.+)", plan[:500])
        if _length(title) > 1
    ]
    lead = _first(statements, phrases.DECISION) or statements[0]
    rest = [each for each in statements if each is not lead]
    reasons = [each for each in rest if each.has(phrases.REASON)][:2]
    steps = sorted(
        (each for each in rest if each not in reasons), key=lambda each: not each.has(phrases.DECISION)
    )
    return Note(
        _topic(titles[0] if titles else lead.text),
        shorten(lead.text, _SENTENCE_CHARACTERS),
        decisions=tuple(shorten(each.text, _SENTENCE_CHARACTERS) for each in steps[:5]),
        why=" ".join(shorten(each.text, _SENTENCE_CHARACTERS) for each in reasons),
        tags=(FROM_PLAN,),
    )


def _topic(text: str) -> str:
    return shorten(text.rstrip(".。"), 70 if text.isascii() else 40)


def _users_ruling(asked: list[_Sentence], answer: list[_Sentence]) -> _Sentence | None:
    """A rule or decision that the user states, and that the agent takes up."""
    stated = (each for each in asked if each.has(phrases.RULE, phrases.USERS_DECISION) and each.is_statement)
    ruling = next(stated, None)
    if not ruling or _first(answer, phrases.DEAD_END):
        return None
    taken_up = (phrases.AGREEMENT, phrases.CHANGE, phrases.DECISION, phrases.DONE)
    return ruling if _first(answer[:3], *taken_up) else None


def _agents_conclusion(asked: list[_Sentence], answer: list[_Sentence]) -> _Sentence | None:
    # Only what follows the last setback counts: a report may tell of failed tries before the fix.
    setback = max((at for at, each in enumerate(answer, 1) if each.has(phrases.DEAD_END)), default=0)
    statements = [each for each in answer[setback:] if each.is_statement]
    if decision := _first(statements, phrases.DECISION):
        return decision
    change = _first(statements, phrases.CHANGE)
    if (cause := _first(statements, phrases.CAUSE)) and (change or _first(asked, phrases.TROUBLE)):
        return cause
    if fact := _first(statements[:2], phrases.FACT):
        return statements[0] if statements[0] is answer[0] else fact
    if not setback and _settles_a_choice(asked, answer):
        return answer[0]
    is_done = not setback and _first(answer[:2], phrases.DONE)
    if change and _first(statements, phrases.PROOF, phrases.REASON):
        return change
    reported = (each for each in (change, *statements[:2]) if each and _length(each.text) >= _FULL_REPORT)
    return next(reported, None) if is_done else None


def _settles_a_choice(asked: list[_Sentence], answer: list[_Sentence]) -> bool:
    """Asked which way to go, the agent answers outright, says why, and asks nothing back."""
    return (
        len(answer) > 1
        and bool(_first(asked[:1] + asked[-1:], phrases.CHOICE))
        and not _first(answer[:1], phrases.UNSETTLED)
        and not _first(answer, phrases.LEFT_OPEN)
        and not any(each.is_question for each in answer)
        and _length(answer[0].text) >= 2
    )


def _first(sentences: list[_Sentence], *wanted: phrases.Wording) -> _Sentence | None:
    return next((each for each in sentences if each.has(*wanted)), None)


def _note(lead: _Sentence, asked: list[_Sentence], answer: list[_Sentence]) -> Note:
    unused = [each for each in answer if each is not lead and each.is_statement]

    def take(most: int, *wanted: phrases.Wording) -> tuple[str, ...]:
        taken = [each for each in unused if each.has(*wanted)][:most]
        unused[:] = [each for each in unused if each not in taken]
        return tuple(shorten(each.text, _SENTENCE_CHARACTERS) for each in taken)

    next_steps = take(2, phrases.NEXT)
    decisions = take(4, phrases.DECISION, phrases.CHANGE)
    why = take(2, phrases.REASON, phrases.CAUSE)
    if lead.has(phrases.CHANGE, phrases.CAUSE):
        why += take(1, phrases.PROOF)
    conclusion = shorten(lead.text, _SENTENCE_CHARACTERS)
    subject = next((each for each in asked[:3] if _length(each.text) >= _FEWEST_WORDS), lead)
    return Note(
        _topic(subject.text),
        conclusion,
        shorten(" ".join(each.text for each in asked[:3]), _SENTENCE_CHARACTERS),
        decisions,
        " ".join(why),
        next_steps,
        (conclusion,) if lead.has(phrases.RULE) else (),
    )


def _sentences(text: str) -> list[_Sentence]:
    """The prose, without code, quotations, tables and headings."""
    parts = map(str.strip, _SENTENCE_END.split(_LIST_MARK.sub("", _NOT_PROSE.sub("", text))))
    return [_Sentence(part, _plain(part)) for part in parts if part]


def _plain(text: str) -> str:
    return text.lower() if text.isascii() else str(zhconv(text, "zh-hans")).lower().replace("’", "'")


def _length(text: str) -> float:
    """In words, taking a Chinese one as two characters."""
    spaced, han = _HAN.subn(" ", text[:100])
    return han / 2 + sum(word[0].isalnum() or word[0].isascii() for word in spaced.split())
