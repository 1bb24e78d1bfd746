"""Whether a piece of evidence is something that a reader can look up.

What whyso can look up itself (a file, a commit, an ADR, an entry) must be there and hold. What it cannot
(a link, an issue, a section) must be given as a citation, and not turn up in a remark.
"""

import os
import re
from collections.abc import Iterator

from whyso.base.entries import Entry
from whyso.base.layout import is_within
from whyso.base.vocabulary import Layer
from whyso.formats import kinds
from whyso.index.catalog import Catalog, Filter
from whyso.operations.workspace import Workspace

_DISCLAIMER = (
    r"(?i)\b(?:no (?:real |hard )?(?:evidence|source|proof|data)|not (?:even|in|from)|nothing in|nowhere"
    r"|feels?|felt|feeling|gut|hunch|maybe|probably|i (?:like|prefer|think|guess|believe))\b"
    r"|(?:n't| not) (?:find|check|read|look)|感觉|觉得|直觉|我猜|大概|没有?(?:证据|依据|找到|看)"
)
_LINK = r"(?i)\b[a-z]{3,10}://[\w-]+[.:/]\w|\bwww\.\w+\.\w|\bdoi: ?10\.|\barxiv: ?\d"
_NUMBERED = (
    r"(?i)§ ?\w+|(?-i:[Ss]ection [A-Z])|第 ?[\d一二三四五六七八九十.]+ ?[章节節条條页頁款段]|\d ?[章节節]"
    r"|(?:\b(?:issue|ticket|bug|pr|pull request|mr|rfc|pep|section|sec\.|chapter|clause|article|paragraph"
    r"|page|p\.|table|figure|appendix)|段落|章节|条款|附录|工单|需求单|缺陷|议题)[-:：#! ]{0,3}\d[\d.]*"
)
# These have other meanings too: a rank, a colour, the name of a standard.
_BARE_KEY = (
    r"(?:\b[\w.-]{1,40}/[\w.-]{1,60})?[#!]\d+\b|\b(?!(?:UTF|SHA|AES|GPT|MD|HTTP|TLS|ISO)-)[A-Z]{2,10}-\d+\b"
)
_LEAD_IN = r"(?i)\b(?:see|per|as|in|from|cf|fixes|github|gitlab|jira|and|discussed)\b|[参详]?见|根据|\W"
_REMARK = r"(?i)\b(?:is|are|was|looks?|seems?|sounds?|my|i|we|better|best|nicer?)\b|好看|不错|更好|我"
# A clause ends at punctuation, or where it goes on to what its source says.
_CLAUSE_END = (
    r"(?i)[,;:] |[，；：。()（）\n—]| - | (?:for|on|about|which|said"
    r"|(?:say|show|state|require|recommend|report|ask|describe|explain)s?)\b"
)
_NAME = r"(?i)(?<![a-z\d-])(?:adr[- ]?\d+|\d[a-z][a-z\d]{6}|(?-i:[A-Z]{1,3}-?\d+)|[a-z\d]{8}$)(?![a-z\d])"
_COMMIT = r"(?<![\w#])(?=[a-f]*\d)[\da-f]{7,40}(?![a-z\d])"
_OWN_DOCUMENT = r"(?i)\badr[- ]?\d|\w\.(?:md|rst|txt|py|js|ts|go|rs|java|toml|ya?ml|json)\b"
_LONGEST_READ = 2_000
_MOST_WORDS_IN_A_SOURCE = 8


def counts(text: str, workspace: Workspace, catalog: Catalog) -> bool:
    text = text[:_LONGEST_READ]
    if any(_is_source(path, catalog) for path in _files_named(text, workspace, whole=True)):
        return True
    if re.search(_DISCLAIMER, text):
        return False
    paths = list(_files_named(text, workspace, whole=False))
    if any(_is_source(path, catalog) for path in paths) or re.search(_LINK, text):
        return True
    if entries := cited_entries(text, catalog):
        return any(map(_holds, entries))
    # A section of a document that is missing, or is the journal, is no better than the document.
    is_cited = not re.search(_OWN_DOCUMENT, text) and any(map(_is_citation, re.split(_CLAUSE_END, text)))
    return is_cited or _has_commit(workspace, re.findall(_COMMIT, text)[:5])


def cited_entries(text: str, catalog: Catalog) -> list[Entry]:
    names = re.findall(_NAME, text[:_LONGEST_READ])[:50]
    return [entry for name in names for entry in catalog.named(name.replace(" ", "-"))]


def _holds(entry: Entry) -> bool:
    return entry.state.is_in_force and not entry.state.is_open


def _is_citation(clause: str) -> bool:
    if re.search(_NUMBERED, clause):
        source = re.sub(_NUMBERED, " ", clause)
        return not re.search(_REMARK, source) and len(source.split()) <= _MOST_WORDS_IN_A_SOURCE
    rest, keys = re.subn(_BARE_KEY, " ", clause)
    return bool(keys and not re.sub(_LEAD_IN, "", rest))


def _files_named(text: str, workspace: Workspace, *, whole: bool) -> Iterator[str]:
    """Paths from the root. A word such as "docs" may name a folder by chance, so one needs its slash."""
    words = re.findall(r"[^\s,;:()\[\]`'\"#，；：（）、。]+", text) + re.findall(r"[\w./-]+", text, re.ASCII)
    for name in [text] if whole else dict.fromkeys(word.rstrip(".") for word in words[:100]):
        is_there = os.path.exists if "/" in name.lstrip("./") else os.path.isfile
        for base in {workspace.root, workspace.folder}:
            path = os.path.join(base, name[:1000])
            if is_there(path) and is_within(workspace.root, path := os.path.realpath(path)):
                yield workspace.layout.relative(path)


def _is_source(path: str, catalog: Catalog) -> bool:
    """Any file but whyso's own records, which would vouch for anything. An ADR must be in force."""
    form = kinds.format_of(path)
    if (form and form.layer not in (Layer.ADR, Layer.LOG, Layer.DOCS)) or path.startswith(
        (".whyso", ".git/")
    ):
        return False
    return all(map(_holds, catalog.in_file(path, 1, Filter([Layer.ADR]))))


def _has_commit(workspace: Workspace, names: list[str]) -> bool:
    if not (names and workspace.layout.git_dir):
        return False
    from whyso.base import git

    return any(git.commit_of(workspace.root, name) for name in names)
