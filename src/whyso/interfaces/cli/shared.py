"""Flags and replies that several commands have in common."""

import sys
from collections.abc import Callable, Sequence

from whyso.base.entries import Entry
from whyso.base.vocabulary import SEARCHED_LAYERS, State
from whyso.interfaces.cli import display
from whyso.interfaces.command import Parser, Reply


def is_relayed() -> bool:
    """Whether an agent passes on what a person said. Some hosts give their agent a terminal."""
    if not (sys.stdin and sys.stdin.isatty()):
        return True
    from whyso import hosts

    return hosts.is_agent_shell()


def filter_flags(parser: Parser, usual_count: int) -> None:
    parser.add_argument(
        "-n", type=int, default=usual_count, help=f"how many (default {usual_count}; 0 for all)"
    )
    parser.repeated("--layer", "layers", ", ".join(SEARCHED_LAYERS), "LAYER")
    parser.repeated("--state", "states", ", ".join(State), "STATE")
    parser.add_argument("--since", default="", metavar="WHEN", help="a date, or an age such as 14d")
    parser.add_argument("--until", default="", metavar="WHEN", help="a date, or an age such as 14d")


def ruling_flags(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="the entry's id or label")
    parser.add_argument("--chosen", required=True, metavar="TEXT", help="what holds from now on")
    parser.add_argument("--why", default="", metavar="TEXT", help="the reason")


def entries_reply(entries: Sequence[Entry], text: Callable[[], str], when_empty: str) -> Reply:
    return Reply({"entries": [entry.to_json() for entry in entries]}, text if entries else when_empty)


def written_reply(entries: Sequence[Entry], what: str) -> Reply:
    """One entry is printed as itself; several as `entries`."""
    data = [entry.to_json() for entry in entries]
    return Reply(
        data[0] if len(data) == 1 else {"entries": data},
        "\n".join(display.written(entry, what) for entry in entries),
    )
