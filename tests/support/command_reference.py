"""Writes docs/commands.md from the commands' own help: `python tests/support/command_reference.py`."""

import argparse
from pathlib import Path

from whyso.interfaces.verbs import COMMANDS, parser_of

PAGE = Path(__file__).parents[2] / "docs/commands.md"
OPENING = """\
# Commands

`whyso [-C DIR] COMMAND ...` runs as if started in DIR. Every command takes `--json`, and `--help` gives examples.
[Settings](settings.md) and [JSON](api.md#json) have pages of their own.

| Exit status | Meaning |
|---|---|
| 0 | Done, also when nothing was found. `hook` always gives this |
| 1 | Refused, or `check` or `doctor` found an error |
| 2 | Bad usage |
| 3 | `record` escalated |
"""


def page():
    return OPENING + "".join(_section(verb, parser_of(verb)) for verb in COMMANDS)


def _section(name, parser, description=""):
    rows, inner = [], ""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            helps = {each.dest: each.help for each in action._choices_actions}
            inner = "".join(
                _section(f"{name} {word}", each, helps[word].capitalize() + ".")
                for word, each in action.choices.items()
            )
        elif action.dest not in ("help", "json") and action.help != argparse.SUPPRESS:
            value = "" if action.nargs == 0 else action.metavar or action.dest.upper()
            value = (
                " ".join(value) if isinstance(value, tuple) else value + "..." * (action.nargs in ("+", "*"))
            )
            spelled = " ".join([*action.option_strings, value]).strip()
            cells = (
                cell.replace("|", "\\|")
                for cell in (f"`{spelled}`", action.help or ", ".join(action.choices))
            )
            rows.append(f"| {' | '.join(cells)} |")
    table = "\n| Argument | Meaning |\n|---|---|\n" + "\n".join(rows) + "\n" if rows else ""
    description = description or parser.description.partition("\nexample")[0].strip()
    return f"\n## `{name}`\n\n{description}\n{table}{inner}"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
