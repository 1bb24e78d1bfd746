"""The entries that a free-form entry says it replaces, or is replaced by."""

import re
from collections.abc import Iterator
from functools import lru_cache

from whyso.base.entries import AMENDED_BY, AMENDS, RESTATES, SUPERSEDED_BY, SUPERSEDES, Link
from whyso.formats import labels

_HAN_WHOLE = "取代|替代|废止|废除|推翻|撤销"
_HAN_PART = "修订|修正|更正|更新|收窄"
# How each verb begins.
_OPENINGS = (
    *"superse superce amend replace revise overrid overrul revers refine narrow update".split(),
    *("promoted from", "被", "由", *_HAN_WHOLE.split("|"), *_HAN_PART.split("|")),
)
_DONE = "super[sc]ee?ded|replaced|overridden|overruled|reversed|amended|revised|refined|narrowed"
_VERB = (
    rf"(?i)(?P<passive>(?:{_DONE}|updated)(?: in \w+| partly)?[ -]by|被|由)"
    r"|super[sc]edes|replaces|overrides|overrules|reverses|amends|revises|refines|narrows|updates"
    rf"|amendment to|refinement of|promoted from|(?:{_HAN_WHOLE}|{_HAN_PART})了?"
)
_OF_A_TICKET = (
    r"(?i)(?:(?:update|refine|narrow|revers)[sde]{0,2}(?: by)?|更新了?|撤销了?) ?#"  # `updates #12`
)
_NEGATIONS = ("not ", "never ", "n't ", "不", "未", "没有", "不会")
_PART_VERB = rf"amend|revise|refine|narrow|update|{_HAN_PART}|部分| in | partly"
# What follows a reference when the entry puts the older decision first: `D048 is superseded.`
_SAID_OF_IT = (
    rf"(?i) (?:is|are) (?:now |hereby )?(?:{_DONE})(?: by this\b| here\b|[.;])"
    rf"|[^。；;|#\n]{{0,20}}?[被由]本 ?(?:条|决策|决定|ADR) ?(?:部分)?(?:{_HAN_WHOLE}|{_HAN_PART})"
)
_REFERENCE = (
    r"[\s*`:：.]{0,8}(?:the )?\**"
    r"(?:\[[^\]\n]{0,200}\]\((?P<file>[^)\s]{1,300}\.md)[^)\n]{0,100}\)"
    r"|\[?(?P<label>(?:(?i:ADR|DEC|DR|decision)|D|Q|决策|决定|PREFIX)[-_ ]?#? ?\d{1,6}(?:\.\d+)?|#\d{1,6})"
    r"(?![\da-zA-Z])"
    r"(?:\](?:\([^)\n]{0,300}\))?)?|(?P<id>(?=[a-z]*\d)[a-z\d]{8})(?![\da-zA-Z]))[*`]*"
)
_LIST_JOINER = r"\s*(?:[/,、，&]|与|和|及)?\s*(?:and )?"
_PART_BEFORE = r"(?i)(?:only|partly|partially|in part|part of[^.]*|仅|只|部分)[^.。；;]{0,6}$"
_PART_AFTER = r"(?i)['’]s|\s*(?:的|中|关于|部分|里)| ?\(?(?:in part|only|partly|partially)"
_REST_STANDS = r" [a-z][^\n.;]{0,150}\b(?:unchanged|stands|still applies|remains)\b"
# From the part of one decision that is named to the next decision in the same list.
_NEXT_PART = r"[^。；;|\n#]{1,60}?(?:、|，?以及|[与和及]|,? and )\s*(?=ADR|[DQ#]|决策)"


