"""A person's word on an entry: `confirm`, `revise`, `answer`, and the `outcome` seen later.

Each is a new entry. `relayed` marks a ruling that an agent passes on. `only_open` refuses an entry that
someone else has closed since the caller saw it, rather than overruling them.
"""

from collections.abc import Sequence

from whyso.base import files
from whyso.base.entries import Entry
from whyso.base.errors import Parameter, RefusedError, UsageError
from whyso.base.text import folded, shorten, tidy
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer, State
from whyso.formats.journal import CARRIED_FIELDS, citation
from whyso.index.catalog import Catalog
from whyso.operations import inputs
from whyso.operations.journal import append
from whyso.operations.workspace import Workspace


class ClosedError(RefusedError):
    """The entry no longer waits for a ruling."""


def confirm(
    workspace: Workspace, *ids: str, why: str = "", relayed: bool = False, only_open: bool = False
) -> list[Entry]:
    """Approve entries as they stand: all of them, or none. Gives the approving entry for each."""
    why = tidy(why)
    inputs.screen({"why": why})
    with files.write_lock(workspace.root), workspace.index.open() as catalog:
        targets = {entry.id: entry for entry in (_ruled_on(catalog, name, only_open) for name in ids)}
        additions, claimed = {}, set[str]()
        for entry in targets.values():
            if entry.state == State.ESCALATED:
                raise RefusedError("{id} is an escalation. Rule on it with `whyso answer`.", id=entry.id)
            if entry.state == State.CONFIRMED or (entry.by_person and not entry.state.is_open):
                continue
            rivals = catalog.live(entry) if entry.state == State.CONFLICT else [entry]
            if entry.id in claimed:
                raise RefusedError("{id} conflicts with another of these. Confirm only one.", id=entry.id)
            claimed.update(rival.id for rival in rivals)
            reason = why or "Confirmed on review."
            reason += f" The reason given was: {entry.reason}" if entry.reason else ""
            chosen = entry.choice or f"Confirmed: {entry.title}"
            additions[entry.id] = _ruling(entry, rivals, "confirmed", chosen, reason, relayed)
        written = append.append(workspace, catalog, list(additions.values())) if additions else []
        by_target = dict(zip(additions, written, strict=True))
        return [by_target.get(id) or workspace.index.catalog.in_force(each) for id, each in targets.items()]


def revise(
    workspace: Workspace,
    id: str,
    *,
    chosen: str,
    why: str = "",
    relayed: bool = False,
    only_open: bool = False,
) -> Entry:
    """Replace a decision with another."""
    return _replace(workspace, id, chosen, why, relayed, only_open, is_answer=False)


def answer(
    workspace: Workspace,
    id: str,
    *,
    chosen: str,
    why: str = "",
    relayed: bool = False,
    only_open: bool = False,
) -> Entry:
    """Rule on an escalation."""
    return _replace(workspace, id, chosen, why, relayed, only_open, is_answer=True)


def outcome(workspace: Workspace, id: str, text: str) -> Entry:
    """Add the result that a decision had. Its state does not change."""
    text = tidy(text)
    if not text:
        raise UsageError("Say what the result was.")
    inputs.screen({"text": text})
    with files.write_lock(workspace.root), workspace.index.open() as catalog:
        entry = _decision(catalog, id)
        fields = {"Result": text, "Follows": citation(entry)}
        for other in catalog.chain(entry):
            if fields.items() <= other.fields.items() and other.state != State.INCOMPLETE:
                return other
        title, category = f"Outcome: {entry.title}", entry.fields.get("Category", "tradeoff")
        return append.append(workspace, catalog, [append.Addition(title, category, fields)])[0]


def _replace(
    workspace: Workspace, name: str, chosen: str, why: str, relayed: bool, only_open: bool, *, is_answer: bool
) -> Entry:
    chosen, why = tidy(chosen), tidy(why)
    if not chosen:
        raise UsageError("Say what is chosen, with {chosen}.", chosen=Parameter("chosen"))
    inputs.screen({"chosen": chosen, "why": why})
    with files.write_lock(workspace.root), workspace.index.open() as catalog:
        live = catalog.live(_decision(catalog, name))
        is_retry = len(live) == 1 and live[0].by_person and folded(live[0].choice) == folded(chosen)
        if is_retry and not only_open and why in live[0].reason:
            return live[0]
        entry = _ruled_on(catalog, name, only_open)
        if is_answer and entry.state != State.ESCALATED:
            raise RefusedError(
                f"{entry.id} is {entry.state}, not escalated. Use `whyso confirm` or `whyso revise`."
            )
        word = "answered" if entry.state == State.ESCALATED else "revised"
        return append.append(workspace, catalog, [_ruling(entry, live, word, chosen, why, relayed)])[0]


def _decision(catalog: Catalog, name: str) -> Entry:
    entry = catalog.find(name)
    entry = entry if entry.listed else catalog.in_force(entry)
    if entry.layer not in REVIEWED_LAYERS:
        remedy = " Use `whyso accept` or `whyso dismiss`." if entry.layer == Layer.BACKFILL else ""
        raise RefusedError(
            f"{entry.id} is in the {entry.layer} layer, which holds no reviewed decisions.{remedy}"
        )
    return entry


def _ruled_on(catalog: Catalog, name: str, only_open: bool) -> Entry:
    entry = _decision(catalog, name)
    if entry.state == State.INCOMPLETE:
        raise RefusedError(f"{entry.id} was cut short ({entry.path}:{entry.line}). Record it again.")
    head = catalog.in_force(entry)
    if (only_open and not entry.state.is_open) or (entry.state == State.SUPERSEDED and head.id != entry.id):
        raise ClosedError(
            f"{entry.id} is already {entry.state}. In force: {head.id},"
            f" “{shorten(head.choice or head.title, 80)}”. To change that, use `whyso revise {head.id}`."
        )
    return entry


def _ruling(
    entry: Entry, replaced: Sequence[Entry], word: str, chosen: str, why: str, relayed: bool
) -> append.Addition:
    fields = {name: entry.fields.get(name, "") for name in CARRIED_FIELDS if entry.layer == Layer.JOURNAL} | {
        "Question": entry.fields.get("Question", entry.title),
        "Chosen": chosen,
        "Decided-by": append.person(relayed),
        "Justification": why,
        "Outcome": "applied",
        "Supersedes": append.supersedes_field(replaced, word),
    }
    return append.Addition(entry.title, entry.fields.get("Category", "gate-resolution"), fields)
