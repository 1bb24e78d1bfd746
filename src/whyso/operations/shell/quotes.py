"""Finding the shell commands that an escalation quotes."""

import re

from whyso.base.entries import Entry
from whyso.base.text import one_line
from whyso.base.vocabulary import State
from whyso.operations.shell.risks import statements
from whyso.operations.shell.script import Command, commands

_QUOTED = r"```\w*\n([\s\S]*?)```|`([^`\n]+)`|[“「]([^”」\n]+)[”」]"
_ASKS_TO_RUN = r"(?i)\b(?:I|we|to) (?:\w+ )?(?:run|execute)\b|(?:是否|要不要|可以|能否).{0,12}(?:执行|运行)"
_LONGEST = 20_000


def quoted_in(escalation: Entry, given: list[Command]) -> list[Command]:
    """Those of the commands that it proposed or asked leave to run, or, while it is open, asks about."""
    proposed, question = (escalation.fields.get(name, "")[:_LONGEST] for name in ("Proposed", "Question"))
    is_open = escalation.state == State.ESCALATED
    prose = f"{proposed}\n{question}" if is_open or re.search(_ASKS_TO_RUN, question) else proposed
    lowered = prose.lower()
    running = [
        command
        for command in given
        if is_open and any(each in one_line(lowered) for each in statements(command))
    ]
    if not (given := [command for command in given if command.program in lowered]):
        return running
    scripts = [proposed, *map("".join, re.findall(_QUOTED, prose))]
    quotes = [quote for script in scripts for quote in commands(script, "") if quote.words]
    return running + [
        command
        for command in given
        if any(_is_run_by(command, quote) for quote in quotes) or _is_spelled_out(command, prose)
    ]


def _is_run_by(command: Command, quote: Command) -> bool:
    """More options, or another order, make no other command. A program's bare name is no quote."""
    arguments = set(quote.words[1:])
    is_specific = bool(arguments) or "/" in quote.words[0]
    has_all = arguments <= set(command.words[1:]) and quote.input in command.input
    return is_specific and command.program == quote.program and has_all


def _is_spelled_out(command: Command, prose: str) -> bool:
    """With no quotation marks, as in "Should I run alembic upgrade head now?"."""
    line = " ".join(command.words)
    if len(command.words) < 3 and not ("/" in line or " -" in line):
        return False
    return line in prose and bool(re.search(rf"(?a)(?<![\w`/-]){re.escape(line)}(?![\w/`-]|\.\w| -)", prose))
