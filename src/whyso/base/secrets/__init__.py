"""Finding, masking and refusing secrets.

A secret is known by its shape (`shapes`), or by a word that introduces it in the same sentence (`labels`) or
earlier in its entry (`answers`). Each is tried only where a trigger word occurs (`triggers`), and looks a
bounded distance, so time is linear. None looks past a `## ` heading: an entry masks alike in any file.
"""

import os
import re
import zlib
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from whyso.base.errors import SecretError
from whyso.base.secrets import answers, labels, shapes, triggers
from whyso.base.text import without_controls

_MARKER = "[redacted:"
ALLOWANCE = r" ?[(（](?:[Nn]ot a secret|非机密|非機密)[)）]"
_CLOSING_QUOTES = r"""(?:[`"'”’」』]|\*\*){0,2}"""
# Nobody can write in the middle of a URL, so there the allowance may follow the whole of it.
_REST_OF_URL = r"(?:[@&:][!-~]{0,500}?)?"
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
    words = [(position, word) for position, word in triggers.scan(text) if not _is_in_marker(text, position)]
    unanswered = []
    for position, word in words:
        if position in covered:
            continue
        spans_at = shapes.spans_at if word in shapes.BY_TRIGGER else labels.spans_at
        if not (spans := spans_at(text, position, word)):
            unanswered.append((position, word))
        for start, end, kind in spans:
            found.append(Finding(start, end, kind))
            if end - _TAIL > covered.stop:
                covered = range(start + 1, end - _TAIL)
    found += map(Finding._make, answers.spans(text, unanswered))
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


def safe_path(path: str) -> str:
    """A file's path, fit to show or index. Paths that differ only in a secret stay different."""
    shown = safe(path)
    return (
        shown if shown == path else shown.replace("]", f"-{zlib.crc32(os.fsencode(path)) & 0xFFFF:04x}]", 1)
    )


def screen(fields: Mapping[str, str | Sequence[str]]) -> None:
    """Raise `SecretError` for the first field that holds a secret. The message never has the value.

    The fields are read as one text, since one may have the label and a later one the value.
    """
    texts = {name: value if isinstance(value, str) else "\n".join(value) for name, value in fields.items()}
    for start, _, kind in find("\n".join(texts.values())):
        ends = accumulate(len(text) + 1 for text in texts.values())
        raise SecretError(
            "The field '{field}' holds a secret ({kind}), so nothing was written. "
            "Say where the secret is kept instead, such as the name of its environment variable. "
            "If this is a false alarm, write (not a secret) or （非机密） directly after the value.",
            field=mask(next(name for name, end in zip(texts, ends, strict=True) if start < end)),
            kind=kind,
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
    """Overlapping findings as one, under the more specific kind."""
    merged: list[Finding] = []
    for finding in sorted(found):
        if merged and finding.start < merged[-1].end:
            last = merged.pop()
            kind = finding.kind if last.kind in _VAGUE_KINDS or finding.kind == "private-key" else last.kind
            finding = Finding(last.start, max(last.end, finding.end), kind)
        merged.append(finding)
    return merged


def _is_allowed(text: str, finding: Finding) -> bool:
    rest = _REST_OF_URL if finding.kind in ("url-password", "url-token", "signed-url") else ""
    return bool(re.compile(rest + _CLOSING_QUOTES + ALLOWANCE).match(text, finding.end))
