"""The failures that whyso expects. A message says what failed, where, and what to do next."""

from collections.abc import Callable

from whyso.base.messages import tr


class Parameter(str):
    """The name of an operation's parameter in a message. Each interface spells it its own way."""


class WhysoError(Exception):
    """The base of every expected failure. `values` fill the `{names}` in `message`."""

    status = 1  # the command's exit status

    def __init__(self, message: str, /, **values: object) -> None:
        super().__init__(message)
        self.message, self.values = message, values

    @property
    def parameters(self) -> list[str]:
        """The parameters that the message names."""
        return [str(value) for value in self.values.values() if isinstance(value, Parameter)]

    def worded(self, spell: Callable[[str], str]) -> str:
        values = dict(self.values)
        for name, value in self.values.items():
            if isinstance(value, Parameter | WhysoError):
                values[name] = spell(value) if isinstance(value, Parameter) else value.worded(spell)
        return tr(self.message, **values)

    def __str__(self) -> str:
        return self.worded("`{}`".format)


class RefusedError(WhysoError):
    """The request was understood, but a rule or the state of the files forbids it."""


class UsageError(WhysoError):
    """The request is incomplete or malformed."""

    status = 2


class SecretError(RefusedError):
    """Text that was about to be written holds a secret."""


class UnreadableError(RefusedError):
    """A file is not UTF-8, is past a limit, or leads out of the project."""


class DamagedError(RefusedError):
    """The index was damaged while it was in use, and has been removed."""


class BusyError(RefusedError):
    """Another process held a lock for longer than the caller would wait."""
