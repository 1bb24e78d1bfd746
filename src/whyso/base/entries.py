"""The entry: one decision, note, session or fact, whichever file it came from."""

import os
import re
from typing import Any, NamedTuple

from whyso.base.text import shorten
from whyso.base.vocabulary import Layer, State

# What an entry says of the one that it links to.
SUPERSEDES = "supersedes"
AMENDS = "amends"
SUPERSEDED_BY = "superseded-by"
AMENDED_BY = "amended-by"
FOLLOWS = "follows"  # reports the other's result
RESTATES = "restates"  # the same decision in another layer, as after a promotion
ACCEPTS = "accepts"  # takes the place of a draft, which only one machine has
DISMISSES = "dismisses"  # sets a draft aside
RETRACTS = "retracts"
ANNOTATES = "annotates"

# The whole signature counts: "user-service agent" and 人工智能 are no people.
_PERSON = (
    r"(?i)[*_`]*(?:(?:human|user)(?![-\w]| (?:(?!via |and |with )\w+ )?(?:agent|bot|proxy|service)\b)"
    r"|(?:用户|人工|人类|人)(?:本人|确认|决定|决策|裁定|批准|审核|指定|选择)?(?!\w|[- ]\w*(?:agent|bot)))"
)
_ID_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"


class Link(NamedTuple):
    """A reference as the file gives it. `name` is an id or one of the target's `names`."""

    kind: str
    name: str
    fallback: str = ""  # tried when nothing has `name`


class Entry(NamedTuple):
    """`path` is relative to the root, with forward slashes; `line` is the entry's first, from 1.

    A format gives the state that the entry claims for itself. The index gives the one computed from its
    chain, and adds to `fields` what later entries say of it.
    """

    id: str
    label: str
    layer: Layer
    state: State
    title: str
    date: str
    path: str
    line: int
    text: str
    fields: dict[str, str]
    links: tuple[Link, ...] = ()
    names: tuple[str, ...] = ()  # what links may call it, besides its id; lower case
    time: str = ""  # HH:MM:SS, to order a day's entries across files
    listed: bool = True  # false for text that is searchable but no entry, such as a preamble
    score: float | None = None
    history: tuple[str, ...] = ()  # ids of the entries that it replaced, oldest first
    weak: bool = False  # a hit that shares words with the question but may not answer it
    later: tuple[str, ...] = ()  # ids of the entries that change it, or may

    @property
    def choice(self) -> str:
        """What was decided, where the entry says so in a field."""
        return self._first_of("Chosen", "Conclusion", "Decision")

    @property
    def reason(self) -> str:
        return self._first_of("Justification", "Rationale")

    @property
    def by_person(self) -> bool:
        signature = self.fields.get("Decided-by", "")
        return signature[:5] not in ("", "agent") and bool(re.match(_PERSON, signature))

    @property
    def is_binding(self) -> bool:
        """Whether only a person may take it out of force."""
        is_peoples = self.by_person or self.state == State.CONFIRMED or self.layer == Layer.ADR
        return self.state.is_in_force and (is_peoples or "Ratified by" in self.fields)

    def _first_of(self, *names: str) -> str:
        return next((self.fields[name] for name in names if self.fields.get(name)), "")

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = dict(zip(self._fields[:10], self, strict=False))
        if self.score is not None:
            data |= {
                "score": round(self.score, 4),
                "history": list(self.history),
                "weak": self.weak,
                "later": list(self.later),
            }
        return data


def described(entry: Entry) -> str:
    name = f"{entry.label} ({entry.id})" if entry.label else entry.id
    return f"{name}, “{shorten(entry.title, 60)}”"


def new_id() -> str:
    """A random id, so that branches never collide."""
    return _spell(os.urandom(5))


def derived_id(*facts: str) -> str:
    """The id of an entry that carries none: the same facts always give the same one."""
    from hashlib import blake2b

    return _spell(blake2b("\0".join(facts).encode(), digest_size=5).digest())


def is_id(name: str) -> bool:
    return len(name) == 8 and name[0].isdigit() and name[1].islower() and name.isalnum()


def _spell(seed: bytes) -> str:
    # A digit and then a letter, so that an id reads as neither a word, a number nor a label such as Q7.
    number = int.from_bytes(seed)
    number, first = divmod(number, 10)
    number, second = divmod(number, 22)
    rest = "".join([_ID_ALPHABET[number >> shift & 31] for shift in (0, 5, 10, 15, 20, 25)])
    return _ID_ALPHABET[first] + _ID_ALPHABET[10 + second] + rest
