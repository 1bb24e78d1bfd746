"""People's words inside a session file: masked, on one line, and never read as structure by either tool."""

import re

from whyso.base import secrets
from whyso.base.text import one_line, shorten, tidy

NOTHING = "—"
FILES_MARK = "📎"

_MOST_READ = 20_000
_WORD_CHARACTERS = "".join(map(chr, range(33, 127)))
_OPENERS = "#>|*+=_-[`~"
_LABELS = ("状态", "意图", "类型", "时间", *"🎯📨📄💡🧭⚠📦📋🔁🧾🔎▶")
_ESCAPED = r"[\\<!#>|*+=_\[`~-]"


def words(text: str, length: int) -> str:
    """Text as it may be stored. Masking comes first, since half a secret is no longer recognised."""
    if len(text := text.lstrip()) > _MOST_READ:  # cut between words, or at least far from what is kept
        text = (
            text[: _MOST_READ - 1_000] + text[_MOST_READ - 1_000 : _MOST_READ].rstrip(_WORD_CHARACTERS) + "…"
        )
    masked = secrets.mask(tidy(text))
    line = shorten(masked, length)
    if line == masked:
        return line
    opened = line.rfind("[", -45)
    if line.endswith("…") and opened >= 0 and "]" not in line[opened:] and "[redacted:" in masked:
        line = line[:opened] + "…"
    # Joining lines can bring a label and its value together.
    return secrets.mask(line)


def inline(text: str) -> str:
    """Safe from opening a tag, a comment or an image, and from passing for a list of files."""
    if "\\" in text:
        text = re.sub(rf"\\(?={_ESCAPED})", r"\\\\", text)
    if "<" in text:
        text = re.sub(r"<(?=[A-Za-z/?])", r"\\<", text).replace("<!", "<\\!")
    return text.replace("![", "!\\[").replace(f"{FILES_MARK} `", f"{FILES_MARK} \\`")


def paragraph(text: str) -> str:
    """Safe at the start of a line or of a bullet."""
    text = inline(text)
    is_code = text[:1] == "`" and not text.startswith("```")
    return f"\\{text}" if text.startswith((*_OPENERS, *_LABELS)) and not is_code else text


def plain(written: str) -> str:
    """The inverse of `inline` and `paragraph`."""
    if "\\" not in written:
        return written
    bare = written[1:] if written[0] == "\\" and written.startswith(_LABELS, 1) else written
    return re.sub(rf"\\({_ESCAPED})", r"\1", bare)


def code(path: str) -> str:
    fence = "`"
    while fence in path:
        fence += "`"
    pad = " " if len(fence) > 1 else ""
    return f"{fence}{pad}{path}{pad}{fence}"


def row(*cells: str) -> str:
    """A table row of cells that are already escaped, but for their pipes."""
    return screened("| " + " | ".join(one_line(cell).replace("|", "\\|") or NOTHING for cell in cells) + " |")


def screened(text: str) -> str:
    """Mask what looks like a secret only now that its neighbours are beside it. No cell or line is lost."""
    for _ in range(3):
        for start, end, kind in reversed(found := secrets.find(text)):
            masked = (_redacted(part, kind) for part in text[start:end].split("\n"))
            text = text[:start] + "\n".join(masked) + text[end:]
        if not found:
            break
    return text


def _redacted(part: str, kind: str) -> str:
    # A cell's border, or the backslash that keeps a pipe from being one.
    closing = next((mark for mark in (" |", "\\") if part.endswith(mark)), "")
    return part and " | ".join([f"[redacted:{kind}]"] * (part.count(" | ") + 1)) + closing
