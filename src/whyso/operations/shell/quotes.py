"""Finding the shell commands that an escalation quotes."""

import re

from whyso.base.entries import Entry
from whyso.operations.shell import risks
from whyso.operations.shell.script import Command, commands

_QUOTED = r"```\w*\n([\s\S]*?)```|`([^`\n]+)`|[“「]([^”」\n]+)[”」]"
_LONGEST = 20_000


def key_word(command: Command) -> str:
    """A word that any text quoting the command has."""
    return command.words[0].rpartition("/")[2]


def quoted_in(escalation: Entry, given: list[Command], *, in_question_too: bool) -> list[Command]:
    """Those of the commands that it proposes, or asks about. One that only looks is never held up."""
    texts = [escalation.fields.get(name, "")[:_LONGEST] for name in ("Proposed", "Question")]
    texts = texts if in_question_too else texts[:1]
    scripts = [texts[0], *("".join(parts) for text in texts for parts in re.findall(_QUOTED, text))]
    quotes = [quote for script in scripts for quote in commands(script, "") if quote.words]
    return [
        command
        for command in given
        if not risks.only_looks(command)
        and (
            any(_is_run_by(command, quote) for quote in quotes) or _is_spelled_out(command, "\n".join(texts))
        )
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
