"""The review queue on a terminal, one key for each entry."""

from collections.abc import Sequence

import click

from whyso.base.entries import Entry
from whyso.base.errors import WhysoError
from whyso.base.messages import tr, translatable
from whyso.base.text import one_line
from whyso.base.vocabulary import State
from whyso.formats import agent_text
from whyso.formats.journal import DETAIL_FIELDS, items_of
from whyso.interfaces.cli import display
from whyso.interfaces.console import styled, warn
from whyso.operations.journal import rulings
from whyso.operations.review import as_seen, queue, stale
from whyso.operations.review.labels import label
from whyso.operations.review.neighbours import Neighbours
from whyso.operations.workspace import Workspace

_KEYS = {
    "y": translatable("[y]es to the proposal"),
    "a": translatable("[a]nswer"),
    "c": translatable("[c]onfirm"),
    "u": translatable("[u]phold the ruling"),
    "k": translatable("[k]eep"),
    "r": translatable("[r]evise"),
    "w": translatable("[w]ithdraw"),
    "s": translatable("[s]kip"),
    "q": translatable("[q]uit"),
}


def walk(workspace: Workspace, waiting: Sequence[queue.Waiting]) -> str:
    """What came of it; empty if nothing waits."""
    items = [(entry, beside, _keys_for(entry, beside)) for entry, beside in waiting]
    items += [(each.entry, {}, "k" if each.successor else "krw") for each in stale.waiting(workspace)]
    branch, closed = queue.branch_name(workspace) if workspace.layout.git_dir else "", 0
    for position, (entry, beside, keys) in enumerate(items, 1):
        print(f"\n{styled(f'{position}/{len(items)}', 'dim')} {display.card(entry)}")
        for name, value in _details(entry, beside, branch):
            print(display.wrapped(f"  {label(name)}: {one_line(value)}", "    "))
        try:
            closed += _settle(workspace, entry, beside, keys)
        except (EOFError, KeyboardInterrupt):
            break
    return "\n" + tr("Closed {closed} of {total}.", closed=closed, total=len(items)) if items else ""


def _keys_for(entry: Entry, beside: Neighbours) -> str:
    if entry.state != State.ESCALATED:
        return "cur" if _rulings_against(beside) else "cr"
    return "ya" if entry.fields.get("Proposed") else "a"


def _rulings_against(beside: Neighbours) -> list[Entry]:
    """Rivals that stay in force, and so get no turn of their own."""
    return [other for other in beside.get("Conflicts with", ()) if not other.state.is_open]


def _details(entry: Entry, beside: Neighbours, branch: str) -> list[tuple[str, str]]:
    pairs = [("Option", option) for option in items_of(entry.fields.get("Options considered", ""))]
    pairs += [(name, entry.fields.get(name, "")) for name in DETAIL_FIELDS if name != "Related"]
    pairs.append(("Branch", "" if "Branch" in entry.fields or "Repository" in entry.fields else branch))
    for name, others in beside.items():
        for other in others:
            said = " — ".join(filter(None, (other.title, other.choice, other.reason[:300])))
            pairs.append((name, f"{other.id} [{agent_text.standing(other)}] {said}"))
    return [(name, value) for name, value in pairs if value]


def _settle(workspace: Workspace, entry: Entry, beside: Neighbours, keys: str) -> bool:
    """Ask until the entry is closed or skipped. Quitting raises EOFError."""
    while True:
        print(styled("  ".join(tr(_KEYS[key]) for key in f"{keys}sq") + " ", "blue"), end="", flush=True)
        key = click.getchar().lower()[:1]
        print()
        if key in ("q", ""):
            raise EOFError
        if key in "s \r\n":
            return False
        try:
            if key in keys and (ruling := _rule(workspace, entry, beside, key)):
                print(display.written(ruling, tr("Closed")))
                return True
        except WhysoError as error:
            warn(str(error))
            if isinstance(error, rulings.ClosedError):
                return False


def _rule(workspace: Workspace, entry: Entry, beside: Neighbours, key: str) -> Entry | None:
    """None if the person went back. They type before the lock is taken, so that no agent waits for them."""
    chosen, why = entry.fields.get("Proposed", ""), ""
    if key in "ar":
        if not (chosen := input(tr("Chosen (empty to go back): ")).strip()):
            return None
        why = input(tr("Why: "))
    if key == "w" and not (why := input(tr("Why (empty to go back): ")).strip()):
        return None
    with as_seen.unchanged(workspace, entry.id, as_seen.fingerprint(entry)) as holder:
        if key in "cu":
            return rulings.confirm(holder, (entry if key == "c" else _rulings_against(beside)[-1]).id)[0]
        if key == "k":
            return stale.keep(holder, entry.id)
        if key == "w":
            return rulings.retract(holder, entry.id, why=why, by="human")
        return rulings.revise(holder, entry.id, chosen=chosen, why=why)
