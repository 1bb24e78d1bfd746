"""Cursor: `projects/<slug>/agent-transcripts/<id>/<id>.jsonl`. Rows have neither a time nor a folder.

So the slug is traced through the file system, and one that could also be another project's is left out.
"""

import os
import re
from collections.abc import Iterator

from whyso.base import layout
from whyso.base.layout import names_in
from whyso.hosts.common import jsonl
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import AGENT, USER, Place, Source, Turn, file_source

NAME = "cursor"
_SPEAKERS = {"user": USER, "assistant": AGENT}


def sources(scope: Scope) -> Iterator[Source]:
    projects = os.path.expanduser(os.path.join("~", ".cursor", "projects"))
    for name in names_in(projects):
        if _is_ours(_slug(name), scope):
            for folder, _, names in os.walk(os.path.join(projects, name, "agent-transcripts")):
                is_subagent = os.path.basename(folder) == "subagents"
                for stem, suffix in map(os.path.splitext, names):
                    if suffix == ".jsonl":
                        path = os.path.join(folder, stem + suffix)
                        yield from file_source(NAME, path, stem, is_subagent=is_subagent)


def turns(source: Source, start: Place) -> Iterator[Turn]:
    for place, row in jsonl.rows(source.path, start, (b'"role"',)):
        speaker = _SPEAKERS.get(jsonl.string(row, "role"))
        text = jsonl.text_of(jsonl.dig(row, "message", "content"))
        if speaker == USER and "<user_query>" in text:
            text = text.partition("<user_query>")[2].rsplit("</user_query>", 1)[0]
        if speaker and text:
            yield Turn(speaker, text, "", place)


def _slug(path: str) -> str:
    """Looser than Cursor's own, and ending in a hyphen, so that a folder's starts with its parent's."""
    return "".join(f"{word}-" for word in re.findall(r"[^\W_]+", path.lower()))


def _is_ours(slug: str, scope: Scope) -> bool:
    above = [root for root in scope.roots if slug.startswith(_slug(root))]
    folders = {found for root in above for found in _with_slug(root, slug)}
    if folders:
        folders.update(_with_slug(layout.ancestors(above[0])[-1], slug))
    return bool(folders) and all(map(scope.owns, folders))


def _with_slug(folder: str, slug: str) -> Iterator[str]:
    own = _slug(folder)
    if own == slug:
        yield folder
        return
    for name in names_in(folder):
        step = _slug(name)
        if step and slug.startswith(own + step) and os.path.isdir(os.path.join(folder, name)):
            yield from _with_slug(os.path.join(folder, name), slug)
