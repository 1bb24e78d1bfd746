"""Decide, assume, escalate or skip: the verdict that follows from a call and the entries around it."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.errors import Parameter, RefusedError, UsageError
from whyso.base.messages import tr
from whyso.base.text import shorten
from whyso.base.vocabulary import State, Verdict
from whyso.formats import choices, journal
from whyso.index.chains import matter_of
from whyso.operations.journal import approval
from whyso.operations.journal.call import Call
from whyso.operations.journal.clash import Clash, Relation
from whyso.operations.repositories import REPOSITORY
from whyso.search.matters import Likeness


class Case(NamedTuple):
    call: Call
    replaced: Sequence[Entry]  # the live entries for its question and context, and those that it names
    names_any: bool
    relations: Sequence[Relation]
    cited: set[str]  # the ids of the entries given as evidence
    has_evidence: bool
    plain_risk: str  # the floor risk that the chosen action carries, named or not


class Judgment(NamedTuple):
    verdict: Verdict
    ground: str
    answer: Entry | None = None  # the entry that already answers the call, so that nothing is written
    related: Sequence[Entry] = ()  # for the `Related` field


def judge(case: Case) -> Judgment:
    """The first rule that gives a verdict wins."""
    if case.call.by_person:
        return _of_person(case)
    judgment = _waiting(case, Likeness.SAME) or _approved(case) or _by_risk(case) or _waiting(case)
    judgment = judgment or _against_ruling(case) or _by_facts(case)
    if judgment.verdict == Verdict.SKIP:
        return judgment
    if judgment.verdict != Verdict.ESCALATE and (retry := _repeated(case)):
        verdict = Verdict.ASSUME if retry.state == State.ASSUMED else Verdict.DECIDE
        return Judgment(verdict, tr("it is already recorded"), retry)
    if not (judgment.answer or any(entry.is_binding for entry in case.replaced)):
        _refuse_if_ambiguous(case)
    if judgment.verdict == Verdict.ASSUME and not case.call.why:
        raise UsageError("With no evidence this is an assumption, which needs {why}.", why=Parameter("why"))
    return _with_doubts(case, judgment)


def _of_person(case: Case) -> Judgment:
    call = case.call
    if call.in_spec and not (call.risks or call.is_irreversible):
        return Judgment(Verdict.SKIP, tr("the spec already settles it"))
    if len(case.replaced) == 1 and (approved := _approved(case)):
        return approved
    _refuse_if_ambiguous(case)
    return Judgment(Verdict.DECIDE, tr("a person made the call"))


def _waiting(case: Case, least: Likeness = Likeness.APART) -> Judgment | None:
    plain = (each.entry for each in case.relations if each.clash == Clash.PLAIN and each.likeness >= least)
    for entry in (*case.replaced, *plain):
        if entry.state.stops_work:
            return Judgment(Verdict.ESCALATE, tr("{id} still waits for a person", id=entry.id), entry)
    return None


def _approved(case: Case) -> Judgment | None:
    """An approval holds for its own question and context alone: staging is not production."""
    call = case.call
    rulings = (each.entry for each in case.relations if each.entry.is_binding)
    # There are several only when the earlier ones are lost, or in other worktrees.
    ruling = max((each for each in rulings if matter_of(each) == call.matter), key=_instant, default=None)
    if not ruling or not call.repeats(ruling) or (case.plain_risk and not ruling.by_person):
        return None
    # A risk that is plain from the question and choice was there for the person to see.
    unseen = set(call.risks) - {case.plain_risk}
    if approval.covers(ruling, unseen, is_irreversible=call.is_irreversible and not case.plain_risk):
        return Judgment(Verdict.DECIDE, tr("a person has approved this choice"), ruling)
    return None


def _instant(entry: Entry) -> tuple[float, bool]:
    """Of two in one second, this worktree's is the later."""
    with suppress(ValueError):
        recorded = datetime.fromisoformat(entry.fields.get("Recorded", ""))
        return recorded.timestamp(), REPOSITORY not in entry.fields
    return 0, False


