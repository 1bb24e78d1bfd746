"""The text of GenericAgent's logs, in their JSON and plain forms, and of its digest."""

import os
import re
from collections.abc import Iterator
from datetime import date
from typing import IO

from whyso.base.layout import names_in
from whyso.hosts.common import jsonl
from whyso.hosts.common.transcript import AGENT, USER, Place, Source, Turn, without_blocks

_MARKER = re.compile(rb"(?:\xef\xbb\xbf)?=== (Prompt|Response) ===(?: (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d))?")
# A response is a Python literal. Only its text blocks are taken, since parsing it all is slow and unbounded.
_TEXT_BLOCK = re.compile(
    r"""\{\s*['"]type['"]:\s*['"]text['"],\s*['"]text['"]:\s*(?:'((?:[^'\\]++|\\.)*+)'|"((?:[^"\\]++|\\.)*+)")"""
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U(000[0-9a-f]{5})|(.))")
_SESSION = re.compile(r"SESSION: ((\d\d)(\d\d)_(\d\d)(\d\d)\S*)")
_UNSPOKEN = "thinking|think|tool_use|tool_call|tool_result|file_content"
_FROM_THE_LOOP = ("[system", "[danger", "[warn", "[error")


def log_turns(file: IO[bytes], start: Place) -> Iterator[Turn]:
    for place, marker, body in _records(file, start):
        is_prompt = marker[1] == b"Prompt"
        if text := _prompt(body.strip()) if is_prompt else _response(body.decode(errors="replace").strip()):
            yield Turn(USER if is_prompt else AGENT, text, (marker[2] or b"").decode(), place)


def digest_turns(file: IO[bytes], source: Source) -> Iterator[Turn]:
    """The digest is small, and always read whole."""
    archives = names_in(os.path.dirname(source.path))
    session = time = ""
    for _, number, data in jsonl.lines(file, Place()):
        line = data.decode(errors="replace").lstrip("\ufeff")
        if heading := _SESSION.match(line):
            session, time = heading[1], _start_time(heading, archives, source.modified)
        elif line.startswith(("[USER]:", "[Agent] ")):
            speaker, text = USER if line[1] == "U" else AGENT, line[7:].replace('\\"', '"')
            yield Turn(speaker, text, time, Place(0, number), member=session, is_digest=True)


def _start_time(heading: re.Match[str], archives: list[str], modified: float) -> str:
    """A session's name has no year: it is the last in which that month was archived, or could have been."""
    _, month, day, hour, minute = heading.groups()
    written = date.fromtimestamp(modified)
    years = [name[:4] for name in archives if name[4:] == f"-{month}.zip" and name[:4].isdigit()]
    latest = written.year - (f"{month}-{day}" > written.isoformat()[5:])
    year = max((year for year in years if int(year) <= latest), default=str(latest))
    return f"{year}-{month}-{day} {hour}:{minute}:00"


def _records(file: IO[bytes], start: Place) -> Iterator[tuple[Place, re.Match[bytes], bytes]]:
    """Each marker with its body. A body past the limit is a tool's output, and is dropped whole."""
    place, marker, body = start, None, bytearray()
    for offset, number, line in jsonl.lines(file, start):
        if line.startswith((b"=== ", b"\xef\xbb\xbf")) and (found := _MARKER.match(line)):
            if marker:
                yield place, marker, bytes(body)
            place, marker, body = Place(offset, number), found, bytearray()
        elif marker and line and len(body) < jsonl.LINE_BYTES:
            body += line
        else:
            marker = None
    if marker:
        yield place, marker, bytes(body)


def _prompt(body: bytes) -> str:
    """The user's words. Most prompts carry a tool's result instead."""
    if body.startswith(b"{") and b"\n=== USER ===" not in body:
        content = jsonl.parsed(body).get("content")
        if isinstance(content, list) and any(jsonl.dig(block, "content") for block in content):
            return ""
        text = jsonl.text_of(content)
    else:
        text = body.decode(errors="replace").split("=== USER ===", 1)[-1].partition("=== ASSISTANT ===")[0]
        if "tool_result>" in text:
            return ""
    text = text.partition("### [WORKING MEMORY]")[0].strip()
    return "" if text[:10].lower().startswith(_FROM_THE_LOOP) else text


def _response(body: str) -> str:
    if body.startswith("[{") or body == "[]":
        body = "\n".join(_ESCAPE.sub(_unescaped, one or other) for one, other in _TEXT_BLOCK.findall(body))
    return without_blocks(body, _UNSPOKEN).replace("<summary>", "").replace("</summary>", "\n")


def _unescaped(escape: re.Match[str]) -> str:
    if escape[4]:
        return {"n": "\n", "t": "\t", "r": "\r"}.get(escape[4], escape[4])
    return chr(int(escape[1] or escape[2] or escape[3], 16))
