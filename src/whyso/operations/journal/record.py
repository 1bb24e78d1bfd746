"""`record`: judge a call that the spec left open, and append it unless the journal already answers it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

from whyso.base import files
from whyso.base.entries import Entry
from whyso.base.errors import Parameter, RefusedError, UsageError
from whyso.base.messages import tr
from whyso.base.text import one_line, tidy
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer, State, Verdict
from whyso.formats import agent_text
from whyso.formats.journal import CATEGORIES, citation
from whyso.index.catalog import Catalog
from whyso.operations import inputs, instructions
from whyso.operations.journal import append, floor, related, rulings
from whyso.operations.journal import evidence as sources
from whyso.operations.journal.call import Author, Call, Impact
from whyso.operations.journal.elsewhere import Elsewhere
from whyso.operations.journal.verdict import Case, Judgment, judge
from whyso.operations.screening import screen
from whyso.operations.workspace import Workspace

_MOST_RELATED = 3
_LONGEST_DETAIL = 120


class Recorded(NamedTuple):
    verdict: Verdict
    entry: Entry | None  # None for skip
    ground: str  # why that verdict
    is_new: bool = False
    related: Sequence[Entry] = ()  # up to three others on the same matter
    remarks: Sequence[str] = ()

    @property
    def next_step(self) -> str:
        if self.verdict == Verdict.ASSUME:
            return tr("Go ahead, and name this assumption at handoff.")
        if self.verdict != Verdict.ESCALATE or not self.entry:
            return tr("Go ahead.")
        verb = "answer" if self.entry.state == State.ESCALATED else "revise"
        command = f"whyso {verb} {self.entry.id} --chosen ... --why ..."
        return tr("Do not go ahead. Ask a person, then: {command}", command=command)

    def lines(self) -> list[str]:
        """The reply as text. The first line opens with the verdict."""
        lines = [f"{self.verdict}: " + tr("{ground}.", ground=agent_text.defused(self.ground))]
        if self.entry:
            what = tr("Recorded") if self.is_new else tr("Nothing written; see")
            lines.append(agent_text.written(self.entry, what))
        if self.related:
            cards = "\n".join(agent_text.brief(entry, _LONGEST_DETAIL) for entry in self.related)
            lines += [tr("On the same matter:"), agent_text.frame(cards)]
        return [*lines, *self.remarks, self.next_step]

    def to_json(self) -> dict[str, Any]:
        listed = {"related": [entry.to_json() for entry in self.related]}
        if not self.entry:
            return {"verdict": self.verdict} | (listed if self.related else {})
        facts = {"verdict": self.verdict, "ground": self.ground, "written": self.is_new}
        return self.entry.to_json() | facts | listed | ({"remarks": self.remarks} if self.remarks else {})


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
    cues: Sequence[str] = (),
    supersedes: str = "",
    relayed: bool = False,
) -> Recorded:
    """Judge a call that the spec left open. `relayed` marks a person's call that an agent passes on."""
    call = Call(
        tidy(question),
        tidy(chosen),
        tidy(why),
        one_line(tidy(title)),
        one_line(tidy(context)),
        category and inputs.one_of("category", category, CATEGORIES),
        inputs.several(options),
        inputs.several(evidence),
        [workspace.from_root(ref) for ref in inputs.several(refs)],
        [one_line(cue) for cue in inputs.several(cues)],
        floor.named_risks(workspace, risks),
        inputs.one_of("impact", impact, get_args(Impact)),
        is_irreversible=reversible is False,
        in_spec=in_spec,
        by_person=inputs.one_of("by", by, get_args(Author)) == "human",
    )
    if not call.question:
        raise UsageError("Give the question that the spec left open.")
    screen({name: value for name, value in call._asdict().items() if not isinstance(value, bool)})
    plain_risk = floor.risk_in(workspace, call.question, call.chosen)
    if reversible is None and not (in_spec or call.risks or plain_risk or call.by_person):
        raise UsageError("Say whether the choice can be undone, with {flag}.", flag=Parameter("reversible"))
    surroundings = related.Surroundings(workspace, call)
    if in_spec:  # most such calls are skipped, and must leave no trace, not even a lock
        with workspace.index.open() as catalog:
            case, beyond = _case(workspace, catalog, call, supersedes, plain_risk, surroundings)
            if (judgment := judge(case)).verdict == Verdict.SKIP:
                return _reply(workspace, case, judgment, None, beyond)
    with files.write_lock(workspace.root), workspace.index.open() as catalog:
        case, beyond = _case(workspace, catalog, call, supersedes, plain_risk, surroundings)
        judgment = judge(case)
        if judgment.answer or judgment.verdict == Verdict.SKIP:
            return _reply(workspace, case, judgment, judgment.answer, beyond)
        call = case.call._replace(risks=call.risks or ([plain_risk] if plain_risk else []))
        signature = append.signature(workspace, relayed) if call.by_person else {}
        addition = call.addition(judgment.verdict, signature, case.replaced, judgment.related)
        return _reply(workspace, case, judgment, append.append(workspace, catalog, [addition])[0], beyond)


