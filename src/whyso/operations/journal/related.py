"""The decisions in force and open escalations on a call's matter, in every local worktree."""

from collections.abc import Sequence

from whyso.base.entries import Entry
from whyso.base.text import folded
from whyso.base.vocabulary import State
from whyso.formats import choices
from whyso.index.catalog import Catalog
from whyso.operations import repositories
from whyso.operations.journal import elsewhere
from whyso.operations.journal.call import Call
from whyso.operations.journal.clash import WORTH_LISTING, Clash, Relation, chose, relation
from whyso.operations.journal.elsewhere import Elsewhere
from whyso.operations.second_copy.lost import lost_entries
from whyso.operations.workspace import Workspace
from whyso.search import matters
from whyso.search.matters import Likeness
from whyso.search.related import ranked

_MOST_WEIGHED = 5
_MOST_ELSEWHERE = 200
_MOST_RULING_OUT = 20


class Surroundings:
    """What lies outside this worktree's index. Make one while that index is closed."""

    def __init__(self, workspace: Workspace, call: Call) -> None:
        self._workspace, self._call = workspace, call
        self._foreign = elsewhere.in_other_worktrees(workspace)
        self._in_parents: list[Relation] = []
        for parent in repositories.others(workspace) if workspace.layout.git_dir else ():
            with parent.index.open() as catalog:
                found = _relations(parent, catalog, call, elsewhere.combined((), ()))
            self._in_parents += [
                each._replace(entry=repositories.seen_from(workspace, parent, each.entry)) for each in found
            ]

    def relations(self, catalog: Catalog) -> tuple[list[Relation], Elsewhere]:
        """The entries on the call's matter, the most pressing first."""
        beyond = elsewhere.combined(self._foreign, lost_entries(self._workspace, catalog))
        found = [*_relations(self._workspace, catalog, self._call, beyond), *self._in_parents]
        return sorted(
            found, key=lambda each: (each.clash, each.likeness, each.strength), reverse=True
        ), beyond


def same_matter(workspace: Workspace, question: str, options: Sequence[str] = ()) -> list[Entry]:
    """The current entries that plainly are this question. Call this with the index closed."""
    surroundings = Surroundings(workspace, Call(question, options=options))
    with workspace.index.open() as catalog:
        found = surroundings.relations(catalog)[0]
    return [each.entry for each in found if each.likeness >= Likeness.PLAIN and each.entry.state.is_current]


def _relations(workspace: Workspace, catalog: Catalog, call: Call, beyond: Elsewhere) -> list[Relation]:
    question = folded(call.question)
    repeats = [entry for entry in beyond.entries if folded(entry.fields.get("Question", "")) == question]
    repeats += map(catalog.in_force, catalog.with_question(call.question))
    ruling_out = [entry for entry, _ in catalog.ruling_out(call.action)]
    ruling_out = sorted(ruling_out, key=lambda entry: not entry.is_binding)[:_MOST_RULING_OUT]
    others = sorted(beyond.entries, key=_can_stop)[-_MOST_ELSEWHERE:]
    ruling_out += [entry for entry in others if "Ruled out" in entry.fields]
    # "How many" and a bare value are shared by questions that have nothing else in common.
    is_bare = choices.is_yes(call.chosen) or (call.chosen[:1].isdigit() and len(call.chosen.split()) <= 2)
    said = (matters.split(call.question)[0], "" if is_bare else call.chosen, call.context)
    hits = ranked(workspace.index, "\n".join(said), others)
    strengths = {hit.entry.id: hit.strength for hit in reversed(hits)}
    matched = [hit.entry for at, hit in enumerate(hits) if at < _MOST_WEIGHED or _can_stop(hit.entry)]
    found = [
        relation(call, entry, strengths.get(entry.id, 0))
        for entry in {each.id: each for each in (*repeats, *ruling_out, *matched)}.values()
        if entry.listed and entry.id not in beyond.closed
        if entry.state.is_current or entry.state == State.REJECTED
    ]
    return [
        each._replace(clash=Clash.DOUBTFUL) if _is_overtaken(each, found) else each
        for each in found
        if each.clash or (each.entry.state.is_current and (each.likeness or each.strength >= WORTH_LISTING))
    ]


def _can_stop(entry: Entry) -> bool:
    """These are weighed however many other entries are worded more like the call."""
    return entry.is_binding or entry.state.stops_work


def _is_overtaken(ruling_out: Relation, found: list[Relation]) -> bool:
    """Where people chose a thing for this very matter, ruling it out for another raises only a doubt."""
    if not ruling_out.ruled_out or ruling_out.likeness >= Likeness.PLAIN:
        return False
    nearer = (each.entry for each in found if each.entry.is_binding and each.strength > ruling_out.strength)
    return any(chose(entry, ruling_out.ruled_out) for entry in nearer)
