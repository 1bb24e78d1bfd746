"""Stale decisions as items to review."""

from whyso.base.entries import Entry
from whyso.base.messages import tr
from whyso.operations.journal import rulings
from whyso.operations.stale import decisions
from whyso.operations.workspace import Workspace

_SURVEY_SECONDS = 10  # the inbox is read again after every ruling


def waiting(workspace: Workspace) -> list[decisions.Stale]:
    """An open one is in the queue already, and says there what is gone."""
    return [
        each for each in decisions.find(workspace, max_age=_SURVEY_SECONDS) if not each.entry.state.is_open
    ]


def keep(workspace: Workspace, id: str) -> Entry:
    """Say that it still holds. An outcome that names what is gone is what ends the warning."""
    stale = next((each for each in waiting(workspace) if each.entry.id == id), None)
    if not stale:
        raise rulings.ClosedError("{id} is no longer stale.", id=id)
    if stale.successor:
        text = tr("The text in {path} stays as it is.", path=stale.entry.path)
        return rulings.outcome(workspace, stale.successor.id, text)
    return rulings.outcome(workspace, id, tr("Still holds without {names}.", names=", ".join(stale.gone)))
