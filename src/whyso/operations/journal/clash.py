"""How a call stands to one entry. Only a plain clash stops the work; a doubtful one costs a review card."""

import re
from enum import IntEnum
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.text import folded
from whyso.base.vocabulary import State
from whyso.formats import choices, journal
from whyso.formats.negation import affirmed
from whyso.operations.journal.call import Call
from whyso.search import matters
from whyso.search.matters import Likeness, share, size, words_of

# Strengths, as `search.scoring` defines them.
WORTH_LISTING = 0.8
_WORTH_A_REVIEW = 1.3
_ONE_THING = 4  # words; a longer choice is no single thing that a call could turn down
_A_WHOLE_ACTION = 3  # words; a shorter proposal means little apart from its question
_BRINGING_IN = frozenset(("add", "introduc", "adopt", "enabl"))  # as stems
# Carrying out a ruling names the option that it ruled out.
_UNDOING = (
    r"(?i)\b(?:uninstall|delete|disable|get rid of|(?:rip|take|tear) out"
    r"|(?:turn|switch|shut|move|migrate) off|(?:migrate|move|switch)\b[^,;.]{0,40}? from)\b"
    r".*?(?=[,;]| to | and |$)"
    r"|(?:卸载|删掉|去掉|停用|下线)[^，；。并]*|把[^，；。]{1,30}?(?:[删去换停]掉|删除|移除|卸载|[换改]成)"
    r"|从[^，；。]{1,20}?(?:迁|切换)"
)


class Clash(IntEnum):
    NONE = 0
    DOUBTFUL = 1
    PLAIN = 2  # the call goes against a binding entry, or is the matter of one that waits


class Relation(NamedTuple):
    entry: Entry
    clash: Clash
    likeness: Likeness
    strength: float
    ruled_out: str = ""  # the entry's ruled-out option that the call picks


def relation(call: Call, entry: Entry, strength: float) -> Relation:
    is_repeat = folded(entry.fields.get("Question", "")) == folded(call.question)
    likeness = Likeness.SAME if is_repeat else _likeness(call, entry)
    is_strong = strength >= _WORTH_A_REVIEW and not _asks_for_another_thing(call, entry)
    is_near = bool(likeness) or is_strong or _is_all_about(call, entry)
    option = ""
    if entry.state.stops_work:
        is_plain = likeness >= Likeness.PLAIN or _proposes(entry, call, likeness)
    elif (
        not call.chosen
        or not (is_near or "Ruled out" in entry.fields or entry.is_binding)
        or (choices.is_choice_of(entry, call.chosen) if is_repeat else _agrees(call, entry, likeness))
    ):
        is_plain = is_near = False
    else:
        option, may_pick = _picked(call, entry, likeness, is_near=is_near)
        is_against = (
            option or (is_near and _turns_down(call, entry)) or _answers_otherwise(call, entry, likeness)
        )
        is_plain = bool(is_against) and entry.is_binding
        # What a rejected entry proposed is all that it rules out.
        is_near = bool(option) or (
            entry.state != State.REJECTED and (is_near or (may_pick and strength >= WORTH_LISTING))
        )
    clash = Clash.PLAIN if is_plain else Clash.DOUBTFUL if is_near else Clash.NONE
    return Relation(entry, clash, likeness, strength, option)


def chose(entry: Entry, option: str) -> bool:
    return _option_words(option) <= words_of(affirmed(_choice(entry) or entry.title))


def _choice(entry: Entry) -> str:
    """The start of what an entry chose or proposes."""
    choice = entry.fields.get("Proposed") if entry.state.stops_work else entry.fields.get("Original choice")
    choice = choice or entry.choice
    return "" if choice == journal.NO_CHOICE else choice[:300]


def _likeness(call: Call, entry: Entry) -> Likeness:
    beside = (entry.fields.get("Context", ""), _choice(entry), entry.fields.get("Options considered", ""))
    return matters.likeness(
        matters.matter(call.question, call.context, call.chosen, *call.options),
        matters.matter(entry.fields.get("Question", entry.title), *beside),
    )


def _asks_for_another_thing(call: Call, entry: Entry) -> bool:
    """Such as how long sessions last, where the entry says where they are kept."""
    mine, theirs = (matters.split(each)[1] for each in (call.question, entry.fields.get("Question", "")))
    return bool(mine and theirs and mine != theirs)


def _is_all_about(call: Call, entry: Entry) -> bool:
    """A short question, such as "Which database?", has too few words to be strong."""
    asked, _, asks_for, _ = matters.matter(call.question)
    is_short = size(asked) < _ONE_THING and not asks_for
    return entry.is_binding and is_short and share(asked, words_of(entry.title) | words_of(entry.text)) == 1