def _by_risk(case: Case) -> Judgment | None:
    if case.call.risks:
        ground = tr("the risk {risks} always goes to a person", risks=", ".join(case.call.risks))
    elif case.plain_risk:
        ground = tr(
            "this action carries the risk {risk}, which always goes to a person", risk=case.plain_risk
        )
    else:
        return None
    return Judgment(Verdict.ESCALATE, ground)


def _against_ruling(case: Case) -> Judgment | None:
    plain = [each for each in case.relations if each.clash == Clash.PLAIN]
    if plain and plain[0].ruled_out:
        option = shorten(plain[0].ruled_out, 120)
        return Judgment(Verdict.ESCALATE, tr("{id} ruled out {option}", id=plain[0].entry.id, option=option))
    # Saying only that the spec settles a question goes against nothing.
    replaced = case.replaced if case.call.chosen or case.names_any else ()
    for ruling in (*(each.entry for each in plain), *(entry for entry in replaced if entry.is_binding)):
        if choices.is_choice_of(ruling, case.call.chosen):
            return Judgment(
                Verdict.ESCALATE, tr("the approval in {id} does not cover this call", id=ruling.id)
            )
        return Judgment(Verdict.ESCALATE, tr("a person ruled otherwise in {id}", id=ruling.id))
    return None


def _by_facts(case: Case) -> Judgment:
    call = case.call
    if call.in_spec and call.is_irreversible:
        return Judgment(
            Verdict.DECIDE, tr("the spec settles it, and it is recorded since it cannot be undone")
        )
    if call.in_spec:
        return Judgment(Verdict.SKIP, tr("the spec already settles it"))
    if call.is_irreversible:
        return Judgment(Verdict.ESCALATE, tr("it cannot be undone"))
    if case.has_evidence:
        return Judgment(Verdict.DECIDE, tr("it is reversible and has evidence"))
    if call.impact == "small":
        return Judgment(
            Verdict.ASSUME, tr("it is reversible and small, but has no evidence that can be looked up")
        )
    return Judgment(Verdict.ESCALATE, tr("its impact is large, and it has no evidence that can be looked up"))


def _repeated(case: Case) -> Entry | None:
    """The entry that the call repeats. One that brings new refs, evidence, options or cues replaces it."""
    if len(case.replaced) != 1 or journal.is_cut_short(entry := case.replaced[0]):
        return None
    return entry if case.call.repeats(entry) and not case.call.adds_to(entry) else None


def _refuse_if_ambiguous(case: Case) -> None:
    """A general question, such as "Which timeout?", may have come up again for another matter."""
    call, replaced = case.call, case.replaced
    if case.names_any or call.context or not replaced:
        return
    if not any(each.state == State.ESCALATED or choices.is_choice_of(each, call.chosen) for each in replaced):
        raise RefusedError(
            "{id} already answers this question with “{choice}”. To change that, add {supersedes} {id};"
            " if this is another matter, say which with {context}.",
            id=replaced[-1].id,
            choice=shorten(replaced[-1].choice, 80),
            supersedes=Parameter("supersedes"),
            context=Parameter("context"),
        )


def _with_doubts(case: Case, judgment: Judgment) -> Judgment:
    """A doubt costs one review card, and stops no work. An agent that cites an entry has weighed it."""
    if judgment.answer:
        return judgment
    weighed = case.cited | {entry.id for entry in case.replaced}
    doubts = [
        each.entry
        for each in case.relations
        if each.clash
        and (each.entry.id not in weighed or (each.ruled_out and each.entry not in case.replaced))
    ][:3]
    judgment = judgment._replace(related=doubts)
    if judgment.verdict != Verdict.DECIDE:
        return judgment
    if assumed := [entry for entry in case.replaced if entry.state == State.ASSUMED]:
        ground = tr("it replaces {id}, which no person has reviewed yet", id=assumed[0].id)
    elif doubts and not case.call.in_spec:
        ground = tr("it may go against {id}", id=doubts[0].id)
    else:
        return judgment
    return judgment._replace(verdict=Verdict.ASSUME, ground=ground)
