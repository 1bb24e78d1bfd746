"""Print a script that completes whyso's commands and flags in a shell.

examples:
  whyso completion bash > ~/.local/share/bash-completion/completions/whyso
  whyso completion zsh > ~/.zfunc/_whyso
"""

from argparse import ArgumentParser

import shtab

from whyso.interfaces.command import Options, Parser, Reply
from whyso.interfaces.verbs import COMMANDS, parser_of
from whyso.operations.workspace import Workspace


def arguments(parser: Parser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS, help="the shell to complete in")


def run(workspace: Workspace, options: Options) -> Reply:
    whole = ArgumentParser(prog="whyso")
    whole.add_argument("-C", metavar="DIR", help="run as if started in DIR").complete = shtab.DIRECTORY  # type: ignore[attr-defined]
    verbs = whole.add_subparsers()
    for verb, does in COMMANDS.items():
        verbs.add_parser(verb, help=does, parents=[parser_of(verb)], add_help=False)
    script = shtab.complete(whole, options["shell"])
    return Reply({"script": script}, script)
