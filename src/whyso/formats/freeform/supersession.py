"""The entries that a free-form entry says it replaces, or is replaced by."""

import re
from collections.abc import Iterator
from functools import lru_cache

from whyso.base.entries import AMENDED_BY, AMENDS, RESTATES, SUPERSEDED_BY, SUPERSEDES, Link
from whyso.base.vocabulary import State
from whyso.formats import labels, markdown, statuses

_HAN_WHOLE = "取代|替代|废止|废除|推翻|撤销"
_HAN_PART = "修订|修正|更正|更新|收窄"
# How each verb begins.
_OPENINGS = (
    *"super amend replace revise overr revers refine narrow update".split(),
    *("promoted from", "被", "由", *_HAN_WHOLE.split("|"), *_HAN_PART.split("|")),
)
_DONE = "super[sc]ee?ded|replaced|overridden|overruled|reversed|amended|revised|refined|narrowed"
_VERB = (
    rf"(?i)(?P<passive>(?:{_DONE}|updated)(?:[ -]in[ -]\w+| partly| partially| \([^)]{1, 40}\))?[ -]by|被|由)"
    r"|super[sc]edes|replaces|overrides|overrules|reverses|amends|revises|refines|narrows|updates"
    rf"|amendment to|refinement of|promoted from|(?:{_HAN_WHOLE}|{_HAN_PART})了?"
)
_OF_A_TICKET = (
    r"(?i)(?:(?:update|refine|narrow|revers)[sde]{0,2}(?: by)?|更新了?|撤销了?) ?#"  # `updates #12`
)
_NEGATIONS = ("not ", "never ", "n't ", "不", "未", "没有", "不会")
_PART_VERB = rf"amend|revise|refine|narrow|update|{_HAN_PART}|部分|[ -]in[ -](?!full|whole)|part"
# What follows a reference when the entry puts the older decision first: `D048 is superseded.`
_SAID_OF_IT = (
    rf"(?i) (?:is|are) (?:now |hereby )?(?:{_DONE})(?: by this\b| here\b|[.;])"
    rf"|[^。；;|#\n]{{0,20}}?[被由]本 ?(?:条|决策|决定|ADR) ?(?:部分)?(?:{_HAN_WHOLE}|{_HAN_PART})"
)
_REFERENCE = (
    r"[\s*`:：.]{0,8}(?:the )?\**"
    r"(?:\[[^\]]{0,200}\]\((?P<file>[^)\s]{1,300}\.(?:md|rst|adoc))[^)\n]{0,100}\)"
    r"|\[?(?P<label>(?:(?i:ADR|DEC|DR|decision)|D|Q|决策|决定|PREFIX)[-_ ]?#? ?\d{1,6}(?:\.\d+)?|#\d{1,6})"
    r"(?![\da-zA-Z])"
    r"(?:\](?:\([^)\n]{0,300}\))?)?|(?P<id>(?=[a-z]*\d)[a-z\d]{8})(?![\da-zA-Z]))[*`]*"
)
_MAY_REFER = re.compile(r"[\d\[]")
_LIST_JOINER = r"\s*(?:[/,、，&]|与|和|及)?\s*(?:and )?"
_PART_BEFORE = (
    r"(?i)(?:only|partly|partially|mostly|largely|in part|仅|只|部分)[^.。；;]{0,6}$"
    r"|(?:\bparts?|portion|section|clause|aspect|§)\b[^.。；;\n]{0,50}$"
)
_PART_AFTER = (
    r"(?i)['’]s|\s*(?:的|中|关于|部分|里)| ?\([^)]{0,60}\b(?:only|part|portion|section)"
    r"|[ ,—–-]*\(?(?:in part|only|partly|partial|except|for (?!good|the reason|reasons)|regarding|as to "
    r"|insofar|where |with re[sg]|in respect|on (?:the|how|what|which) |section|§)"
)
_REST_STANDS = (
    r"(?: [a-z][^\n.;]{0,150}|\W+(?:[Tt]he rest|[Ee]verything else|[Oo]therwise)[^\n.;]{0,60})"
    r"\b(?:unchanged|stands|still|remains)\b"
)
_ANY_REFERENCE = (
    r"\]\((?P<file>[^)\s#]{1,300}?)(?:#[^)]*)?\)|\[[^\]]{0,200}(?=\]\()|\d{4}-\d\d-\d\d(?![\w-])"
    r"|(?P<name>(?<![\w.-])[\w-]{1,200}\.(?:md|rst|adoc))"
    r"|(?P<label>(?<![A-Za-z\d.])(?:(?:[A-Z]{1,5}|(?i:adr|decision))[-_ ]?)?#?\d{1,6}(?:\.\d+)?)"
    r"(?![\dA-Za-z])"
)
_FIELD_LINKS = {
    "Supersedes": SUPERSEDES,
    "Superseded by": SUPERSEDED_BY,
    "Amends": AMENDS,
    "Amended by": AMENDED_BY,
}
_IN_PART = {SUPERSEDES: AMENDS, SUPERSEDED_BY: AMENDED_BY}
# From the part of one decision that is named to the next decision in the same list.
_NEXT_PART = r"[^。；;|\n#]{1,60}?(?:、|，?以及|[与和及]|,? and )\s*(?=ADR|[DQ#]|决策)"


