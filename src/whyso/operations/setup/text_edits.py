"""The parts of a set-up that are text: whole files, and marked blocks in the user's files."""

import difflib
import os
import re
import zlib
from typing import NamedTuple, Protocol

from whyso.base import secrets
from whyso.base.errors import RefusedError
from whyso.base.files import plain_newlines
from whyso.base.messages import tr
from whyso.operations.setup.plan import Plan

_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_STAMP = "Written by `whyso init`, which updates this file until you edit it."
_LAYOUT = re.compile(r"""[\s;,'"()*_\\|-]+""")  # what a formatter may add, remove or exchange
# Hosts cut their instructions short (Codex at 32 KiB in all), so in a longer file a block goes first.
_LONG_FILE_BYTES = 16 * 1024
_OPENING = re.compile(r"(?:---\r?\n(?s:.*?)\n---(?=\r?\n))?(?:\s*# [^\r\n]*)?")  # front matter and title


class Piece(Protocol):
    """Something that `init` puts in one file. Adding twice, or removing what is not there, does nothing."""

    @property
    def path(self) -> str: ...

    def add(self, plan: Plan) -> None: ...

    def remove(self, plan: Plan) -> None: ...


def asset_path(name: str) -> str:
    path = os.path.join(_PACKAGE, "assets", name)
    # A checkout has `skills/` at its top, where skill installers look.
    return path if os.path.exists(path) else os.path.join(_PACKAGE, "..", "..", name)


def asset(name: str) -> str:
    with open(asset_path(name), encoding="utf-8") as file:
        return file.read()


def checksum(text: str) -> str:
    """The same however a formatter lays the text out."""
    return f"{zlib.crc32(_LAYOUT.sub('', text).encode()):08x}"


def difference(old: str, new: str) -> str:
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm="")
    return secrets.safe("".join(f"{line}\n" for line in list(lines)[2:] if not line.startswith("@@")))


def _comment(path: str, text: str) -> str:
    if path.lower().endswith(".md"):
        return f"<!-- {text} -->"
    return f"// {text}" if path.endswith(".js") else f"# {text}"


class OwnFile(NamedTuple):
    """A file that ends in a checksum, by which any clone can tell an older version from a user's edit."""

    path: str
    what: str
    text: str

    def add(self, plan: Plan) -> None:
        body, is_untouched = self._present(plan)
        if checksum(body) == checksum(self.text):
            return
        if not plan.exists(self.path):
            plan.write(self.path, self._stamped(self.text), self.what)
        elif is_untouched:
            text = self._stamped(self.text).replace("\n", plan.newline(self.path))
            is_rules = self.path.endswith(".md")
            plan.write(self.path, text, self.what, difference(body, self.text) if is_rules else "")
        else:
            plan.note(
                tr(
                    "Kept your own {path}. For whyso's, delete it and run `whyso init` again.", path=self.path
                ),
                difference(body, self.text) if _STAMP in plan.read(self.path) else "",
            )

    def remove(self, plan: Plan) -> None:
        if self._present(plan)[1]:
            plan.write(self.path, None, self.what)
        elif _STAMP in plan.read(self.path):
            plan.note(tr("Kept {path}, which was edited. Delete it if you do not need it.", path=self.path))

    def _present(self, plan: Plan) -> tuple[str, bool]:
        text = plain_newlines(plan.read(self.path))
        body = "".join(line for line in text.splitlines(keepends=True) if _STAMP not in line)
        body = body.rstrip("\n") + "\n"
        stamp = re.search(rf"{re.escape(_STAMP)}\s+(\w+)", text)
        exact = f"{zlib.crc32(body.encode()):08x}"  # as 0.1.0 stamped it
        return body, stamp is not None and stamp[1] in (checksum(body), exact)

    def _stamped(self, body: str) -> str:
        return f"{body}\n{_comment(self.path, f'{_STAMP} {checksum(body)}')}\n"


class Block(NamedTuple):
    """Lines between two markers, in a file that is the user's."""

    path: str
    what: str
    text: str
    is_for_agents: bool = False

    def add(self, plan: Plan) -> None:
        text, newline = plan.read(self.path), plan.newline(self.path)
        begin, end = self._markers()
        gap = "\n" if self.path.lower().endswith(".md") else ""  # as formatters leave it
        block, diff = f"{begin}\n{gap}{self.text}{gap}{end}", ""
        if span := self._span(text):
            old = text[span[0] : span[1]]
            diff = difference(old, block) if checksum(old) != checksum(block) else ""
            if not self._is_too_late(text[: span[0]]):
                if diff:
                    new = text[: span[0]] + block.replace("\n", newline) + text[span[1] :]
                    plan.write(self.path, new, self.what, diff)
                return
            text = without_paragraph(text, *span)
        add = _with_first_paragraph if self._is_too_late(text) else with_paragraph
        plan.write(self.path, add(text, block, newline), self.what, diff)

    def remove(self, plan: Plan) -> None:
        text = plan.read(self.path)
        if span := self._span(text):
            plan.write(self.path, without_paragraph(text, *span), self.what)

    def _is_too_late(self, before: str) -> bool:
        return self.is_for_agents and len(before.encode()) > _LONG_FILE_BYTES

    def _markers(self) -> tuple[str, str]:
        return _comment(self.path, "whyso:begin"), _comment(self.path, "whyso:end")

    def _span(self, text: str) -> tuple[int, int] | None:
        begins, ends = (
            list(re.finditer(rf"(?m)^{re.escape(marker)}(?=[ \t\r]*$)", text)) for marker in self._markers()
        )
        if not begins and not ends:
            return None
        if len(begins) != 1 or len(ends) != 1 or begins[0].start() > ends[0].start():
            raise RefusedError(
                "The lines whyso:begin and whyso:end in {path} do not make one pair, so nothing was "
                "changed. Delete whyso's lines there and run the command again.",
                path=self.path,
            )
        return begins[0].start(), ends[0].end()


def with_paragraph(text: str, paragraph: str, newline: str) -> str:
    """The paragraph goes before the file's last line break, so that taking it out leaves no trace."""
    paragraph = paragraph.replace("\n", newline)
    if not text:
        return paragraph + newline
    body = re.sub(r"\r?\n\Z", "", text)
    return body + newline * 2 + paragraph + text[len(body) :]


def _with_first_paragraph(text: str, paragraph: str, newline: str) -> str:
    paragraph, opening = paragraph.replace("\n", newline), _OPENING.match(text[:2000])
    if opening and opening[0] and text[opening.end()] in "\r\n":
        return opening[0] + newline * 2 + paragraph + text[opening.end() :]
    return paragraph + newline * 2 + text


def without_paragraph(text: str, start: int, end: int) -> str:
    if not start:
        return re.sub(r"\A(?:\r?\n){1,2}", "", text[end:])
    return re.sub(r"(?:\r?\n){1,2}\Z", "", text[:start]) + text[end:]