def _case(
    workspace: Workspace,
    catalog: Catalog,
    call: Call,
    supersedes: str,
    plain_risk: str,
    surroundings: related.Surroundings,
) -> tuple[Case, Elsewhere]:
    append.readable_journal(workspace, catalog)
    relations, beyond = surroundings.relations(catalog)
    same_question = rulings.answers_to(catalog, call.question, call.context)
    named = _in_force_after(catalog, supersedes, same_question) if supersedes.strip() else []
    # What a person has closed elsewhere is not this call's to replace.
    replaced = {entry.id: entry for entry in (*same_question, *named) if entry.id not in beyond.closed}
    call = call._replace(evidence=[_with_id(catalog, text) for text in call.evidence])
    for entry in filter(call.repeats, replaced.values()):
        call = call.keeping(entry)
    cited = {
        catalog.in_force(each).id for text in call.evidence for each in sources.cited_entries(text, catalog)
    }
    has_evidence = any(sources.counts(text, workspace, catalog) for text in call.evidence[:20])
    return Case(call, [*replaced.values()], bool(named), relations, cited, has_evidence, plain_risk), beyond


def _in_force_after(catalog: Catalog, name: str, same_question: list[Entry]) -> list[Entry]:
    target = catalog.find(name)
    if target.layer not in REVIEWED_LAYERS or not target.listed or target.state == State.RETRACTED:
        raise RefusedError("{id} is no reviewed decision, so there is nothing to supersede.", id=target.id)
    live = catalog.live(target)
    is_guarded = any(entry.is_binding or entry.state.stops_work for entry in live)
    if target.state == State.SUPERSEDED and target not in live and live != same_question and not is_guarded:
        raise RefusedError(
            "{id} is already superseded by {head}. Read that one, and supersede it instead.",
            id=target.id,
            head=live[-1].id,
        )
    return live


def _with_id(catalog: Catalog, evidence: str) -> str:
    """A merge may give a number such as Q7 to another entry."""
    named = catalog.named(evidence) if evidence[0] == "Q" and evidence[1:].isdecimal() else []
    return citation(named[0]) if len(named) == 1 and named[0].layer == Layer.JOURNAL else evidence


def _reply(
    workspace: Workspace, case: Case, judgment: Judgment, entry: Entry | None, beyond: Elsewhere
) -> Recorded:
    is_new = bool(entry and not judgment.answer)
    stays = judgment.verdict == Verdict.ESCALATE or not is_new
    gone = {each.id for each in case.replaced if not (stays and each.is_binding)}
    gone |= {entry.id} if entry else set()
    others = [
        agent_text.with_ruled_out(each.entry, [each.ruled_out]) if each.ruled_out else each.entry
        for each in case.relations
        if each.entry.id not in gone
    ]
    others += [each for each in case.replaced if each.id not in gone | {other.id for other in others}]
    # What people wrote for agents is shown too, but never ahead of what stops the call.
    rules = instructions.matching(workspace, f"{case.call.question}\n{case.call.chosen}")
    shown = [*others[: _MOST_RELATED - len(rules)], *rules]
    remarks = [
        tr("{id} was lost from the files. `whyso restore` puts it back.", id=each.id)
        for each in (entry, *shown)
        if each and each.id in beyond.lost
    ]
    if judgment.answer and judgment.verdict != Verdict.ESCALATE and case.call.adds_to(judgment.answer):
        remarks.append(
            tr("New refs, evidence, options and cues were not added. `whyso annotate` can add some.")
        )
    return Recorded(judgment.verdict, entry, judgment.ground, is_new, shown, remarks)
