"""HostCapabilityRoutingRef: seven fields in six columns, on the source of an instruction's authority."""

import re
from collections.abc import Iterable, Mapping, Sequence

from whyso.base.errors import Parameter, UsageError
from whyso.formats.session.escaping import NOTHING, words

_ROUTING = Parameter("routing")
_STRONG_AUTHORITIES = (
    "digest-bound-cp-artifact managed-task-source host-event governance-intake-anchor".split()
)
_VALUES = {
    "instructionRefId": [],
    "decisionId": [],
    "authority": [*_STRONG_AUTHORITIES, "conversation-visible", "unavailable"],
    "digestStrength": ["strong", "compat", "none"],
    "portableDecision": ["direct", "plan_first", "auto_authorized"],
    "nativeStatus": ["eligible", "ineligible", "unverified", "unsupported", "not-evaluated"],
    "fallbackReason": (
        "NOT_REQUIRED HOST_VARIANT_UNKNOWN CATALOG_UNAVAILABLE CATALOG_DUPLICATE_KEY CATALOG_SOURCE_STALE"
        " NATIVE_EVIDENCE_STALE NATIVE_EVIDENCE_UNVERIFIED NATIVE_LIFECYCLE_INCOMPLETE"
        " NATIVE_PERMISSION_UNSAFE NATIVE_AUTHORITY_MISSING NATIVE_NOT_PHASE1 HOST_UNSUPPORTED"
        " MCP_NOT_REQUIRED"
    ).split(),
}
_SHAPES = {"instructionRefId": "<1-256 characters>", "decisionId": "sha256:<64 hex digits>"}
_SPELLINGS = {name.lower(): name for name in _VALUES} | {
    "selectedportabledecision": "portableDecision",
    "nativeeligibility.status": "nativeStatus",
    "fallback.reasoncode": "fallbackReason",
}


def cells(given: Mapping[str, str] | Iterable[str]) -> list[str]:
    """A row's cells from a mapping or `KEY=VALUE` strings. A field that is not given is left blank."""
    pairs = given.items() if isinstance(given, Mapping) else [pair.partition("=")[::2] for pair in given]
    fields = dict.fromkeys(_VALUES, NOTHING)
    for key, value in pairs:
        if not (name := _SPELLINGS.get(key.strip().lower())):
            keys = ", ".join(_VALUES)
            raise UsageError("{routing} takes KEY=VALUE, with KEY among {keys}.", routing=_ROUTING, keys=keys)
        fields[name] = _checked(name, value.strip())
    values = list(fields.values())
    return [*values[:2], " / ".join(values[2:4]), *values[4:]]


def fields(row: Sequence[str]) -> dict[str, str]:
    """The seven fields of a stored row."""
    padded = [*row, *[""] * 6]
    values = [*padded[:2], *padded[2].partition("/")[::2], *padded[3:6]]
    return {name: value.strip("` ")[:256] for name, value in zip(_VALUES, values, strict=True)}


def is_weak(fields: Mapping[str, str]) -> bool:
    return fields["authority"] not in _STRONG_AUTHORITIES or fields["digestStrength"] != "strong"


def _checked(name: str, value: str) -> str:
    if name == "instructionRefId" and 0 < len(value) <= 256:
        return words(value, 256)
    if name == "decisionId" and re.fullmatch(r"sha256:[0-9a-f]{64}", value.lower()):
        return value.lower()
    if known := [allowed for allowed in _VALUES[name] if allowed.lower() == value.lower()]:
        return known[0]
    expected = _SHAPES.get(name) or " | ".join(_VALUES[name])
    raise UsageError("{routing} takes {key}={expected}.", routing=_ROUTING, key=name, expected=expected)
