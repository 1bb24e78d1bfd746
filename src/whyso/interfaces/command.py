"""What a command's module provides to `main`.

- Its docstring is the help text, with examples.
- `arguments(parser)` declares its flags, if it has any. Name each after the operation's parameter.
- `run(workspace, options)` gets them as a dict, and returns a `Reply`.
"""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from whyso.base.errors import UsageError
from whyso.base.messages import tr, translatable

Options = dict[str, Any]
REPEATABLE = translatable(" (repeatable)")

# argparse would look for its words in the system's catalog, by the locale alone.
vars(argparse)["_"] = tr


class Reply(NamedTuple):
    """`data` is printed under `--json`, and `text` otherwise. Either may be None, for no output."""

    data: Any
    text: str | Callable[[], str] | None
    status: int = 0


def split_help(text: str) -> tuple[str, str, str]:
    """A command's description, the heading of its examples, and those, which are not translated."""
    prose, _, rest = text.partition("\n\nexample")
    ending, colon, examples = rest.partition(":")
    return prose, colon and f"example{ending}:", examples


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # Asking for the terminal's width imports shutil, on every run.
        super().__init__(prog, max_help_position=30, width=100)

    def add_text(self, text: str | None) -> None:
        prose, heading, examples = split_help(text or "")
        super().add_text(text and "\n\n".join(filter(None, (tr(prose), tr(heading) + examples))))

    def _get_help_string(self, action: argparse.Action) -> str:
        text = action.help or ""
        return tr(text.removesuffix(REPEATABLE)) + (tr(REPEATABLE) if text.endswith(REPEATABLE) else "")


class Parser(argparse.ArgumentParser):
    """Takes `--json`, and raises on bad usage so that the failure is printed like any other."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**{"formatter_class": _Formatter, "allow_abbrev": False, **settings})
        self.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON")

    def repeated(self, flag: str, destination: str, help: str, metavar: str = "TEXT") -> None:
        self.add_argument(
            flag, dest=destination, action="append", default=[], metavar=metavar, help=help + REPEATABLE
        )

    def spelled(self, parameter: str) -> str:
        """An operation's parameter as this command's user types it."""
        flags = [
            flag
            for action in self._all_actions()
            if action.dest == parameter
            for flag in action.option_strings[-1:] or [parameter.upper()]
        ]
        return tr(" or ").join(dict.fromkeys(flags)) or f"--{parameter.replace('_', '-')}"

    def _all_actions(self) -> list[argparse.Action]:
        below = [each.choices.values() for each in self._actions if isinstance(each.choices, dict)]
        return [
            *self._actions,
            *(action for parsers in below for each in parsers for action in each._actions),
        ]

    def error(self, message: str) -> NoReturn:
        raise UsageError("{cause}. See `{command} --help`.", cause=message, command=self.prog)
