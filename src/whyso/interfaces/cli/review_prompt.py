"""The review queue on a terminal, one key for each entry."""

from collections.abc import Sequence

import click

from whyso.base.entries import Entry
from whyso.base.errors import WhysoError
from whyso.base.text import one_line
from whyso.base.vocabulary import State
from whyso.formats.journal import DETAIL_FIELDS
from whyso.interfaces.cli import display
from whyso.interfaces.console import styled, warn
from whyso.operations.journal import rulings
from whyso.operations.workspace import Workspace


def walk(workspace: Workspace, queue: Sequence[Entry]) -> str:
    closed = 0
    for position, entry in enumerate(queue, 1):
        print(f"\n{styled(f'{position}/{len(queue)}', 'dim')} {display.card(entry)}")
        for name in ("Options considered", *DETAIL_FIELDS):
            if entry.fields.get(name):
                print(display.wrapped(f"  {name}: {one_line(entry.fields[name])}", "    "))
        try:
            closed += _settle(workspace, entry)
        except (EOFError, KeyboardInterrupt):
            break
    return f"\nClosed {closed} of {len(queue)}."


def _settle(workspace: Workspace, entry: Entry) -> bool:
    """Ask until the entry is closed or skipped. Quitting raises EOFError."""
    keys = "[a]nswer" if entry.state == State.ESCALATED else "[c]onfirm  [r]evise"
    while True:
        print(styled(f"{keys}  [s]kip  [q]uit ", "blue"), end="", flush=True)
        key = click.getchar().lower()[:1]
        print()
        if key in ("q", ""):
            raise EOFError
        if key in "s \r\n":
            return False
        try:
            if f"[{key}]" in keys and (ruling := _rule(workspace, entry, key)):
                print(display.written(ruling, "Closed"))
                return True
        except WhysoError as error:
            warn(str(error))
            if isinstance(error, rulings.ClosedError):
                return False


def _rule(workspace: Workspace, entry: Entry, key: str) -> Entry | None:
    if key == "c":
        return rulings.confirm(workspace, entry.id, only_open=True)[0]
    if not (chosen := input("Chosen (empty to go back): ").strip()):
        return None
    return rulings.revise(workspace, entry.id, chosen=chosen, why=input("Why: "), only_open=True)