def links_of(text: str, label: str, fields: dict[str, str], state: State) -> tuple[Link, ...]:
    """From the entry's English or Chinese prose, and from its fields and status in any language."""
    status = fields.get("Status", "")
    links = _in_prose(text, label, status)
    stated = [
        link
        for name, kind in _FIELD_LINKS.items()
        if name in fields
        for link in _in_field(fields[name], kind)
    ]
    if state in (State.SUPERSEDED, State.AMENDED):
        stated += _in_field(status.partition("\n")[0], SUPERSEDED_BY, needs_label=True)
    if stated:
        # The prose is read more closely, so what it says of a target holds.
        targets = {link.fallback or link.name for link in links}
        links += [link for link in stated if (link.fallback or link.name) not in targets]
    if state == State.AMENDED:
        links = [link._replace(kind=AMENDED_BY) if link.kind == SUPERSEDED_BY else link for link in links]
    return tuple(dict.fromkeys(links))


def replaces_only_a_part(status: str) -> bool:
    """Whether a status narrows its replacement: `Superseded by ADR-7 for the cache`."""
    return {link.kind for link in _in_prose(status, "", status)} & {AMENDED_BY, SUPERSEDED_BY} == {AMENDED_BY}


def _in_field(value: str, kind: str, *, needs_label: bool = False) -> list[Link]:
    """A field that is there to name decisions may give a bare number or a file's name."""
    value = value[:1000]
    words = re.sub(r"\[[^\]]*\]\(", "(", value)
    if re.search(statuses.IN_PART, words) or re.search(r"['’]s\b", words):
        kind = _IN_PART.get(kind, kind)
    links = []
    for found in re.finditer(_ANY_REFERENCE, value):
        if file := found["file"] or found["name"]:
            links.append(Link(kind, _file_name(file)))
        elif name := found["label"]:
            before = value[: found.start()]
            is_listed = not (needs_label or any(map(str.isalpha, before)))
            is_remark = links and re.search(r"[(（—;]", before)
            if is_listed or ((not name[0].isdigit() or name[0] == "0") and not is_remark):
                links.append(Link(kind, *labels.names_of(name)))
    return links


def _file_name(path: str) -> str:
    """An ADR that has a folder to itself goes by that folder's name."""
    name = re.sub(r"/(?:(?:readme|index)\.\w+)?$", ".md", path.lower())
    return name.rpartition("/")[2]


def _in_prose(text: str, label: str, status: str) -> list[Link]:
    """The same verbs have everyday senses, so one counts only when a decision's label or file follows it."""
    lowered = text.lower()
    # Most text has no such verb, which `in` shows many times faster than one pattern would.
    verbs = [verb for verb in _OPENINGS if verb in lowered]
    if not verbs or not any(
        _MAY_REFER.search(lowered, max(0, at - 50), at + 80) for at in _starts(verbs, lowered)
    ):
        return []
    # A line that goes on in lower case or with a label was wrapped.
    text = markdown.without_samples(text)
    text = re.sub(r"\n(?<=\w\n) *(?=[a-z\[]|[A-Z]+-?\d)(?!\w+:)", " ", text)
    starts = _starts(verbs, text.replace("İ", "I").lower())  # only İ would lengthen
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
    return links


def _starts(verbs: list[str], lowered: str) -> list[int]:
    return sorted(found.start() for verb in verbs for found in re.finditer(verb, lowered))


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
            targets.append((found["id"] or _file_name(found["file"]), ""))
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
    in_part = in_part or bool(re.match(_REST_STANDS, after) or re.match(_PART_AFTER, after))
    if verb["passive"]:
        return AMENDED_BY if in_part or not about_whole else SUPERSEDED_BY
    return AMENDS if in_part else SUPERSEDES
