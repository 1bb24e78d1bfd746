"""The failures that whyso expects. A message says what failed, where, and what to do next."""


class WhysoError(Exception):
    """The base of every expected failure. `status` is the command's exit status."""

    status = 1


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
