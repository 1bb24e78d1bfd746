"""Finding, masking and refusing secrets."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from whyso.base.errors import SecretError

_RULES = (
    ("github-token", r"\b(gh[pousr]_[A-Za-z0-9]{30,255})"),
    ("aws-access-key", r"\b(AKIA[A-Z0-9]{16})"),
    ("api-key", r"\b(sk-[A-Za-z0-9_-]{32,255})"),
    ("password", r"(?i)(?:password|密码) ?(?:is |[=:：]) ?((?=[A-Za-z!@#]{0,40}[0-9])[A-Za-z0-9!@#]{6,99})"),
)


class Finding(NamedTuple):
    start: int
    end: int
    kind: str


def find(text: str) -> list[Finding]:
    found: list[Finding] = []
    for finding in sorted(Finding(*m.span(1), kind) for kind, rule in _RULES for m in re.finditer(rule, text)):
        if not found or finding.start >= found[-1].end:
            found.append(finding)
    return found


def mask(text: str) -> str:
    for start, end, kind in reversed(find(text)):
        text = f"{text[:start]}[redacted:{kind}]{text[end:]}"
    return text


def screen(fields: Mapping[str, str | Sequence[str]]) -> None:
    for name, value in fields.items():
        for text in [value] if isinstance(value, str) else value:
            if found := find(text):
                raise SecretError(f"{name} holds a secret ({found[0].kind}). Say where it is kept instead.")
