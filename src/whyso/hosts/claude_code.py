"""Claude Code: `projects/<slug>/<session>.jsonl`. Many paths share a slug, so the rows' `cwd` decides."""

import os
from collections.abc import Iterator

from whyso.base.layout import names_in
from whyso.hosts.common import jsonl
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import AGENT, USER, Place, Source, Turn, file_source, host_folder

NAME = "claude-code"
_SPEAKERS = {"user": USER, "assistant": AGENT}
_NOT_SAID = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_LONGEST_SLUG = 200
_NOT_ALPHANUMERIC = bytes(byte for byte in range(256) if not bytes([byte]).isalnum())


def sources(scope: Scope) -> Iterator[Source]:
    projects = os.path.join(host_folder("CLAUDE_CONFIG_DIR", "~/.claude"), "projects")
    ours = tuple(_letters(root[:_LONGEST_SLUG]) for root in scope.roots)
    for slug in names_in(projects):
        if _letters(slug).startswith(ours):
            top = os.path.join(projects, slug)
            for path in scope.started_here(top, _started_in, depth=4):
                folder, name = os.path.split(path)
                is_subagent = folder != top or name.startswith("agent-")
                yield from file_source(NAME, path, name.removesuffix(".jsonl"), is_subagent=is_subagent)


def turns(source: Source, start: Place) -> Iterator[Turn]:
    for place, row in jsonl.rows(source.path, start, (b'"user"', b'"assistant"', b'"queued_command"')):
        speaker, content = _SPEAKERS.get(jsonl.string(row, "type")), jsonl.dig(row, "message", "content")
        if _is_typed_meanwhile(row.get("attachment")):
            speaker, content = USER, row["attachment"].get("prompt")
        if not speaker or any(map(row.get, _NOT_SAID)) or jsonl.dig(row, "message", "model") == "<synthetic>":
            continue
        if text := jsonl.text_of(content):
            yield Turn(speaker, text, jsonl.string(row, "timestamp"), place, jsonl.string(row, "cwd"))


def _is_typed_meanwhile(attachment: object) -> bool:
    """What the user types while the agent works is kept as an attachment, beside other agents' messages."""
    return (
        jsonl.string(attachment, "type") == "queued_command"
        and jsonl.string(attachment, "commandMode") in ("", "prompt")
        and jsonl.string(attachment, "origin", "kind") in ("", "human")
        and not jsonl.dig(attachment, "isMeta")
    )


def _letters(path: str) -> bytes:
    """What a path and its slug have in common."""
    return os.fsencode(path).translate(None, _NOT_ALPHANUMERIC).lower()


def _started_in(path: str) -> str:
    return jsonl.string(jsonl.first_row_with(path, "cwd"), "cwd")
