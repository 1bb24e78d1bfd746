"""Decide, assume or escalate: the verdict that follows from the facts of a call."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from whyso.base.layout import is_within
from whyso.operations.workspace import Workspace
from whyso.search.catalog import Catalog

FLOOR_RISKS = ("data-loss", "spend", "send", "breaks-others")
IMPACTS = ("small", "large")

_CITATION = (
    r"(?i)https?://\S|\bwww\.\S|\bdoi:|\barxiv:|[#!]\d|§ ?\d"
    r"|第 ?[\d一二三四五六七八九十.]+ ?[章节節条條页頁款]"
    r"|\b(?:issue|ticket|bug|pr|pull request|mr|rfc|pep|adr|section|sec\.|chapter|clause|article|page"
    r"|p\.|table|figure|appendix)[-: ]{0,2}\d"
    r"|(?<![a-z\d])(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[\da-f]{7,40}(?![a-z\d])|\bcommit [\da-f]{7}"
    r"|(?-i:\b(?!UTF|SHA|AES|GPT|MD)[A-Z]{2,10}-\d+\b)"
)


class Facts(NamedTuple):
    risks: Sequence[str]
    reversible: bool
    has_evidence: bool
    impact: str


def judge(facts: Facts) -> tuple[str, str]:
    """The verdict and its ground. The first rule that matches wins."""
    if facts.risks:
        return "escalate", f"the risk {', '.join(facts.risks)} always goes to a person"
    if not facts.reversible:
        return "escalate", "it cannot be undone"
    if facts.has_evidence:
        return "decide", "it is reversible and has evidence"
    if facts.impact == "small":
        return "assume", "it is reversible and small, but has no evidence that can be looked up"
    return "escalate", "its impact is large, and it has no evidence that can be looked up"


def is_evidence(text: str, workspace: Workspace, catalog: Catalog) -> bool:
    """Whether a reader could look it up: a link, issue, commit, section, existing file or earlier entry."""
    words = re.findall(r"[^\s,;:()\[\]`'\"#，；：（）、。]+", text)[:50]
    # A bare word such as "docs" or "test" may name a folder by chance.
    paths = [
        text,
        *(word.rstrip(".") for word in words if len(words) == 1 or "/" in word or "." in word[:-1]),
    ]
    if any(_exists(workspace, path) for path in paths) or re.search(_CITATION, text):
        return True
    return any(catalog.named(name) for name in entry_names(text))


def entry_names(text: str) -> list[str]:
    return re.findall(
        r"(?<![A-Za-z\d])(?:\d[a-z][a-z\d]{6}|[A-Z]{1,3}-?\d+|[a-z\d]{8}$)(?![A-Za-z\d])", text
    )[:50]


def _exists(workspace: Workspace, name: str) -> bool:
    paths = {os.path.normpath(os.path.join(base, name)) for base in (workspace.root, workspace.folder)}
    return any(
        os.path.isfile(path)
        or (os.path.isdir(path) and "/" in name.strip("./") and is_within(workspace.root, path))
        for path in paths
    )
