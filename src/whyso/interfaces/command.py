"""What a command's module provides to `main`.

- Its docstring is the help text, with examples.
- `arguments(parser)` declares its flags. Name each after the operation's parameter.
- `run(workspace, options)` gets them as a dict, and returns a `Reply`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

Options = dict[str, Any]


class Reply(NamedTuple):
    """`data` is printed under `--json`, and `text` otherwise. Either may be None, for no output."""

    data: Any
    text: str | Callable[[], str] | None
    status: int = 0