def links_of(text: str, label: str, status: str) -> tuple[Link, ...]:
    """The same verbs have everyday senses, so one counts only when a decision's label or file follows it."""
    text = text.replace("\xa0", " ")
    lowered = text.replace("İ", "I").lower()  # only İ would lengthen
    # Most text has no such verb, which `in` shows many times faster than one pattern would.
    starts = sorted(at.start() for verb in _OPENINGS if verb in lowered for at in re.finditer(verb, lowered))
    if not starts:
        return ()
    own_prefix = label.rstrip("0123456789.-_# ")
    reference = _reference_pattern(own_prefix if own_prefix.isalpha() else "D")
    links: list[Link] = []
    for start in starts:
        links += _said_afterwards(reference, text, start, label)
        if not (verb := re.compile(_VERB).match(text, start)) or not reference.match(text, verb.end()):
            continue
        targets, end = _targets(reference, text, verb.end())
        before, after = text[max(0, verb.start() - 60) : verb.start()], text[end : end + 160]
        if _has_other_subject(before, label):
            continue
        if before.endswith(_NEGATIONS) or re.match(_OF_A_TICKET, text[verb.start() : end]):
            continue
        if kind := _kind(verb, before, after, about_whole=_is_about_whole(text, verb, status)):
            links += [Link(kind, *names) for names in targets]
        if kind == AMENDS and re.match(_PART_AFTER, after):
            links += _further_parts(reference, text, end)
    return tuple(dict.fromkeys(links))


@lru_cache(maxsize=64)
def _reference_pattern(prefix: str) -> re.Pattern[str]:
    return re.compile(_REFERENCE.replace("PREFIX", prefix))


def _further_parts(reference: re.Pattern[str], text: str, at: int) -> Iterator[Link]:
    """`取代 ADR #20 的甲、ADR #43 的乙` amends both."""
    while gap := re.compile(_NEXT_PART).match(text, at):
        targets, at = _targets(reference, text, gap.end())
        if not re.match(_PART_AFTER, text[at : at + 10]):
            return
        yield from (Link(AMENDS, *names) for names in targets)


def _said_afterwards(reference: re.Pattern[str], text: str, verb: int, label: str) -> Iterator[Link]:
    """Such a sentence may only report what happened elsewhere, so it never hides the older entry."""
    if not (
        text.startswith(("被本", "由本"), verb)
        or text.endswith((" is ", " are ", " now ", " hereby "), 0, verb)
    ):
        return
    said_of_it = re.compile(_SAID_OF_IT)
    for found in reference.finditer(text, max(0, verb - 50), verb):
        name = found["label"]
        if name and said_of_it.match(text, found.end()):
            names = labels.names_of(name)
            if names[1] != labels.names_of(label)[1]:
                yield Link(AMENDS, *names)


def _targets(reference: re.Pattern[str], text: str, at: int) -> tuple[list[tuple[str, str]], int]:
    targets = []
    joiner = re.compile(_LIST_JOINER)
    end = at
    while found := reference.match(text, at):
        if found["label"]:
            targets.append(labels.names_of(found["label"]))
        else:
            targets.append((found["id"] or found["file"].rpartition("/")[2].lower(), ""))
        end = found.end()
        at = joined.end() if (joined := joiner.match(text, end)) else end
    return targets, end


def _has_other_subject(before: str, label: str) -> bool:
    """`D045 supersedes D030`, said in a third entry, is a remark."""
    subject = re.search(r"((?:ADR|D|Q|决策)[- ]?#?\d+(?:\.\d+)?)[*` ]*(?:is |was |which |已|曾)?$", before)
    return bool(subject and labels.names_of(subject[1])[1] != labels.names_of(label)[1])


def _is_about_whole(text: str, verb: re.Match[str], status: str) -> bool:
    """Deep inside a long entry, "superseded by" is about the clause that it stands in."""
    line_start = text.rfind("\n", max(0, verb.start() - 200), verb.start()) + 1
    opens_line = not text[line_start : verb.start()][:200].strip("#*_>- ")
    return len(text) < 600 or verb.start() < 200 or opens_line or verb[0].lower() in status.lower()


def _kind(verb: re.Match[str], before: str, after: str, *, about_whole: bool) -> str:
    said = verb[0].lower()
    if said == "promoted from":
        return RESTATES
    if said in ("被", "由"):
        action = re.match(rf"\s*(?:的\S{{0,8}}?)?(?:部分|完全|整体)?(?:{_HAN_WHOLE}|{_HAN_PART})", after)
        if not action:
            return ""
        said, after = action[0], ""
    in_part = bool(re.search(_PART_VERB, said) or re.search(_PART_BEFORE, before))
    if verb["passive"]:
        return AMENDED_BY if in_part or not about_whole else SUPERSEDED_BY
    leaves_rest = re.match(_REST_STANDS, after)
    return AMENDS if in_part or leaves_rest or re.match(_PART_AFTER, after) else SUPERSEDES
