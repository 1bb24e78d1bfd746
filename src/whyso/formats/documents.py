"""Markdown that is no record, such as a README or AGENTS.md: each section is an unreviewed entry."""

import re

from whyso.base import secrets
from whyso.base.entries import Entry, derived_id
from whyso.base.text import shorten, without_controls
from whyso.base.vocabulary import Layer, State
from whyso.formats import markdown

ENDINGS = (".md", ".mdx", ".mdc", ".markdown", ".cursorrules")
# What people write for agents to follow.
INSTRUCTION_FILES = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md", "QWEN.md", "CODEBUDDY.md", ".cursorrules"),
    *(".claude/CLAUDE.md", ".github/copilot-instructions.md"),
)
INSTRUCTION_FOLDERS = (".cursor/rules", ".claude/rules")
_OWN_BLOCK = r"(?s)<!-- whyso:begin.*?(?:whyso:end[^>]*>|\Z)"


def is_instructions(path: str) -> bool:
    folders = tuple(f"{folder}/" for folder in INSTRUCTION_FOLDERS)
    return (
        path in INSTRUCTION_FILES or path.rpartition("/")[2] in INSTRUCTION_FILES or path.startswith(folders)
    )


def without_own_block(text: str) -> str:
    """What `init` wrote is not the project's word. The lines keep their numbers."""
    return re.sub(_OWN_BLOCK, lambda block: "\n" * block[0].count("\n"), text)


def parse(text: str, path: str) -> list[Entry]:
    """The sections that have any text, with secrets masked. A title names the headings above it too."""
    if not (text := without_own_block(text)).strip():
        return []
    entries = []
    above: dict[int, str] = {}
    shown_path = secrets.mask(path)
    fields = {"Instructions": "yes"} if is_instructions(path) else {}
    for section in markdown.sections(secrets.mask(without_controls(text))):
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
