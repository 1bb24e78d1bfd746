"""A later word on an entry: a person's `confirm`, `revise` and `answer`, a `retract`, and the `outcome` seen.

Each is a new entry, written in the worktree that holds the one that it is about. `relayed` marks a ruling
that an agent passes on. `only_open` refuses an entry that someone has closed since the caller saw it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import get_args

from whyso.base import files
from whyso.base.entries import Entry
from whyso.base.errors import Parameter, RefusedError, UsageError
from whyso.base.messages import tr
from whyso.base.text import folded, shorten, tidy
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer, State
from whyso.formats import choices, journal
from whyso.index.authority import may_agent_retract
from whyso.index.catalog import Catalog
from whyso.index.chains import matter_of
from whyso.operations import inputs
from whyso.operations.journal import append, elsewhere, follow_through
from whyso.operations.journal.call import Author
from whyso.operations.screening import screen
from whyso.operations.workspace import Workspace


class ClosedError(RefusedError):
    """The entry no longer waits for a ruling."""


def confirm(
    workspace: Workspace, *ids: str, why: str = "", relayed: bool = False, only_open: bool = False
) -> list[Entry]:
    """Approve entries as they stand: in each worktree all of them, or none. Gives the approval of each."""
    why = tidy(why)
    screen({"why": why})
    approvals: dict[str, Entry] = {}
    for holder, names in elsewhere.holders(workspace, ids).items():
        with files.write_lock(holder.root), holder.index.open() as catalog:
            targets = {name: _ruled_on(catalog, name, only_open) for name in names}
            unique = {entry.id: entry for entry in targets.values()}
            additions = _confirmations(catalog, [*unique.values()], why, append.signature(holder, relayed))
            written = dict(zip(additions, append.append(holder, catalog, [*additions.values()]), strict=True))
            for name, entry in targets.items():
                approvals[name] = written.get(entry.id) or holder.index.catalog.in_force(entry)
    return list({approvals[name].id: approvals[name] for name in ids}.values())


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


def retract(workspace: Workspace, id: str, *, why: str, by: Author = "agent", relayed: bool = False) -> Entry:
    """Withdraw a wrong entry, so that what it replaced is in force again. Gives the entry as it now reads."""
    why, by_person = tidy(why), inputs.one_of("by", by, get_args(Author)) == "human"
    if not why:
        raise UsageError("Say what is wrong with the entry, with {why}.", why=Parameter("why"))
    screen({"why": why})
    with _writing(workspace, id) as (holder, catalog):
        if not (entry := catalog.find(id)).listed:
            raise RefusedError(
                "{id} is only a remark on another entry, and cannot be retracted.", id=entry.id
            )
        if entry.state == State.RETRACTED:
            return entry
        entry = _ruled_on(catalog, id, only_open=False)
        if not by_person and (not may_agent_retract(entry) or "Amended by" in entry.fields):
            raise RefusedError(
                "Only a person can retract {id}: a person is asked about it, or has ruled.", id=entry.id
            )
        # A confirmation repeats the choice, and would keep it in force.
        head = catalog.in_force(entry)
        withdrawn = [entry, head] if head.id != entry.id and head.by_person else [entry]
        fields = {
            "Retracts": ", ".join(map(journal.citation, withdrawn)),
            "Justification": why,
            **(append.signature(holder, relayed) if by_person else {"Decided-by": "agent"}),
        }
        title = tr("Retracted: {title}", title=entry.title)
        append.append(holder, catalog, [append.Addition(title, "deviation", fields)])
        return holder.index.catalog.find(entry.id)


def outcome(workspace: Workspace, id: str, text: str) -> Entry:
    """Add the result that a decision had. Its state stays, but a ruling to carry out is then done."""
    text = tidy(text)
    if not text:
        raise UsageError("Say what the result was.")
    screen({"text": text})
    with _writing(workspace, id) as (holder, catalog):
        entry = _decision(catalog, id)
        fields = {"Result": text, "Follows": journal.citation(entry)}
        for other in catalog.chain(entry):
            if fields.items() <= other.fields.items() and not journal.is_cut_short(other):
                return other
        title, category = tr("Outcome: {title}", title=entry.title), entry.fields.get("Category", "tradeoff")
        return append.append(holder, catalog, [append.Addition(title, category, fields)])[0]


def answers_to(catalog: Catalog, question: str, context: str) -> list[Entry]:
    """The live entries for a question and context: more than one while it is reopened or in conflict."""
    matter = (folded(question), folded(context))
    asked = [entry for entry in catalog.with_question(question) if matter_of(entry) == matter]
    # An earlier entry that is superseded leads to the same ones as the last.
    starts = [entry for entry in asked[:-1] if entry.state.is_current] + asked[-1:]
    live = (each for entry in starts for each in catalog.live(entry) if each.state.is_current)
    return list({entry.id: entry for entry in live}.values())


@contextmanager
def _writing(workspace: Workspace, name: str) -> Iterator[tuple[Workspace, Catalog]]:
    (holder,) = elsewhere.holders(workspace, [name])
    with files.write_lock(holder.root), holder.index.open() as catalog:
        yield holder, catalog


def _confirmations(
    catalog: Catalog, targets: Sequence[Entry], why: str, signature: dict[str, str]
) -> dict[str, append.Addition]:
    additions, overruled = {}, set[str]()
    for entry in targets:
        if entry.state == State.ESCALATED:
            raise RefusedError("{id} is an escalation. Rule on it with `whyso answer`.", id=entry.id)
        if entry.id in overruled:
            raise RefusedError("{id} conflicts with another of these. Confirm only one.", id=entry.id)
        has_rivals = "Conflicts with" in entry.fields
        if not (has_rivals or entry.state.is_open) and (entry.by_person or entry.state == State.CONFIRMED):
            continue
        sides = (
            [each for each in catalog.live(entry) if each.state != State.ESCALATED] if has_rivals else [entry]
        )
        overruled.update(each.id for each in sides)
        reason = why or tr("Confirmed on review.")
        if entry.reason:
            reason = tr("{remark} The reason given was: {reason}", remark=reason, reason=entry.reason)
        chosen = entry.fields.get("Original choice") or entry.choice or entry.title
        losers = [each for each in sides if each.id != entry.id and not choices.is_choice_of(each, chosen)]
        agreeing = [each for each in sides if each not in losers]
        links = append.supersedes_field(agreeing, "confirmed"), append.supersedes_field(losers, "overruled")
        fields = {"Chosen": chosen, "Justification": reason, "Supersedes": "; ".join(filter(None, links))}
        additions[entry.id] = _ruling(entry, fields | signature, losers)
    return additions


def _replace(
    workspace: Workspace, name: str, chosen: str, why: str, relayed: bool, only_open: bool, *, is_answer: bool
) -> Entry:
    chosen, why = tidy(chosen), tidy(why)
    if not chosen:
        raise UsageError("Say what is chosen, with {chosen}.", chosen=Parameter("chosen"))
    screen({"chosen": chosen, "why": why})
    with _writing(workspace, name) as (holder, catalog):
        live = catalog.live(_decision(catalog, name))
        is_retry = (
            len(live) == 1 and live[0].by_person and choices.plain(live[0].choice) == choices.plain(chosen)
        )
        if is_retry and not only_open and why in live[0].reason and live[0].state.is_in_force:
            return live[0]
        entry = _ruled_on(catalog, name, only_open)
        if is_answer and entry.state != State.ESCALATED:
            raise RefusedError(
                "{id} is {state}, not escalated. Use `whyso confirm` or `whyso revise`.",
                id=entry.id,
                state=entry.state,
            )
        # Another branch's agent may have answered the same question, with no link to this entry.
        twins = answers_to(catalog, *matter_of(entry)) if "Question" in entry.fields else []
        live += [
            each for each in twins if each not in live and not (each.is_binding or each.state.stops_work)
        ]
        links = append.supersedes_field(live, "answered" if entry.state == State.ESCALATED else "revised")
        fields = {"Chosen": chosen, "Justification": why, "Supersedes": links}
        return append.append(
            holder, catalog, [_ruling(entry, fields | append.signature(holder, relayed), live)]
        )[0]


def _decision(catalog: Catalog, name: str) -> Entry:
    entry = catalog.find(name)
    entry = entry if entry.listed else catalog.in_force(entry)
    if entry.layer == Layer.BACKFILL:
        raise RefusedError("{id} is an unreviewed draft. Use `whyso accept` or `whyso dismiss`.", id=entry.id)
    if entry.layer not in REVIEWED_LAYERS:
        raise RefusedError(
            "{id} is in the {layer} layer, which holds no reviewed decisions.", id=entry.id, layer=entry.layer
        )
    return entry


def _ruled_on(catalog: Catalog, name: str, only_open: bool) -> Entry:
    entry = _decision(catalog, name)
    if entry.state == State.INCOMPLETE:
        raise RefusedError(
            "{id} was cut short ({path}:{line}). Record it again.",
            id=entry.id,
            path=entry.path,
            line=entry.line,
        )
    if entry.state == State.RETRACTED:
        raise ClosedError("{id} was retracted. Record the decision anew.", id=entry.id)
    head = catalog.in_force(entry)
    is_waiting = entry.state.is_open or "Conflicts with" in entry.fields
    if (only_open and not is_waiting) or (entry.state == State.SUPERSEDED and head.id != entry.id):
        raise ClosedError(
            "{id} is already {state}. In force: {head}, “{choice}”."
            " To change that, use `whyso revise {head}`.",
            id=entry.id,
            state=entry.state,
            head=head.id,
            choice=shorten(head.choice or head.title, 80),
        )
    return entry


def _ruling(entry: Entry, fields: dict[str, str], replaced: Sequence[Entry]) -> append.Addition:
    carried = {
        name: entry.fields.get(name, "") for name in journal.CARRIED_FIELDS if entry.layer == Layer.JOURNAL
    }
    fields = carried | {"Question": entry.fields.get("Question", entry.title), "Outcome": "applied"} | fields
    category = entry.fields.get("Category", "gate-resolution")
    return append.Addition(entry.title, category, follow_through.with_overruled(fields, replaced))
