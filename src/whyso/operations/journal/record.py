"""`record`: classify a judgment call and append it, unless the journal already answers it."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

from whyso.base import files
from whyso.base.entries import Entry
from whyso.base.errors import Parameter, RefusedError, UsageError
from whyso.base.layout import is_within
from whyso.base.text import folded, one_line, shorten, tidy
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer, State, Verdict
from whyso.formats.journal import CATEGORIES, NO_CHOICE, citation
from whyso.index.catalog import Catalog
from whyso.operations import inputs
from whyso.operations.journal import append, verdict
from whyso.operations.journal.verdict import Author, Impact, Judgment
from whyso.operations.workspace import Workspace

_OUTCOMES = {Verdict.DECIDE: State.APPLIED, Verdict.ASSUME: State.ASSUMED, Verdict.ESCALATE: State.ESCALATED}


class Recorded(NamedTuple):
    verdict: Verdict
    entry: Entry | None  # None for skip
    ground: str  # why that verdict
    is_new: bool = False

    @property
    def next_step(self) -> str:
        if self.verdict == Verdict.ESCALATE and self.entry:
            verb = "answer" if self.entry.state == State.ESCALATED else "revise"
            return f"Do not go ahead. Ask a person, then: whyso {verb} {self.entry.id} --chosen ... --why ..."
        return (
            "Go ahead, and name this assumption at handoff."
            if self.verdict == Verdict.ASSUME
            else "Go ahead."
        )

    def to_json(self) -> dict[str, Any]:
        if not self.entry:
            return {"verdict": self.verdict}
        return self.entry.to_json() | {"verdict": self.verdict, "ground": self.ground, "written": self.is_new}


class _Call(NamedTuple):
    question: str
    chosen: str
    why: str
    title: str
    context: str
    category: str
    options: list[str]
    evidence: list[str]
    refs: list[str]
    risks: list[str]
    person: str  # how a person's own call is signed; empty for an agent's


def record(
    workspace: Workspace,
    question: str,
    *,
    options: Sequence[str] = (),
    chosen: str = "",
    why: str = "",
    evidence: Sequence[str] = (),
    reversible: bool | None = None,
    impact: Impact = "small",
    risks: Sequence[str] = (),
    in_spec: bool = False,
    by: Author = "agent",
    title: str = "",
    context: str = "",
    category: str = "",
    refs: Sequence[str] = (),
    supersedes: str = "",
    relayed: bool = False,
) -> Recorded:
    """Judge a call that the spec left open. `relayed` marks a person's call that an agent passes on."""
    known_risks = (*verdict.FLOOR_RISKS, *workspace.settings.risks) if risks else ()
    call = _Call(
        tidy(question),
        tidy(chosen),
        tidy(why),
        one_line(tidy(title)),
        one_line(tidy(context)),
        category and inputs.one_of("category", category, CATEGORIES),
        inputs.several(options),
        inputs.several(evidence),
        [_from_root(workspace, ref) for ref in inputs.several(refs)],
        [inputs.one_of("risk", risk, known_risks) for risk in inputs.several(risks)],
        append.person(relayed) if inputs.one_of("by", by, get_args(Author)) == "human" else "",
    )
    size = inputs.one_of("impact", impact, get_args(Impact))
    if not call.question:
        raise UsageError("Give the question that the spec left open.")
    if in_spec and not call.risks:
        return _held_up(workspace, call) or Recorded(Verdict.SKIP, None, "the spec already settles it")
    if reversible is None and not (call.risks or call.person):
        raise UsageError("Say whether the choice can be undone, with {flag}.", flag=Parameter("reversible"))
    inputs.screen(call._asdict())
    cites_entries = supersedes or any(map(verdict.entry_names, call.evidence))
    with (
        files.write_lock(workspace.root),
        workspace.index.open(() if cites_entries else append.JOURNAL_KINDS) as catalog,
    ):
        has_evidence = any(verdict.is_evidence(each, workspace, catalog) for each in call.evidence)
        judgment = verdict.judge(call.risks, size, reversible=bool(reversible), has_evidence=has_evidence)
        if call.person:
            judgment = Judgment(Verdict.DECIDE, "a person made the call")
        same_question = _in_force_for(catalog, call)
        named = _in_force_after(catalog, supersedes, same_question) if supersedes.strip() else []
        earlier = list({entry.id: entry for entry in (*same_question, *named)}.values())
        if answered := _already_answered(call, judgment.verdict, same_question, earlier):
            return answered
        if not call.person and (ruling := next(filter(_is_approved, earlier), None)):
            judgment = Judgment(Verdict.ESCALATE, f"a person ruled otherwise in {ruling.id}")
        elif earlier and not (named or call.context):
            _refuse_if_ambiguous(call, earlier)
        call = call._replace(evidence=[_with_id(catalog, each) for each in call.evidence])
        addition = _addition(
            call, judgment.verdict, earlier, is_final=reversible is False or bool(call.risks)
        )
        (entry,) = append.append(workspace, catalog, [addition])
        return Recorded(judgment.verdict, entry, judgment.ground, is_new=True)


