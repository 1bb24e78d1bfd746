"""What a sentence turns down: "instead of Redis", "remove Psalm", "不用 Git LFS"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# The thing follows, up to the end of its clause. After a `choice` it is an option, not just an act.
_BEFORE = (
    r"(?m)\b(?:(?P<choice>instead of|rather than|in place of|away from"
    r"|(?:no longer|stop|never|not) us(?:e|es|ing)"
    r"|reject(?:s|ed)?(?:\sthe)?(?:\salternatives?)?(?:\sof)?"
    r"|rul(?:es?|ed) out|decided against|replac(?:e|es|ing))"
    r"|(?:must|should|do|does|will|shall)(?: not|n't) (?:add|adopt|support|depend on|introduce)"
    r"|(?:must|should|do|will|shall)(?: not|n't)(?! use)|never|forbids?|bans?|no longer support\w*"
    r"|(?:remov|deprecat|retir)(?:e|es|ing)|drop|skip|avoid|abandon|stop|discontinue|phase out)(?=[\s:*])"
    r"|(?:^|(?<=[,;—(.*] )|(?<=\())(?:not|no)(?=\s)"
    r"|而不是|而非|不再(?:使用|采用)?|不(?:使用|采用|引入|支持|用|做|得|要)|禁止|放弃|弃用|否决|删除|移除|取消|废弃"
)
# The thing precedes, from the start of its clause.
_AFTER = (
    r"\b(?:(?:was|were|is|are)\s(?:considered and )?(?:rejected|ruled out|dropped)|(?<!be )removed)\b|被否决"
)
_CLAUSE_END = r"[;；。，：!?|]|[.:,](?=\s|$|\*)|\n\s*(?:\n|[-*#] )|\s[—–-]\s"
_NEXT_THOUGHT = (
    r"\b(?:because|since|so|but|which|when|unless|until|if|in favou?r of"
    r"|and (?:use|keep|will|go|move|switch))\b|改[为用成]|并"
)
_REPLACEMENT = r"\b(?:with|by)\b"
_LONGEST = 160


class Span(NamedTuple):
    start: int
    end: int
    is_option: bool = False


def turned_down(text: str) -> Iterator[Span]:
    """Where each thing is that `text` turns down."""
    lowered = text.replace("İ", "I").lower()  # only İ would lengthen
    for cue in re.finditer(_BEFORE, lowered):
        lead = re.compile(r"[ :：*—–-]{0,8}\n?").match(lowered, cue.end())
        start = lead.end() if lead else cue.end()
        ends = f"{_CLAUSE_END}|{_NEXT_THOUGHT}" + (f"|{_REPLACEMENT}" if cue[0].startswith("replac") else "")
        found = re.compile(ends).search(lowered, start, start + _LONGEST)
        end = found.start() if found else min(len(text), start + _LONGEST)
        if aside := re.match(r"[^(（)）]*(?=[)）])", lowered[start:end]):  # the cue stood in brackets
            end = start + aside.end()
        if not lowered.startswith(("\n", "#", "by "), start):
            yield Span(start, end, bool(cue["choice"]))
    for cue in re.finditer(_AFTER, lowered):
        first = max(0, cue.start() - _LONGEST)
        breaks = [found.end() for found in re.compile(_CLAUSE_END).finditer(lowered, first, cue.start())]
        if breaks or not first:
            yield Span(breaks[-1] if breaks else 0, cue.start(), cue[0] != "removed")


def affirmed(text: str) -> str:
    """`text` without what it turns down: "SQLite, not Redis" does not choose Redis."""
    pieces, done = [], 0
    for start, end, _ in sorted(turned_down(text)):
        pieces.append(text[done:start])
        done = max(done, end)
    return " ".join([*pieces, text[done:]])
