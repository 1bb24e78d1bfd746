"""Markdown that is no record, such as a README or AGENTS.md: each section is an unreviewed entry."""

import os
import re
from contextlib import suppress

from whyso.base.entries import Entry, derived_id
from whyso.base.text import shorten, without_controls
from whyso.base.vocabulary import Layer, State

ENDINGS = (".md", ".mdx", ".mdc", ".markdown", ".cursorrules")
# What people write for agents to follow.
_INSTRUCTION_FILES = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md", "QWEN.md", "CODEBUDDY.md", ".cursorrules"),
    *(".claude/CLAUDE.md", ".github/copilot-instructions.md"),
)
_INSTRUCTION_FOLDERS = (".cursor/rules", ".claude/rules")
MOST_INSTRUCTION_FILES = 100
_OWN_BLOCK = r"(?s)<!-- whyso:begin.*?(?:whyso:end[^>]*>|\Z)"


def instruction_paths(root: str) -> list[str]:
    """Those that the project has. Of several links to one file, the first."""
    paths = [path for path in _INSTRUCTION_FILES if os.access(f"{root}/{path}", os.F_OK)]
    for folder in _INSTRUCTION_FOLDERS:
        for below, _, names in sorted(os.walk(f"{root}/{folder}")):
            place = below[len(root) + 1 :].replace(os.sep, "/")
            paths += [f"{place}/{name}" for name in sorted(names) if name.endswith(ENDINGS)]
    first: dict[object, str] = {}
    for path in paths[:MOST_INSTRUCTION_FILES]:
        with suppress(OSError):
            first.setdefault(os.stat(f"{root}/{path}").st_ino or path, path)
    return list(first.values())


def _is_instructions(path: str) -> bool:
    folders = tuple(f"{folder}/" for folder in _INSTRUCTION_FOLDERS)
    return (
        path in _INSTRUCTION_FILES
        or path.rpartition("/")[2] in _INSTRUCTION_FILES
        or path.startswith(folders)
    )


def without_own_block(text: str) -> str:
    """What `init` wrote is not the project's word. The lines keep their numbers."""
    return re.sub(_OWN_BLOCK, lambda block: "\n" * block[0].count("\n"), text)


def parse(text: str, path: str) -> list[Entry]:
    """The sections that have any text, with secrets masked. A title names the headings above it too."""
    # Most searches only look for instruction files, and parse none.
    from whyso.base import secrets
    from whyso.formats import markdown

    entries = []
    above: dict[int, str] = {}
    shown_path = secrets.safe_path(path)
    fields = {"Instructions": "yes"} if _is_instructions(path) else {}
    for section in markdown.sections(secrets.mask(without_controls(without_own_block(text)))):
        above = {level: title for level, title in above.items() if level < section.level}
        above[section.level] = section.title
        if not markdown.prose_of(section.text).strip("-\n "):
            continue
        title = shorten(" › ".join([*filter(None, above.values())][-2:]) or shown_path, 200)
        identity = derived_id(path, title, str(section.line))
        place = ("", shown_path, section.line)
        entries.append(
            Entry(identity, "", Layer.DOCS, State.DRAFT, title, *place, section.text.strip(), fields)
        )
    return entries
