"""What reaches the terminal: replies, failures, warnings and progress."""

import os
import sys
from collections.abc import Callable

from whyso.interfaces.command import Reply

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}


def styled(text: str, style: str) -> str:
    """Coloured on a terminal, and plain elsewhere."""
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def show(reply: Reply, as_json: bool) -> None:
    if as_json:
        if reply.data is not None:
            _print_json(reply.data)
    elif text := reply.text() if callable(reply.text) else reply.text:
        print(text)


def fail(message: str, as_json: bool) -> None:
    message = _safe(message)
    if as_json:
        _print_json({"error": message})
    else:
        print(f"whyso: {message}", file=sys.stderr)


def warn(message: str) -> None:
    print(f"whyso: {_safe(message)}", file=sys.stderr)


def progress(label: str, total_bytes: int) -> Callable[[int], object]:
    """A bar on a terminal, and one line elsewhere. Call the result with the bytes done since last time."""
    if not sys.stderr.isatty():
        print(f"whyso: {label} ({total_bytes / 1e6:.0f} MB)…", file=sys.stderr, flush=True)
        return lambda _: None
    from tqdm import tqdm

    bar = tqdm(desc=label, total=total_bytes, unit="B", unit_scale=True, leave=False)

    def advance(done: int) -> None:
        bar.update(done)
        if bar.n >= total_bytes:
            bar.close()

    return advance


def _print_json(data: object) -> None:
    import json

    print(json.dumps(data, ensure_ascii=False))


def _safe(message: str) -> str:
    """A message may quote an argument or a file's name."""
    from whyso.base import secrets

    return secrets.safe(message)
