"""Decide, assume or escalate: the verdict that follows from the facts of a call."""

import os
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from whyso.base.layout import is_within
from whyso.base.vocabulary import State, Verdict
from whyso.index.catalog import Catalog
from whyso.operations.workspace import Workspace

FLOOR_RISKS = ("data-loss", "spend", "send", "breaks-others")
Impact = Literal["small", "large"]
Author = Literal["agent", "human"]

_CITATION = (
    r"(?i)\bwww\.\S|\bdoi:|\barxiv:|(?<!the )[#!]\d|§ ?\w|(?-i:[Ss]ection [A-Z])"
    r"|第 ?[\d一二三四五六七八九十.]+ ?[章节節条條页頁款]"
    r"|\b(?:issue|ticket|bug|pr|pull request|mr|rfc|pep|adr|section|sec\.|chapter|clause|article|page"
    r"|p\.|table|figure|appendix)[-: ]{0,2}\d"
    r"|(?<![a-z\d])(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[\da-f]{7,40}(?![a-z\d])|\bcommit [\da-f]{7}"
    r"|(?-i:\b(?!UTF|SHA|AES|GPT|MD|HTTP|TLS)[A-Z]{2,10}-\d+\b)"
)
_FEELING = r"(?i)\b(?:feels?|felt|feeling|gut|hunch|i (?:like|prefer|think|guess))\b|感觉|觉得|直觉"
_NO_GROUND = (State.ESCALATED, State.INCOMPLETE, State.DRAFT, State.REJECTED)


class Judgment(NamedTuple):
    verdict: Verdict
    ground: str


def judge(risks: Sequence[str], impact: str, *, reversible: bool, has_evidence: bool) -> Judgment:
    """The first rule that matches wins."""
    if risks:
        return Judgment(Verdict.ESCALATE, f"the risk {', '.join(risks)} always goes to a person")
    if not reversible:
        return Judgment(Verdict.ESCALATE, "it cannot be undone")
    if has_evidence:
        return Judgment(Verdict.DECIDE, "it is reversible and has evidence")
    if impact == "small":
        return Judgment(
            Verdict.ASSUME, "it is reversible and small, but has no evidence that can be looked up"
        )
    return Judgment(Verdict.ESCALATE, "its impact is large, and it has no evidence that can be looked up")


def is_evidence(text: str, workspace: Workspace, catalog: Catalog) -> bool:
    """Whether a reader could look it up: a link, issue, commit, section, existing file or earlier entry."""
    words = (
        re.findall(r"[^\s,;:()\[\]`'\"#，；：（）、。]+", text)[:50]
        + re.findall(r"[\w./-]+", text, re.ASCII)[:50]
    )
    if "://" in text or any(_exists(workspace, word.rstrip(".")) for word in (text, *words)):
        return True
    # A name that cannot be checked here counts, unless it is only the object of a feeling.
    if re.search(_CITATION, text) and not re.search(_FEELING, text):
        return True
    return any(entry.state not in _NO_GROUND for name in entry_names(text) for entry in catalog.named(name))


def entry_names(text: str) -> list[str]:
    return re.findall(
        r"(?<![A-Za-z\d])(?:\d[a-z][a-z\d]{6}|[A-Z]{1,3}-?\d+|[a-z\d]{8}$)(?![A-Za-z\d])", text
    )[:50]


def _exists(workspace: Workspace, name: str) -> bool:
    """In the project. A bare word such as "docs" may name a folder by chance, so a folder needs its slash."""
    paths = {os.path.realpath(os.path.join(base, name[:1000])) for base in (workspace.root, workspace.folder)}
    is_there = os.path.exists if "/" in name.lstrip("./") else os.path.isfile
    return any(is_within(workspace.root, path) and is_there(path) for path in paths)
