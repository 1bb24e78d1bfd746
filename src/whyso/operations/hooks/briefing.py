"""What an agent is told at the start, in under 2 KB: what is open or must hold, and then what to do."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from whyso import hosts
from whyso.base.entries import Entry
from whyso.base.errors import WhysoError
from whyso.base.layout import state_file
from whyso.base.messages import tr, translatable
from whyso.base.text import one_line, shorten
from whyso.base.vocabulary import Layer, State
from whyso.formats import agent_text
from whyso.hosts.common.events import VOICE, Answer, Event
from whyso.index.catalog import Catalog, Filter
from whyso.index.queries.annotations import count_without_cues
from whyso.operations.conversation import Conversation
from whyso.operations.hooks import background_index, turns
from whyso.operations.journal import follow_through
from whyso.operations.line_budget import Part, shared_out
from whyso.operations.promotion import candidates
from whyso.operations.second_copy.lost import lost_entries
from whyso.operations.sessions.store import Store
from whyso.operations.sessions.unfinished import survey
from whyso.operations.workspace import Workspace

_BUDGET_BYTES = 1_980
_LINE_BYTES = 330
_IDLE_SECONDS = 7 * 24 * 3600
_MOST_LISTED = 15
_MANY_WITHOUT_CUES = 10
_LOOK_AND_RECORD = translatable(
    'Before you ask or decide: `{whyso} recall "QUESTION"`\n'
    "For each call that the spec left open: "
    '`{whyso} record "QUESTION" --chosen "CHOICE" --why "REASON" --reversible` (or --irreversible; add'
    " --evidence, --cue OTHER-WORDS, --risk data-loss|spend|send|breaks-others). If it escalates, stop and"
    " ask a person. Never rewrite the records."
)
_END_A_TASK = translatable(
    'End a task with `{whyso} note "TOPIC" --conclusion "..." --why "..."`, or `wrap --skip "REASON"` if it'
    " settled nothing. A change of a few lines needs neither. Never ask whether to save."
)
_OF_THE_SUMMARY = translatable("Your session summary keeps itself; `session save current` adds to it.")

Section = tuple[Part, str]  # and the command that shows the rest


def brief(workspace: Workspace, conversation: Conversation, event: Event) -> Answer:
    """A subagent has one job to do, so it is told nothing of sessions or of ending a task."""
    is_main = not event.subagent
    duties = [_LOOK_AND_RECORD, _END_A_TASK] if is_main else [_LOOK_AND_RECORD]
    if is_main and conversation.keeps_summary:
        duties.append(_OF_THE_SUMMARY)
    closing = [tr(duty, whyso=turns.program()) for duty in duties]
    found = background_index.query_if_ready(
        workspace,
        lambda catalog: (_sections(workspace, catalog, event), _remarks(workspace, catalog, is_main)),
    )
    if is_main:
        conversation.owes_briefing = found is None
    sections, remarks = found or ([], [tr("The records are still being indexed; `review` lists what waits.")])
    if is_main:
        sessions, idle = _unfinished(workspace, conversation)
        sections, remarks = [*sections, sessions], [*remarks, *idle]
    opening = f"{VOICE} " + tr("this project keeps its decisions in Markdown.")
    room = _BUDGET_BYTES - sum(map(_size, [opening, agent_text.frame(""), *remarks, *closing]))
    records = [agent_text.frame("\n".join(lines))] if (lines := _fitted(sections, room)) else []
    return Answer("\n".join([opening, *records, *remarks, *closing]))


def brief_if_owed(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    answer = brief(workspace, conversation, event) if conversation.owes_briefing else None
    return None if conversation.owes_briefing else answer


def _sections(workspace: Workspace, catalog: Catalog, event: Event) -> list[Section]:
    waiting = Filter(states=[State.ESCALATED, State.CONFLICT])
    count, escalations = catalog.count(waiting), map(_line, catalog.newest(waiting, _MOST_LISTED))
    problems = list(catalog.problems().values())
    rules = [] if hosts.named(event.agent).injects_rules else catalog.newest(Filter([Layer.RULES]))
    rules.sort(key=lambda rule: (rule.path, rule.line))
    statements = (
        tr("(stale) {rule}", rule=each.title) if "Stale" in each.fields else each.title for each in rules
    )
    lost, rulings = lost_entries(workspace, catalog), follow_through.pending(catalog)
    return [
        _section(tr("Waiting for a person; do not act on these"), count, escalations, "review"),
        _of_entries(tr("Lost from the files; run `whyso restore`"), lost, "check"),
        _of_entries(tr("Rulings to carry out, then `outcome ID`"), rulings, "handoff"),
        _of_entries(tr("Pinned decisions"), catalog.pinned(), "list --pinned"),
        _section(tr("Left out of all this, and of every search"), len(problems), problems, "check"),
        _section(tr("Standing rules (L1)"), len(rules), statements, "list --layer rules"),
    ]


def _remarks(workspace: Workspace, catalog: Catalog, is_main: bool) -> list[str]:
    remarks = []
    if assumed := catalog.count(Filter(states=[State.ASSUMED])):
        remarks.append(tr("Assumptions waiting for review: {count}.", count=assumed))
    if not is_main:
        return remarks
    if proposed := candidates.count(workspace, lambda: background_index.start_warm_up(workspace)):
        remarks.append(tr("Candidates for promotion: {count}.", count=proposed))
    return remarks + _offer_cues(workspace, catalog)


def _offer_cues(workspace: Workspace, catalog: Catalog) -> list[str]:
    """Once in a checkout, and so never where that cannot be remembered."""
    with suppress(OSError, WhysoError):
        offered = state_file(workspace.layout.main_root, "cues-offered")
        if not os.path.lexists(offered) and (count := count_without_cues(catalog)) >= _MANY_WITHOUT_CUES:
            os.close(os.open(offered, os.O_CREAT, 0o600))
            return [tr("{count} entries lack cues. Offer the user the `annotate` skill.", count=count)]
    return []


def _unfinished(workspace: Workspace, conversation: Conversation) -> tuple[Section, list[str]]:
    """The sessions of the last week, and a remark that counts the older ones."""
    found = survey(Store(workspace), is_quick=True).unfinished
    recent = [each for each in found if time.time() - each.last_activity < _IDLE_SECONDS]
    recent.sort(key=lambda each: each.id != conversation.summary)
    names = {conversation.summary: tr("{id} (this session)", id=conversation.summary)}
    goals = (f"{names.get(each.id, each.id)}: {shorten(each.goal, 80)}" for each in recent)
    section = _section(tr("Unfinished sessions (`resume ID` has the rest)"), len(recent), goals, "resume")
    idle = len(found) - len(recent)
    return section, [tr("Unfinished sessions idle for over a week: {count}.", count=idle)] if idle else []


def _fitted(sections: list[Section], room: int) -> list[str]:
    """As many whole lines as fit, and how many were left out."""
    sections = [(part, command) for part, command in sections if part.total]
    room -= sum(_size(part.title) + _size(_more(part.total, command)) for part, command in sections)
    lines, bullets = [], shared_out([part for part, _ in sections], room, _size)
    for (part, command), taken in zip(sections, bullets, strict=True):
        lines += [part.title, *taken]
        if part.total > len(taken):
            lines.append(_more(part.total - len(taken), command))
    return lines


def _more(count: int, command: str) -> str:
    return tr("({count} more left out; see `{command}`)", count=count, command=command)


def _section(title: str, total: int, lines: Iterable[str], command: str) -> Section:
    # Defusing may lengthen a line, so it comes before the measuring.
    defused = (agent_text.defused(one_line(line)) for line in lines)
    return Part(f"{title}:", total, (line for line in defused if _size(line) <= _LINE_BYTES)), command


def _of_entries(title: str, entries: Sequence[Entry], command: str) -> Section:
    return _section(title, len(entries), map(_line, entries), command)


def _line(entry: Entry) -> str:
    """As much as fits whole: a choice that is cut short can read as its opposite."""
    state = "" if entry.state == State.APPLIED else f" [{entry.state}]"
    head = f"{entry.id}{state} {entry.title}"
    versions = [head]
    if entry.state != State.ESCALATED and entry.choice not in ("", entry.title):
        versions.insert(0, f"{head} → {entry.choice}")
        if "Overrules" in entry.fields and (refs := entry.fields.get("Ref")):
            versions.insert(0, f"{versions[0]} ({refs})")
    too_long = tr("{id} (long; see `show {id}`)", id=entry.id)
    return next((line for line in versions if _size(line) <= _LINE_BYTES - 20), too_long)


def _size(text: str) -> int:
    return len(text.encode(errors="replace")) + 1
