"""A judgment call as its maker states it, and the entry that it becomes."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from whyso.base.entries import Entry
from whyso.base.errors import Parameter, UsageError
from whyso.base.text import folded
from whyso.base.vocabulary import State, Verdict
from whyso.formats import choices, journal
from whyso.index.chains import matter_of
from whyso.operations.journal import append, follow_through

Impact = Literal["small", "large"]
Author = Literal["agent", "human"]

_OUTCOMES = {Verdict.DECIDE: State.APPLIED, Verdict.ASSUME: State.ASSUMED, Verdict.ESCALATE: State.ESCALATED}


class Call(NamedTuple):
    """Checked and tidied."""

    question: str
    chosen: str = ""
    why: str = ""
    title: str = ""
    context: str = ""
    category: str = ""
    options: Sequence[str] = ()
    evidence: Sequence[str] = ()
    refs: Sequence[str] = ()
    cues: Sequence[str] = ()
    risks: Sequence[str] = ()
    impact: Impact = "small"
    is_irreversible: bool = False
    in_spec: bool = False
    by_person: bool = False

    @property
    def action(self) -> str:
        """What would be done. For a bare yes, the question says it."""
        return self.question if choices.is_yes(self.chosen) else self.chosen

    @property
    def matter(self) -> tuple[str, str]:
        return folded(self.question), folded(self.context)

    def repeats(self, entry: Entry) -> bool:
        return matter_of(entry) == self.matter and choices.is_choice_of(entry, self.chosen)

    def adds_to(self, entry: Entry) -> bool:
        """Whether it brings options, evidence, refs or cues that the entry lacks."""
        return self.keeping(entry)._lists() != Call("").keeping(entry)._lists()

    def keeping(self, entry: Entry) -> "Call":
        """A retry keeps what the entry had."""
        fields = entry.fields
        return self._replace(
            why=self.why or entry.reason,
            options=_once(*journal.items_of(fields.get("Options considered", "")), *self.options),
            evidence=_once(*"; ".join((fields.get("Evidence", ""), *self.evidence)).split("; ")),
            refs=_once(*", ".join((fields.get("Ref", ""), *self.refs)).split(", ")),
            cues=_once(*journal.items_of(fields.get("Cues", "")), *self.cues),
        )

    def _lists(self) -> tuple[Sequence[str], ...]:
        return self.options, self.evidence, self.refs, self.cues

    def addition(
        self, verdict: Verdict, signature: dict[str, str], replaced: Sequence[Entry], related: Sequence[Entry]
    ) -> append.Addition:
        is_escalation = verdict == Verdict.ESCALATE
        if not self.chosen and not is_escalation:
            raise UsageError("Say what was chosen, with {chosen}.", chosen=Parameter("chosen"))
        fields = {
            "Question": self.question,
            "Context": self.context,
            "Category": self.category,
            "Options considered": journal.as_list(self.options),
            "Chosen": journal.NO_CHOICE if is_escalation else self.chosen,
            "Proposed": self.chosen if is_escalation else "",
            "Decided-by": f"agent ({verdict})",
            "Justification": self.why,
            "Evidence": "; ".join(self.evidence),
            "Risk": ", ".join(self.risks),
            "Impact": "large" if self.impact == "large" else "",
            "Outcome": _OUTCOMES[verdict].value,
            "Ref": ", ".join(self.refs),
            "Cues": journal.as_list(self.cues),
            "Related": "; ".join(entry.id for entry in related),
            "Supersedes": append.supersedes_field(replaced, "reopened" if is_escalation else "decided again"),
            **signature,
        }
        if self.by_person:
            fields = follow_through.with_overruled(fields, replaced)
        is_final = self.is_irreversible or self.risks
        usual = "irreversible-action" if is_final else "deviation" if replaced else "tradeoff"
        return append.Addition(self.title or self.question, self.category or usual, fields)


def _once(*values: str) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))
