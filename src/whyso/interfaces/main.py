"""The `whyso` program: finds the command, runs it, and turns its reply or failure into output."""

import gc
import os
import sys

from whyso.base.errors import UsageError, WhysoError
from whyso.base.version import VERSION
from whyso.interfaces.verbs import COMMANDS, module_of, parser_of

_LONG_RUNNING = ("serve", "mcp")

_USAGE = """\
usage: whyso [-C DIR] COMMAND [--json] ...

The decision memory for projects on which AI agents work.

commands:
{commands}

examples:
  whyso record "How long do we cache?" --chosen 5m --why "Read-only page" --reversible
  whyso recall "why do we cache for five minutes?"
  whyso COMMAND --help
"""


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
            print(f"whyso: Cannot print: {error.strerror}.", file=sys.stderr)
    sys.stderr.flush()
    os._exit(status)


def main(folder: str, verb: str, rest: list[str]) -> int:
    if verb == "hook" and rest[:1] not in (["-h"], ["--help"]):
        # Before any argument parser, whose exit status 2 would block the agent.
        from whyso.interfaces.hooks.entry import answer

        answer(folder, rest)
        return 0
    if verb in ("", "-h", "--help", "help"):
        print(
            _USAGE.format(commands="\n".join(f"  {name:<11}{does}" for name, does in COMMANDS.items())),
            end="",
        )
        return 0 if verb else 2
    if verb in ("-V", "--version"):
        print(f"whyso {VERSION}")
        return 0
    return _run_command(folder, verb, rest)


def _split(arguments: list[str]) -> tuple[str, str, list[str]]:
    folder, rest, early_flags = "", list(arguments), []
    while rest and (rest[0] == "--json" or rest[0].startswith("-C")):
        flag = rest.pop(0)
        if flag == "--json":
            early_flags.append(flag)
        else:
            folder = os.path.join(folder, flag[2:] or (rest.pop(0) if rest else ""))
    return folder, rest[0] if rest else "", early_flags + rest[1:]


def _as_typed(argument: str) -> str:
    """Bytes that the locale cannot read arrive as stand-ins, which would be stored as question marks."""
    try:
        return argument.encode(errors="surrogateescape").decode()
    except UnicodeError:
        raise UsageError("An argument is not UTF-8. Set the terminal's encoding to UTF-8.") from None


def _run_command(folder: str, verb: str, arguments: list[str]) -> int:
    from whyso.interfaces import console
    from whyso.operations.workspace import Workspace

    as_json = "--json" in arguments
    try:
        if verb not in COMMANDS:
            from difflib import get_close_matches

            hint = "".join(f" Did you mean `{name}`?" for name in get_close_matches(verb, COMMANDS, 1))
            raise UsageError(f"There is no command {verb!r}.{hint} `whyso --help` lists them.")
        options = vars(parser_of(verb).parse_args([_as_typed(each) for each in arguments]))
        options.pop("json", None)
        workspace = Workspace(folder or ".", progress=console.progress, warn=console.warn)
        reply = module_of(verb).run(workspace, options)
    except BrokenPipeError:
        raise
    except WhysoError as error:
        console.fail(error.worded(lambda name: parser_of(verb).spelled(name)), as_json)
        return error.status
    except OSError as error:
        console.fail(
            f"Cannot use {error.filename}: {error.strerror}." if error.filename else str(error), as_json
        )
        return 1
    except SystemExit:  # argparse has printed the help
        return 0
    console.show(reply, as_json)
    return int(reply.status)
