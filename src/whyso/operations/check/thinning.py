"""A large journal without the old entries about which no rule of `check` can have anything to say.

Indexing is most of the cost of a check in a fresh clone. A chain of entries is left out only if all of it is
plainly in order, and nothing else names its ids or asks its questions. Lines keep their numbers.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from whyso.base import secrets
from whyso.base.text import folded
from whyso.formats import journal, markdown
from whyso.formats.escaping import decode

_NEWEST_KEPT = 400  # `stale-ref` looks for the code names of the newest
_ID = r"\d[a-z][0-9a-z]{6}"
_DETAILS = (
    r"(?:\*\*(?:Context|Category|Options considered|Proposed|Ruled out|Ruled by|Justification|Evidence|Risk"
    r"|Impact|Ref|Cues|Overrules|Related):\*\* .*\n)*+"
)
# As whyso writes it, with one line for each field, and replacing one entry at most.
_PLAIN_ENTRY = (
    rf"\d{{4}}-\d\d-\d\d — .*\n\n\*\*Id:\*\* (?P<id>{_ID})\n\*\*Question:\*\* (?P<question>.*)\n{_DETAILS}"
    rf"\*\*Chosen:\*\* .*\n{_DETAILS}\*\*Decided-by:\*\* (?P<author>agent|human).*\n{_DETAILS}"
    rf"\*\*Outcome:\*\* (?P<outcome>applied|assumed|escalated)\n{_DETAILS}"
    rf"(?:\*\*Supersedes:\*\* (?P<target>{_ID})(?: — (?:confirmed|revised|answered))?\n)?"
    r"\*\*Recorded:\*\* \d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:Z|[+-]\d\d:\d\d)\n"
)
_FENCE_OR_COMMENT = r"\n(?: {0,3}(?:```|~~~)|<!--(?!.*-->))"

_Plain = re.Match[str]


def thinned(text: str, other_records: str) -> str:
    """`text` is the journal's, with plain newlines. `other_records` is all that may cite it."""
    if re.search(_FENCE_OR_COMMENT, text):
        return text  # it may hide entries
    preamble, *blocks = text.split("\n## ")
    pattern = re.compile(_PLAIN_ENTRY)
    plain = {
        at: found for at, block in enumerate(blocks[:-_NEWEST_KEPT]) if (found := pattern.fullmatch(block))
    }
    rest = "\n## ".join(
        [preamble, *(block for at, block in enumerate(blocks) if at not in plain), other_records]
    )
    unneeded = _unneeded(list(plain.values()), rest)
    left_out = "\n## ".join(entry.string for entry in plain.values() if entry in unneeded)
    if secrets.safe(left_out) != left_out:
        return text
    pieces = (
        "\n" * (block.count("\n") + 1) if plain.get(at) in unneeded else f"\n## {block}"
        for at, block in enumerate(blocks)
    )
    return preamble + "".join(pieces)


def _unneeded(entries: Sequence[_Plain], rest: str) -> set[_Plain]:
    chains: dict[str, list[_Plain]] = {}  # by the id of any of its entries
    distinct = []
    for entry in entries:
        chain = chains.get(entry["target"]) or chains.get(entry["id"]) or []
        distinct += [] if chain else [chain]
        chain.append(entry)
        chains[entry["id"]] = chain
    # A target that is not above its successor is not known to be in order.
    named = {*re.findall(_ID, rest.lower()), *(chain[0]["target"] for chain in distinct)}
    others = (journal.parse_entry(section, "") for section in markdown.sections(rest, deepest=2))
    asked = Counter(folded(other.fields.get("Question", "")) for other in others if other)
    questions = [{folded(decode(entry["question"])) for entry in chain} for chain in distinct]
    asked.update(question for own in questions for question in own)
    return {
        entry
        for chain, own in zip(distinct, questions, strict=True)
        if all(asked[question] == 1 for question in own) and _is_settled(chain, named)
        for entry in chain
    }


def _is_settled(chain: Sequence[_Plain], named: Collection[str]) -> bool:
    """One line of successors that ends in force, in which no agent replaces a ruling or an open entry."""
    if chain[0]["target"] or chain[-1]["outcome"] != "applied" or any(each["id"] in named for each in chain):
        return False
    return all(
        new["target"] == old["id"] != new["id"]
        and new["outcome"] == "applied"
        and (new["author"] == "human" or (old["author"], old["outcome"]) == ("agent", "applied"))
        for old, new in pairwise(chain)
    )
