"""Streaming lines and JSON rows whose shape nobody promises."""

import json
from collections.abc import Iterator, Sequence
from typing import IO, Any

from whyso.base import limits
from whyso.hosts.common.transcript import Place

LINE_BYTES = 8 * limits.MB
_HEAD_BYTES = 4 * limits.MB
_TEXT_BLOCKS = ("", "text", "input_text", "output_text")


def lines(file: IO[bytes], start: Place) -> Iterator[tuple[int, int, bytes]]:
    """Each line after its offset and number. One over the limit is never held whole, and comes out empty."""
    offset, number = start
    file.seek(offset)
    while line := file.readline(LINE_BYTES):
        length = len(line)
        if length == LINE_BYTES:
            while line and not line.endswith(b"\n"):
                line = file.readline(limits.MB)
                length += len(line)
            line = b""
        yield offset, number, line
        offset += length
        number += 1


def rows(path: str, start: Place, marks: Sequence[bytes]) -> Iterator[tuple[Place, dict[str, Any]]]:
    """The JSON objects on the lines that hold one of `marks`. The rest are not worth parsing."""
    with open(path, "rb", buffering=256 * limits.KB) as file:
        for offset, number, line in lines(file, start):
            for mark in marks:
                if mark in line:
                    if row := parsed(line):
                        yield Place(offset, number), row
                    break


def first_row_with(path: str, *keys: str) -> dict[str, Any]:
    """The first row with a string under `keys`, if one comes early in the file."""
    with open(path, "rb") as file:
        for offset, _, line in lines(file, Place()):
            if keys[-1].encode() in line and string(row := parsed(line), *keys):
                return row
            if offset > _HEAD_BYTES:
                break
    return {}


def parsed(data: bytes) -> dict[str, Any]:
    """A JSON object; empty for anything else, such as a half-written line."""
    try:
        return table(json.loads(data.decode(errors="replace").removeprefix("\ufeff")))
    except (ValueError, RecursionError):
        return {}


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def string(value: Any, *keys: str) -> str:
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""


def table(value: Any, *keys: str) -> dict[str, Any]:
    found = dig(value, *keys)
    return found if isinstance(found, dict) else {}


def items(value: Any, *keys: str) -> list[Any]:
    found = dig(value, *keys)
    return found if isinstance(found, list) else []


def first_string(value: Any, *keys: str) -> str:
    """Under the first of these keys that holds any text."""
    return next(filter(None, (string(value, key) for key in keys)), "")


def decoded(value: Any) -> Any:
    """A value that some hosts give as an object, and others as that object's JSON."""
    is_json = isinstance(value, str) and value.startswith("{")
    return (parsed(value.encode(errors="replace")) or value) if is_json else value


def text_of(content: Any) -> str:
    """What a message says, given as a string or as blocks. Tools, images and thoughts are left out."""
    if not isinstance(content, list):
        return string(content)
    spoken = [
        block if isinstance(block, str) else string(block, "text")
        for block in content
        if string(block, "type").lower() in _TEXT_BLOCKS and not dig(block, "thought")
    ]
    return "\n".join(filter(None, spoken))