def _proposes(entry: Entry, call: Call, likeness: Likeness) -> bool:
    proposal = words_of(_choice(entry))
    is_telling = size(proposal) >= (1 if likeness else _A_WHOLE_ACTION) and not choices.is_yes(call.chosen)
    return is_telling and words_of(call.chosen) == proposal


def _agrees(call: Call, entry: Entry, likeness: Likeness) -> bool:
    """Whether the call, under another question, plainly chooses what the entry did."""
    choice = _choice(entry)
    if choices.is_no(call.chosen) or choices.is_no(choice):
        answers = (re.split("[,，:：;；]", each)[0] for each in (call.chosen, choice))
        return likeness >= Likeness.PLAIN and all(map(choices.is_no, answers))
    if choices.is_yes(call.chosen) and choices.is_yes(choice):
        return likeness >= Likeness.PLAIN
    statement = entry.title if "Question" not in entry.fields or choices.is_yes(choice) else ""
    if call.chosen == "".join(word[0] for word in re.findall("[A-Z]+", choice.upper())):  # its initials
        return True
    wanted = words_of(affirmed(call.action))
    return share(wanted, words_of(affirmed(f"{statement}. {choice}"))) == 1 and not _turns_down(call, entry)


def _answers_otherwise(call: Call, entry: Entry, likeness: Likeness) -> bool:
    """An ADR's title is no question, so only a no to it is plainly another answer."""
    if choices.is_no(_choice(entry)) and not choices.is_yes(call.chosen):  # it may do what was refused
        refused = words_of(entry.fields.get("Question", "")) - _BRINGING_IN
        if size(refused) >= _A_WHOLE_ACTION and refused <= words_of(affirmed(call.chosen)):
            return True
    return likeness >= Likeness.PLAIN and ("Question" in entry.fields or choices.is_no(call.chosen))


def _turns_down(call: Call, entry: Entry) -> bool:
    """Such as "Replace SQLite with Redis", where the entry chose SQLite."""
    refused = words_of(call.chosen) - words_of(affirmed(call.chosen))
    if "Question" in entry.fields:
        taken = words_of(affirmed(_choice(entry)))
    else:  # a title also names the subject, which the call's question may repeat
        taken = words_of(affirmed(entry.title)) - (words_of(call.question) - refused)
    return size(taken) <= _ONE_THING and share(taken, refused) == 1


def _picked(call: Call, entry: Entry, likeness: Likeness, *, is_near: bool) -> tuple[str, bool]:
    """The listed option that the call plainly picks, and whether it names anything turned down."""
    if "Ruled out" not in entry.fields and is_near:
        return "", False
    from whyso.formats import ruled_out

    action = affirmed(re.sub(_UNDOING, " ", call.action))
    named = [match for match in ruled_out.named_in(entry, action) if match.is_name]
    wanted = words_of(action)
    if not likeness and _moves_to(entry, action):
        return "", bool(named)
    plain = [
        match.option
        for match in named
        if (match.is_sure or (match.is_listed and is_near))
        and (likeness or not _is_common_noun(match.option, action))
    ]
    subject = words_of(entry.fields.get("Question", ""))
    for option in entry.fields.get("Ruled out", "").splitlines() if is_near else ():
        words = _option_words(option)
        # A bare value, such as 5m, is ruled out only for the entry's own subject.
        is_phrase = size(words) >= _A_WHOLE_ACTION and words <= wanted
        if is_phrase or (likeness and words and words <= wanted <= words | subject):
            plain.append(option)
    return plain[0] if plain else "", bool(named)


def _moves_to(entry: Entry, action: str) -> bool:
    """Such as "Load the MongoDB dump into PostgreSQL", which only mentions what was ruled out."""
    _, *destinations = re.split(r"\b(?:in)?to\b|[到入]", action)
    return bool(destinations) and share(words_of(_choice(entry)), words_of(destinations[-1])) == 1


def _is_common_noun(option: str, action: str) -> bool:
    """Such as "Batch the requests", where the library `requests` was ruled out."""
    name = option.partition(" (")[0]
    pattern = rf"\b(?:the|all|\d+) {re.escape(name)}\b(?! (?:librar|package|module|crate|gem))"
    return (
        name.islower() and name.endswith("s") and not name.endswith("is") and bool(re.search(pattern, action))
    )


def _option_words(option: str) -> frozenset[str]:
    return words_of(option.partition(" (")[0])