def _held_up(workspace: Workspace, call: _Call) -> Recorded | None:
    """An agent's reading of the spec gets it past neither an open escalation nor a person's ruling."""
    with workspace.index.open(append.JOURNAL_KINDS) as catalog:
        for entry in () if call.person else _in_force_for(catalog, call):
            if entry.state == State.ESCALATED:
                return Recorded(Verdict.ESCALATE, entry, f"{entry.id} still waits for a person")
            if _is_approved(entry) and call.chosen and not _is_same_choice(call, entry):
                return Recorded(Verdict.ESCALATE, entry, f"a person ruled otherwise in {entry.id}")
    return None


def _from_root(workspace: Workspace, ref: str) -> str:
    """A file of the project is named from the root, wherever the caller stands."""
    path = os.path.normpath(os.path.join(workspace.folder, ref))
    is_elsewhere = workspace.folder != workspace.root or os.path.isabs(ref)
    is_ours = is_elsewhere and is_within(workspace.root, path) and os.path.exists(path)
    return workspace.layout.relative(path) if is_ours else ref


def _with_id(catalog: Catalog, evidence: str) -> str:
    """A merge may give a number such as Q7 to another entry."""
    named = catalog.named(evidence) if evidence[0] == "Q" and evidence[1:].isdecimal() else []
    return citation(named[0]) if len(named) == 1 and named[0].layer == Layer.JOURNAL else evidence


def _in_force_for(catalog: Catalog, call: _Call) -> list[Entry]:
    """The live entries for this question and context: more than one while it is reopened or in conflict."""
    asked = [
        entry
        for entry in catalog.with_question(call.question)
        if folded(entry.fields.get("Context", "")) == folded(call.context) and entry.state != State.INCOMPLETE
    ]
    return catalog.live(asked[-1]) if asked else []


def _in_force_after(catalog: Catalog, name: str, same_question: list[Entry]) -> list[Entry]:
    target = catalog.find(name)
    if target.layer not in REVIEWED_LAYERS or not target.listed:
        raise RefusedError(f"{target.id} is no reviewed decision, so there is nothing to supersede.")
    live = catalog.live(target)
    is_guarded = any(entry.by_person or entry.state == State.ESCALATED for entry in live)
    if target.state == State.SUPERSEDED and target not in live and live != same_question and not is_guarded:
        raise RefusedError(
            f"{target.id} is already superseded by {live[-1].id}. Read that one, and supersede it instead."
        )
    return live


def _already_answered(
    call: _Call, ruling: Verdict, same_question: list[Entry], earlier: list[Entry]
) -> Recorded | None:
    for entry in same_question:
        if not entry.state.stops_work and _is_same_choice(call, entry):
            if _is_approved(entry) and not (call.person and len(earlier) > 1):
                return Recorded(Verdict.DECIDE, entry, "a person has approved this choice")
            # Newly stated danger is no retry: it still has to reach a person.
            if not call.person and ruling != Verdict.ESCALATE and len(earlier) == 1:
                again = Verdict.ASSUME if entry.state == State.ASSUMED else Verdict.DECIDE
                return Recorded(again, entry, "it is already recorded")
    for entry in () if call.person else earlier:
        if entry.state.stops_work:
            return Recorded(Verdict.ESCALATE, entry, f"{entry.id} still waits for a person")
    return None


def _is_same_choice(call: _Call, entry: Entry) -> bool:
    return folded(call.chosen) in map(
        folded, (entry.choice, entry.fields.get("Original choice", entry.choice))
    )


def _is_approved(entry: Entry) -> bool:
    return entry.by_person or entry.state == State.CONFIRMED


def _refuse_if_ambiguous(call: _Call, earlier: list[Entry]) -> None:
    if not any(entry.state == State.ESCALATED or _is_same_choice(call, entry) for entry in earlier):
        raise RefusedError(
            "{id} already answers this question with “{choice}”. To change that, add {supersedes} {id};"
            " if this is another matter, say which with {context}.",
            id=earlier[-1].id,
            choice=shorten(earlier[-1].choice, 80),
            supersedes=Parameter("supersedes"),
            context=Parameter("context"),
        )


def _addition(call: _Call, ruling: Verdict, earlier: list[Entry], *, is_final: bool) -> append.Addition:
    is_escalation = ruling == Verdict.ESCALATE
    if not call.chosen and not is_escalation:
        raise UsageError("Say what was chosen, with {chosen}.", chosen=Parameter("chosen"))
    if not call.why and ruling == Verdict.ASSUME:
        raise UsageError("With no evidence this is an assumption, which needs {why}.", why=Parameter("why"))
    fields = {
        "Question": call.question,
        "Context": call.context,
        "Category": call.category,
        "Options considered": " / ".join(call.options),
        "Chosen": NO_CHOICE if is_escalation else call.chosen,
        "Proposed": call.chosen if is_escalation else "",
        "Decided-by": call.person or f"agent ({ruling})",
        "Justification": call.why,
        "Evidence": "; ".join(call.evidence),
        "Risk": ", ".join(call.risks),
        "Outcome": _OUTCOMES[ruling],
        "Ref": ", ".join(call.refs),
        "Supersedes": append.supersedes_field(earlier, "reopened" if is_escalation else "decided again"),
    }
    usual_category = "irreversible-action" if is_final else "deviation" if earlier else "tradeoff"
    return append.Addition(call.title or call.question, call.category or usual_category, fields)
