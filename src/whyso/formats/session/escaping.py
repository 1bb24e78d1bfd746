"""People's words inside a session file: masked, on one line, and never read as structure by either tool."""

import re

from whyso.base import secrets
from whyso.base.text import one_line, shorten, tidy

NOTHING = "—"
FILES_MARK = "📎"

_OPENERS = "#>|*+=_-[`~"
_LABELS = ("状态", "意图", "类型", "时间", *"🎯📨📄💡🧭⚠📦📋🔁🧾🔎▶")
_ESCAPED = r"[\\<!#>|*+=_\[`~-]"


def words(text: str, length: int) -> str:
    """Text as it may be stored. Masking comes first, since half a secret is no longer recognised."""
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


def screened(line: str) -> str:
    """Mask what looks like a secret only now that its neighbours are beside it. No cell is lost."""
    for _ in range(3):
        for start, end, kind in reversed(found := secrets.find(line)):
            cells = line[start:end].count(" | ") + 1
            # A cell's border, or the backslash that keeps a pipe from being one.
            closing = next((mark for mark in (" |", "\\") if line.endswith(mark, start, end)), "")
            line = line[:start] + " | ".join([f"[redacted:{kind}]"] * cells) + closing + line[end:]
        if not found:
            break
    return line
