"""How a new call stands to the decisions in force and the open escalations of every local worktree."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from whyso.base.entries import Entry
from whyso.base.text import folded
from whyso.base.vocabulary import State
from whyso.formats import choices, journal, ruled_out
from whyso.index.catalog import Catalog
from whyso.operations import repositories
from whyso.operations.journal import elsewhere
from whyso.operations.journal.call import Call
from whyso.operations.journal.elsewhere import Elsewhere
from whyso.operations.second_copy.lost import lost_entries
from whyso.operations.workspace import Workspace
from whyso.search import matters
from whyso.search.matters import Likeness, share, size, words_of
from whyso.search.related import ranked

# Strengths, as `search.scoring` defines them.
_WORTH_LISTING = 0.8
_WORTH_A_REVIEW = 1.4
_MOST_WEIGHED = 8
_MOST_ELSEWHERE = 200
_MOST_RULING_OUT = 20
_NAMED_CHOICE = 4  # words; a longer choice is no single thing that a call could turn down


class Clash(IntEnum):
    NONE = 0
    DOUBTFUL = 1
    PLAIN = 2  # it goes against the entry, or is the matter that the entry asks about


class Relation(NamedTuple):
    entry: Entry
    clash: Clash
    likeness: Likeness
    strength: float
    agrees: bool
    ruled_out: str  # the option of the entry's that the call picks, if any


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
    action = ruled_out.affirmed(call.action)
    ruling_out = [entry for entry, _ in catalog.ruling_out(action)]
    ruling_out += [e for e in beyond.entries if ruled_out.FIELD in e.fields and ruled_out.named_in(e, action)]
    ruling_out.sort(key=lambda entry: not entry.is_binding)
    text = f"{call.question}\n{call.chosen}\n{call.context}"
    hits = ranked(workspace.index, text, beyond.entries[-_MOST_ELSEWHERE:])
    strengths = {hit.entry.id: hit.strength for hit in reversed(hits)}
    # A ruling or an escalation is weighed however many notes are worded more like the call.
    matched = [
        e for at, (e, _) in enumerate(hits) if at < _MOST_WEIGHED or e.is_binding or e.state.stops_work
    ]
    found = [
        _relation(call, action, entry, strengths.get(entry.id, 0))
        for entry in {e.id: e for e in (*repeats, *ruling_out[:_MOST_RULING_OUT], *matched)}.values()
        if entry.listed and entry.id not in beyond.closed
        if entry.state.is_current or entry.state == State.REJECTED
    ]
    return list(filter(_is_worth_listing, _less_overtaken(found)))


def _is_worth_listing(relation: Relation) -> bool:
    is_near = relation.likeness or relation.strength >= _WORTH_LISTING
    return bool(relation.clash or (is_near and relation.entry.state.is_current))


def _less_overtaken(found: list[Relation]) -> list[Relation]:
    """Where people chose a thing for this very matter, ruling it out for another raises only a doubt."""

    def is_overtaken(ruling_out: Relation) -> bool:
        option = words_of(ruling_out.ruled_out.partition(" (")[0])
        nearer = (
            each.entry for each in found if each.entry.is_binding and each.strength > ruling_out.strength
        )
        chose_it = any(option <= words_of(ruled_out.affirmed(_choice(each) or each.title)) for each in nearer)
        return chose_it and ruling_out.likeness < Likeness.PLAIN

    return [
        each._replace(clash=Clash.DOUBTFUL) if each.ruled_out and is_overtaken(each) else each
        for each in found
    ]


def _relation(call: Call, action: str, entry: Entry, strength: float) -> Relation:
    fields = entry.fields
    asked, choice = fields.get("Question", entry.title), _choice(entry)
    likeness = matters.likeness(
        matters.matter(call.question, call.context, call.chosen, *call.options),
        matters.matter(asked, fields.get("Context", ""), choice, fields.get("Options considered", "")),
    )
    is_repeat = "Question" in fields and folded(asked) == folded(call.question)
    likeness = Likeness.SAME if is_repeat else likeness
    is_near = bool(likeness) or strength >= _WORTH_A_REVIEW or _is_all_about(call, entry)
    if entry.state.stops_work:
        proposal = words_of(choice)
        proposes_it = words_of(call.chosen) == proposal and size(proposal) >= (1 if likeness else 3)
        is_plain = likeness >= Likeness.PLAIN or (proposes_it and not choices.is_yes(choice))
        return Relation(entry, _clash(is_plain, is_near), likeness, strength, False, "")
    agrees = choices.is_choice_of(entry, call.chosen) if is_repeat else _agrees(call, entry, likeness)
    if agrees or not call.chosen:
        return Relation(entry, Clash.NONE, likeness, strength, agrees, "")
    picked = [each for each in ruled_out.named_in(entry, action) if each.is_name or is_near]
    option = next((each.option for each in picked if each.is_listed and each.is_name), "")
    option = option or (_listed_option(entry, call.chosen) if likeness else "")
    is_against = option or _answers_otherwise(call, entry, likeness) or (is_near and _turns_down(call, entry))
    is_doubtful = is_against or is_near or (picked and strength >= _WORTH_LISTING)
    if entry.state == State.REJECTED:  # what it proposed is all that it rules out
        is_against, is_doubtful = False, option
    clash = _clash(bool(is_against and entry.is_binding), bool(is_doubtful))
    return Relation(entry, clash, likeness, strength, False, option)


def _clash(is_plain: bool, is_doubtful: bool) -> Clash:
    return Clash.PLAIN if is_plain else Clash.DOUBTFUL if is_doubtful else Clash.NONE


def _choice(entry: Entry) -> str:
    """The start of what an entry chose or proposes."""
    fields = entry.fields
    choice = fields.get("Proposed") or fields.get("Original choice") or entry.choice
    return "" if choice == journal.NO_CHOICE else choice[:300]


def _is_all_about(call: Call, entry: Entry) -> bool:
    """A short question, such as "Which database?", has too few words to be strong."""
    asked = matters.matter(call.question).asked
    return entry.is_binding and share(asked, words_of(entry.title) | words_of(entry.text)) == 1


def _agrees(call: Call, entry: Entry, likeness: Likeness) -> bool:
    """Whether the call, in other words than the entry's, plainly chooses what the entry did."""
    choice = _choice(entry)
    if choices.is_no(call.chosen) or choices.is_no(choice):
        return likeness >= Likeness.PLAIN and choices.is_no(call.chosen) and choices.is_no(choice)
    if choices.is_yes(call.chosen) and choices.is_yes(choice):
        return likeness >= Likeness.PLAIN
    statement = entry.title if "Question" not in entry.fields or choices.is_yes(choice) else ""
    taken = words_of(ruled_out.affirmed(f"{statement}. {choice}"))
    wanted = words_of(ruled_out.affirmed(call.action))
    return bool(wanted) and wanted <= taken and not _turns_down(call, entry)


def _answers_otherwise(call: Call, entry: Entry, likeness: Likeness) -> bool:
    """An ADR's title is no question, so only a no to it is plainly another answer."""
    return likeness >= Likeness.PLAIN and ("Question" in entry.fields or choices.is_no(call.chosen))


def _turns_down(call: Call, entry: Entry) -> bool:
    """Such as "Replace SQLite with Redis", where the entry chose SQLite."""
    refused = words_of(call.chosen) - words_of(ruled_out.affirmed(call.chosen))
    headline = _choice(entry) if "Question" in entry.fields else entry.title
    taken = words_of(ruled_out.affirmed(headline))
    if "Question" not in entry.fields:
        taken -= words_of(call.question) - refused
    return bool(taken) and size(taken) <= _NAMED_CHOICE and taken <= refused


def _listed_option(entry: Entry, chosen: str) -> str:
    """A bare value, such as 5m, is ruled out only for the entry's own subject."""
    wanted = words_of(ruled_out.affirmed(chosen))
    options = entry.fields.get(ruled_out.FIELD, "").splitlines()
    return next(
        (option for option in options if wanted and words_of(option.partition(" (")[0]) == wanted), ""
    )
