"""The `whyso` program: sets up the process, and hands over to a hook or a command."""

import gc
import os
import sys

from whyso.base.messages import tr
from whyso.base.version import VERSION

_LONG_RUNNING = ("serve", "mcp")


def run() -> None:
    """The entry point. It skips the interpreter's teardown, which costs as much as a search."""
    folder, verb, arguments = _split(sys.argv[1:])
    if verb not in _LONG_RUNNING:
        gc.disable()
    for stream in (sys.stdout, sys.stderr):
        # A Windows pipe or a C locale would otherwise refuse Chinese.
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        status = main(folder, verb, arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except OSError as error:  # the output went nowhere, so the status must not say that all is well
        status = 0 if verb == "hook" else 141 if isinstance(error, BrokenPipeError) else 1
        if status == 1:
            print("whyso:", tr("Cannot print: {cause}.", cause=error.strerror), file=sys.stderr)
    sys.stderr.flush()
    os._exit(status)


def main(folder: str, verb: str, rest: list[str]) -> int:
    if verb == "hook" and rest[:1] not in (["-h"], ["--help"]):
        # Before any argument parser, whose exit status 2 would block the agent.
        from whyso.interfaces.hooks.entry import answer

        answer(folder, rest)
        return 0
    if verb in ("-V", "--version"):
        print(f"whyso {VERSION}")
        return 0
    from whyso.interfaces.runner import run_command

    return run_command(folder, verb, rest)


def _split(arguments: list[str]) -> tuple[str, str, list[str]]:
    folder, rest, early_flags = "", list(arguments), []
    while rest and (rest[0] == "--json" or rest[0].startswith("-C")):
        flag = rest.pop(0)
        if flag == "--json":
            early_flags.append(flag)
        else:
            folder = os.path.join(folder, flag[2:] or (rest.pop(0) if rest else ""))
    return folder, rest[0] if rest else "", early_flags + rest[1:]
