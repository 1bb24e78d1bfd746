"""Decisions that have outlived their files, code or source. A person keeps, revises or retracts each."""

import sys
import time
from typing import NamedTuple

from whyso.base.entries import Entry, described
from whyso.base.messages import tr
from whyso.base.vocabulary import REVIEWED_LAYERS, State
from whyso.index.catalog import Catalog, Filter
from whyso.index.queries import stale as queries
from whyso.operations.history.git_dates import dated
from whyso.operations.stale import anchors, removals, survey
from whyso.operations.stale.hits import with_remark
from whyso.operations.workspace import Workspace

STALE_REF, STALE_PROMOTION = "stale-ref", "stale-promotion"
_NEWEST_FOR_NAMES = 300


class Stale(NamedTuple):
    entry: Entry
    gone: list[str]
    successor: Entry | None = None  # for a promoted text: what replaced its source

    @property
    def rule(self) -> str:
        return STALE_PROMOTION if self.successor else STALE_REF

    @property
    def message(self) -> str:
        values = {"entry": described(self.entry), "names": ", ".join(self.gone)}
        if self.successor:
            return tr(
                "{entry} was promoted from a decision that {successor} has replaced."
                " Update the text, or keep it in `whyso review`.",
                successor=described(self.successor),
                **values,
            )
        return tr(
            "{entry} rests on what is gone from the project: {names}."
            " Keep, revise or retract it in `whyso review`.",
            **values,
        )


def find(workspace: Workspace, base: str = "", *, max_age: float = 0) -> list[Stale]:
    """With a `base` commit, only what was removed since then counts.

    Git's last answer is used again if it is of this commit, and at most `max_age` seconds old.
    """
    is_in_doubt = workspace.layout.git_dir and (not base or removals.removes_anything(workspace.root, base))
    known = _survey(workspace, base, max_age) if is_in_doubt else survey.Survey()
    with workspace.index.open() as catalog:
        promoted = _promoted(catalog)
        suspects = queries.mentioning(catalog, known.paths) + (_newest(catalog) if known.names else [])
    live = dated(
        workspace, [*{entry.id: entry for entry in suspects if anchors.can_go_stale(entry)}.values()]
    )
    gone = ((entry, known.gone(entry, anchors.missing_paths(workspace.root, entry))) for entry in live)
    return [Stale(with_remark(entry, names), names) for entry, names in gone if names] + promoted


def _survey(workspace: Workspace, base: str, max_age: float) -> survey.Survey:
    known = survey.load(workspace)
    if time.time() - known.taken_at < max_age and known.is_of_head(workspace):
        return known
    with workspace.index.open() as catalog:
        newest = _newest(catalog)
    names: dict[str, int] = {}
    for entry in dated(workspace, [entry for entry in newest if anchors.code_names(entry)]):
        for name in anchors.code_names(entry):
            names[name] = min(anchors.decided_at(entry), names.get(name, sys.maxsize))
    return survey.take(workspace, names, base) if newest else survey.Survey()


def _newest(catalog: Catalog) -> list[Entry]:
    """Those whose code names are watched, oldest first."""
    in_force = Filter(REVIEWED_LAYERS, [State.APPLIED, State.ASSUMED, State.AMENDED])
    return catalog.newest(in_force, _NEWEST_FOR_NAMES)[::-1]


def _promoted(catalog: Catalog) -> list[Stale]:
    """An ADR that has a successor of its own is out of force, and misleads nobody."""
    copies = ((copy, catalog.in_force(source)) for copy, source in queries.outdated_copies(catalog))
    return [
        Stale(copy, [], successor)
        for copy, successor in copies
        if "Stale" in copy.fields
        and "Superseded by" not in copy.fields
        and copy.path not in successor.fields.get("Observed", "")
    ]
