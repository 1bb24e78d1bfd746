"""Finding, masking and refusing secrets.

A secret is known by its shape (`shapes`) or by the word that introduces it (`labels`). Either is tried only
where a trigger word occurs (`triggers`), and looks a bounded distance, so time is linear. No rule looks past
its line, except at a key's body or an indented or fenced value: an entry masks alike in or out of its file.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from whyso.base.errors import SecretError
from whyso.base.secrets import labels, shapes, triggers
from whyso.base.text import without_controls

_MARKER = "[redacted:"
ALLOWANCE = r" ?[(（](?:[Nn]ot a secret|非机密|非機密)[)）]"
_CLOSING_QUOTES = r"""(?:[`"'”’」』]|\*\*){0,2}"""
# Nobody can write in the middle of a URL, so there the allowance may follow the whole of it.
_REST_OF_URL = r"(?:[@&][!-~]{0,500}?)?"
# A label at the very end of one value may introduce the next.
_TAIL = 64
_PASSES = 8
_VAGUE_KINDS = frozenset(triggers.LABELS.values())


class Finding(NamedTuple):
    """`text[start:end]` is the secret value, without its label or quotes."""

    start: int
    end: int
    kind: str


def find(text: str) -> list[Finding]:
    """The secrets in `text`, in order and not overlapping."""
    found: list[Finding] = []
    covered = range(0)
    for position, word in triggers.scan(text):
        if position in covered or _is_in_marker(text, position):
            continue
        spans_at = shapes.spans_at if word in shapes.BY_TRIGGER else labels.spans_at
        for start, end, kind in spans_at(text, position, word):
            found.append(Finding(start, end, kind))
            if end - _TAIL > covered.stop:
                covered = range(start + 1, end - _TAIL)
    return [finding for finding in _merged(found) if not _is_allowed(text, finding)]


def mask(text: str) -> str:
    """`text` with each secret replaced by `[redacted:<kind>]`, on as many lines as before."""
    for _ in range(_PASSES):
        if not (found := find(text)):
            break
        pieces = _masked_pieces(text, found)
        text = "".join(pieces)
        # A marker can part a secret from the one glued to it. Only the text near markers needs a second look.
        if not find("".join(p if len(p) < 1000 else f"{p[:500]}\n{p[-500:]}" for p in pieces)):
            break
    return text


def safe(text: str) -> str:
    """Text from anywhere, fit to show or index: no terminal controls and no secrets, on as many lines."""
    return mask(without_controls(text))


def screen(fields: Mapping[str, str | Sequence[str]]) -> None:
    """Raise `SecretError` for the first field that holds a secret. The message never has the value."""
    for name, value in fields.items():
        for text in [value] if isinstance(value, str) else value:
            if text and (found := find(text)):
                raise SecretError(
                    f"The field '{mask(name)}' holds a secret ({found[0].kind}), so nothing was written. "
                    "Say where the secret is kept instead, such as the name of its environment variable. "
                    "If this is a false alarm, write (not a secret) or （非机密） directly after the value."
                )


def _masked_pieces(text: str, found: list[Finding]) -> list[str]:
    pieces = []
    done = 0
    for start, end, kind in found:
        marker = f"{_MARKER}{kind}]"
        if kind == "private-key":
            # Line by line, with indentation and quote marks left, so that the entry keeps its structure.
            marker = re.sub(r"[^\s>][^\r\n]*", marker, text[start:end])
        pieces += [text[done:start], marker]
        done = end
    return [*pieces, text[done:]]


def _is_in_marker(text: str, position: int) -> bool:
    start = text.rfind(_MARKER, max(0, position - 40), position)
    marker = re.compile(r"\[redacted:[a-z0-9-]{1,30}\]").match(text, start) if start >= 0 else None
    return marker is not None and position < marker.end()


def _merged(found: list[Finding]) -> list[Finding]:
    """Overlapping findings as one, under the more telling kind."""
    merged: list[Finding] = []
    for finding in sorted(found):
        if merged and finding.start < merged[-1].end:
            last = merged.pop()
            kind = finding.kind if last.kind in _VAGUE_KINDS or finding.kind == "private-key" else last.kind
            finding = Finding(last.start, max(last.end, finding.end), kind)
        merged.append(finding)
    return merged


def _is_allowed(text: str, finding: Finding) -> bool:
    rest = _REST_OF_URL if finding.kind in ("url-password", "signed-url") else ""
    return bool(re.compile(rest + _CLOSING_QUOTES + ALLOWANCE).match(text, finding.end))
