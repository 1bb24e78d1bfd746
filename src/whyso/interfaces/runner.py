"""Running one command: its arguments, its language, and its reply or failure as output."""

from contextlib import ExitStack

from whyso.base.errors import UsageError, WhysoError
from whyso.base.messages import tr, translatable
from whyso.interfaces import console
from whyso.interfaces.command import Reply
from whyso.interfaces.verbs import COMMANDS, module_of, parser_of
from whyso.operations.workspace import Workspace

_USAGE = translatable("""\
usage: whyso [-C DIR] COMMAND [--json] ...

The decision memory for projects on which AI agents work.

commands:
{commands}

examples:
  whyso record "How long do we cache?" --chosen 5m --why "Read-only page" --reversible
  whyso recall "why do we cache for five minutes?"
  whyso COMMAND --help""")


def run_command(folder: str, verb: str, arguments: list[str]) -> int:
    as_json = "--json" in arguments
    with ExitStack() as context:
        try:
            workspace = Workspace(folder or ".", progress=console.progress, warn=console.warn)
            context.enter_context(workspace.speaking(typed=arguments))
            reply = _reply(workspace, verb, arguments)
        except BrokenPipeError:
            raise
        except WhysoError as error:
            console.fail(error.worded(lambda name: parser_of(verb).spelled(name)), as_json)
            return error.status
        except OSError as error:
            cause = tr("Cannot use {path}: {cause}.", path=error.filename, cause=error.strerror)
            console.fail(cause if error.filename else str(error), as_json)
            return 1
        except SystemExit:  # argparse has printed the help
            return 0
        console.show(reply, as_json)
        return int(reply.status)


def _reply(workspace: Workspace, verb: str, arguments: list[str]) -> Reply:
    if verb in ("", "-h", "--help", "help"):
        print(tr(_USAGE, commands="\n".join(f"  {name:<11}{tr(does)}" for name, does in COMMANDS.items())))
        return Reply(None, None, 0 if verb else 2)
    if verb not in COMMANDS:
        from difflib import get_close_matches

        hint = "".join(
            " " + tr("Did you mean `{name}`?", name=name) for name in get_close_matches(verb, COMMANDS, 1)
        )
        raise UsageError(
            "There is no command {verb}.{hint} `whyso --help` lists them.", verb=repr(verb), hint=hint
        )
    options = vars(parser_of(verb).parse_args([_as_typed(each) for each in arguments]))
    options.pop("json", None)
    reply: Reply = module_of(verb).run(workspace, options)
    return reply


def _as_typed(argument: str) -> str:
    """Bytes that the locale cannot read arrive as stand-ins, which would be stored as question marks."""
    try:
        return argument.encode(errors="surrogateescape").decode()
    except UnicodeError:
        raise UsageError("An argument is not UTF-8. Set the terminal's encoding to UTF-8.") from None
