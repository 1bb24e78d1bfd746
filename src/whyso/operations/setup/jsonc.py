"""Editing JSON with comments in place. Removing what was added gives back the same text."""

import json
import re
from typing import Any, NamedTuple

Path = tuple[str | int, ...]

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[\]}])")
_TOKEN = re.compile(r"[^\s,:]")
_PLAIN_LIST = re.compile(r'\[\n(?:\s*"[^\n]*",?\n)+\s*\]')
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | int
    start: int  # of its key, in an object
    value: int
    end: int


def loads(text: str) -> Any:
    return json.loads(_plain(text))


def append(text: str, path: Path, value: object, key: str | None = None, newline: str = "\n") -> str:
    """Add to the end of the array at `path`, or of the object if a `key` is given."""
    plain = _plain(text)
    container = _find(plain, path)
    items = _items(plain, container.value)
    closer = container.end - 1
    at = len(text[:closer].rstrip())  # after any comment
    label = "" if key is None else f"{json.dumps(key)}: "
    unit = match[1] if (match := re.search(r'\n([ \t]+)"', text)) else "  "
    outer = _indent_at(text, container.start)
    indent = _indent_at(text, items[-1].start) if items else outer + unit
    added = f"\n{label}{_dumps(value, unit)}".replace("\n", newline + indent)
    if not items:
        is_bare = at == container.value + 1
        return text[:at] + added + (newline + outer + text[closer:] if is_bare else text[at:])
    if "\n" not in text[container.value : closer]:
        added = f" {label}{json.dumps(value)}"
    last = items[-1].end
    if "," in _without(_COMMENT, text)[last:closer]:
        return f"{text[:at]}{added},{text[at:]}"
    return f"{text[:last]},{text[last:at]}{added}{text[at:]}"


def remove(text: str, path: Path) -> str:
    """Take out one member or element with its comma. Comments beside it stay."""
    plain, uncommented = _plain(text), _without(_COMMENT, text)
    container, item = _find(plain, path[:-1]), _find(plain, path)
    start = len(text[: item.start].rstrip())
    comma = uncommented.find(",", item.end, _skip(uncommented, item.end))
    after = text[item.end :] if comma < 0 else text[item.end : comma] + text[comma + 1 :]
    is_after_line_comment = _without(_COMMENT, text[:start] + "x").endswith(" ")
    if is_after_line_comment and not after.startswith(("\r", "\n")):
        start = item.start  # the line break has to stay
    before = text[:start]
    if comma < 0 and (comma := len(uncommented[:start].rstrip()) - 1) > container.value:
        before = before[:comma] + before[comma + 1 :]
    return before + after


def replace(text: str, path: Path, value: object) -> str:
    item = _find(_plain(text), path)
    return text[: item.value] + json.dumps(value) + text[item.end :]


def inner(text: str, path: Path) -> str:
    """What stands between the brackets at `path`."""
    item = _find(_plain(text), path)
    return text[item.value + 1 : item.end - 1]


def with_inner(text: str, path: Path, content: str) -> str:
    item = _find(_plain(text), path)
    return text[: item.value + 1] + content + text[item.end - 1 :]


def _dumps(value: object, unit: str) -> str:
    """As Prettier would leave it: a list of plain values stays on one line."""
    return _PLAIN_LIST.sub(lambda found: json.dumps(json.loads(found[0])), json.dumps(value, indent=unit))


def _plain(text: str) -> str:
    """Strict JSON in which everything is at the same offset."""
    return _without(_LAST_COMMA, _without(_COMMENT, text))


def _without(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[0] if found[0][0] == '"' else re.sub(".", " ", found[0]), text)


def _find(plain: str, path: Path) -> _Item:
    start = _skip(plain, 0)
    item = _Item("", start, start, len(plain.rstrip()))
    for key in path:
        # Of two members with one name, the last counts.
        item = [each for each in _items(plain, item.value) if each.key == key][-1]
    return item


def _items(plain: str, opener: int) -> list[_Item]:
    items: list[_Item] = []
    end = opener + 1
    while plain[start := _skip(plain, end)] not in "]}":
        key, end = _DECODER.raw_decode(plain, start) if plain[opener] == "{" else (len(items), start)
        value = _skip(plain, end)
        _, end = _DECODER.raw_decode(plain, value)
        items.append(_Item(key, start, value, end))
    return items


def _skip(plain: str, position: int) -> int:
    return found.start() if (found := _TOKEN.search(plain, position)) else len(plain)


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]
