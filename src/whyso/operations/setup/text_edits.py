"""The parts of a set-up that are text: whole files, and marked blocks in the user's files."""

import difflib
import os
import re
import zlib
from typing import NamedTuple, Protocol

from whyso.base import secrets
from whyso.base.errors import RefusedError
from whyso.base.files import plain_newlines
from whyso.operations.setup.plan import Plan

_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_STAMP = "Written by `whyso init`, which updates this file until you edit it."


class Piece(Protocol):
    """Something that `init` puts in one file. Adding twice, or removing what is not there, does nothing."""

    @property
    def path(self) -> str: ...

    def add(self, plan: Plan) -> None: ...

    def remove(self, plan: Plan) -> None: ...


def asset(name: str) -> str:
    path = os.path.join(_PACKAGE, "assets", name)
    if not os.path.exists(path):  # a checkout has `skills/` at its top, where skill installers look
        path = os.path.join(_PACKAGE, "..", "..", name)
    with open(path, encoding="utf-8") as file:
        return file.read()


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
        if body == self.text:
            return
        if not plan.exists(self.path):
            plan.write(self.path, self._stamped(self.text), self.what)
        elif is_untouched:
            text = self._stamped(self.text).replace("\n", plan.newline(self.path))
            is_rules = self.path.endswith(".md")
            plan.write(self.path, text, self.what, difference(body, self.text) if is_rules else "")
        else:
            plan.note(
                f"Kept your own {self.path}. For whyso's, delete it and run `whyso init` again.",
                difference(body, self.text) if _STAMP in plan.read(self.path) else "",
            )

    def remove(self, plan: Plan) -> None:
        if self._present(plan)[1]:
            plan.write(self.path, None, self.what)
        elif _STAMP in plan.read(self.path):
            plan.note(f"Kept {self.path}, which was edited. Delete it if you do not need it.")

    def _present(self, plan: Plan) -> tuple[str, bool]:
        text = plain_newlines(plan.read(self.path))
        body = "".join(line for line in text.splitlines(keepends=True) if _STAMP not in line)
        body = body.rstrip("\n") + "\n"
        return body, text.rstrip("\n") == self._stamped(body).rstrip("\n")

    def _stamped(self, body: str) -> str:
        return f"{body}\n{_comment(self.path, f'{_STAMP} {zlib.crc32(body.encode()):08x}')}\n"


class Block(NamedTuple):
    """Lines between two markers, at the end of a file that is the user's."""

    path: str
    what: str
    text: str

    def add(self, plan: Plan) -> None:
        text, newline = plan.read(self.path), plan.newline(self.path)
        begin, end = self._markers()
        block = f"{begin}\n{self.text}{end}"
        if span := self._span(text):
            old = plain_newlines(text[span[0] : span[1]])
            if old != block:
                new = text[: span[0]] + block.replace("\n", newline) + text[span[1] :]
                plan.write(self.path, new, self.what, difference(old, block))
            return
        plan.write(self.path, with_paragraph(text, block, newline), self.what)

    def remove(self, plan: Plan) -> None:
        text = plan.read(self.path)
        if span := self._span(text):
            plan.write(self.path, without_paragraph(text, *span), self.what)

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
                f"The lines whyso:begin and whyso:end in {self.path} do not make one pair, so nothing was "
                "changed. Delete whyso's lines there and run the command again."
            )
        return begins[0].start(), ends[0].end()


def with_paragraph(text: str, paragraph: str, newline: str) -> str:
    """The paragraph goes before the file's last line break, so that taking it out leaves no trace."""
    paragraph = paragraph.replace("\n", newline)
    if not text:
        return paragraph + newline
    body = re.sub(r"\r?\n\Z", "", text)
    return body + newline * 2 + paragraph + text[len(body) :]


def without_paragraph(text: str, start: int, end: int) -> str:
    if not start:
        return re.sub(r"\A\r?\n", "", text[end:])
    return re.sub(r"(?:\r?\n){1,2}\Z", "", text[:start]) + text[end:]
