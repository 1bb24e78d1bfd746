"""What an agent is told at the start: under 4 KB, with all that is urgent in the first 2 KB."""

import time
from collections.abc import Iterable

from whyso import hosts
from whyso.base.entries import Entry
from whyso.base.text import one_line
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer, State
from whyso.formats import agent_text
from whyso.hosts.common.events import VOICE, Answer, Event
from whyso.index.catalog import Catalog, Filter
from whyso.operations.conversation import Conversation
from whyso.operations.hooks import background_index, turns
from whyso.operations.promotion import candidates
from whyso.operations.sessions.store import Store
from whyso.operations.sessions.unfinished import survey
from whyso.operations.workspace import Workspace

_BUDGET_BYTES = 3_900
_LINE_BYTES = 170
_IDLE_SECONDS = 7 * 24 * 3600
_MOST_LISTED = 15
_DUTIES = """\
{voice} this project keeps its decisions in Markdown. Look before you ask or decide:
`{whyso} recall "QUESTION"`
Record each call that the spec left open (add --evidence, or use --irreversible or --risk, as is true):
`{whyso} record "QUESTION" --chosen "CHOICE" --why "REASON" --reversible`
If it says escalate, stop and ask a person. At the end of each task, judge whether it is worth logging: \
`note "TOPIC" --conclusion "..."` then `wrap --logged ID`, or else `wrap --skip "REASON"`. Never ask whether \
to save, and never rewrite the records."""
_OF_THE_SUMMARY = ' Your session summary keeps itself; add to it with `session save current --summary "..."`.'


def brief(workspace: Workspace, conversation: Conversation, event: Event) -> Answer:
    duties = _DUTIES.format(voice=VOICE, whyso=turns.program())
    duties += _OF_THE_SUMMARY if conversation.keeps_summary else ""
    unfinished = _unfinished(workspace, conversation)
    room = _BUDGET_BYTES - _size(duties + agent_text.frame(""))
    lines = background_index.query_if_ready(
        workspace, lambda catalog: _records(workspace, catalog, event.agent, unfinished, room)
    )
    conversation.owes_briefing = lines is None
    if lines is None:
        lines = [*unfinished, "The records are still being indexed; `review` lists what waits for a person."]
    return Answer(f"{duties}\n" + agent_text.frame("\n".join(lines)))


def brief_if_owed(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    answer = brief(workspace, conversation, event) if conversation.owes_briefing else None
    return None if conversation.owes_briefing else answer


def _records(
    workspace: Workspace, catalog: Catalog, agent: str, unfinished: list[str], room: int
) -> list[str]:
    waiting = Filter(states=[State.ESCALATED, State.CONFLICT])
    newest_waiting = map(_line, catalog.newest(waiting, _MOST_LISTED))
    lines = _part(
        "Waiting for a person; do not act on these", newest_waiting, catalog.count(waiting), 650, "review"
    )
    lines += unfinished
    problems = catalog.problems().values()
    lines += _part("Left out of all this, and of every search", problems, len(problems), 300, "check")
    assumed = catalog.count(Filter(states=[State.ASSUMED]))
    proposed = candidates.count(workspace, lambda: background_index.start_warm_up(workspace))
    lines.append(f"Assumptions waiting for review: {assumed}. Candidates for promotion: {proposed}.")
    rules = [] if hosts.named(agent).injects_rules else catalog.newest(Filter([Layer.RULES]))[::-1]
    titles = (f"(stale) {rule.title}" if "Stale" in rule.fields else rule.title for rule in rules)
    lines += _part("Standing rules (L1)", titles, len(rules), 1_100, "list --layer rules")
    in_force = Filter(REVIEWED_LAYERS, [State.APPLIED, State.ASSUMED, State.AMENDED])
    recent = map(_line, catalog.newest(in_force, _MOST_LISTED))
    return lines + _part(
        "Recent decisions", recent, catalog.count(in_force), room - _size("\n".join(lines)), "list"
    )


def _unfinished(workspace: Workspace, conversation: Conversation) -> list[str]:
    found = survey(Store(workspace)).unfinished
    recent = [each for each in found if time.time() - each.last_activity < _IDLE_SECONDS]
    recent.sort(key=lambda each: each.id != conversation.summary)
    own = {conversation.summary: f"{conversation.summary} (this session)"}
    goals = (f"{own.get(each.id, each.id)}: {each.goal}" for each in recent)
    lines = _part("Unfinished sessions (`resume ID` has the rest)", goals, len(recent), 420, "resume")
    idle = len(found) - len(recent)
    return [*lines, f"Unfinished sessions idle for over a week: {idle}."] if idle else lines


def _part(title: str, items: Iterable[str], total: int, room: int, command: str) -> list[str]:
    """As many items as fit, and how many were left out."""
    lines = [f"{title}:"]
    more = f"({{}} more left out; see `{command}`)"
    for item in items:
        # Defusing may lengthen a line, so it comes before the measuring.
        line = _cut(f"- {agent_text.defused(one_line(item))}", _LINE_BYTES)
        if _size("\n".join([*lines, line, more.format(total)])) > room:
            break
        lines.append(line)
    if left_out := total - (len(lines) - 1):
        lines.append(more.format(left_out))
    return lines if total else []


def _line(entry: Entry) -> str:
    head = f"{entry.id} [{entry.state}] {_cut(entry.title, 87)}"
    has_choice = entry.state != State.ESCALATED and entry.choice not in ("", entry.title)
    return f"{head} → {entry.choice[:_LINE_BYTES]}" if has_choice else head


def _cut(text: str, size: int) -> str:
    return text if len(text.encode()) <= size else text.encode()[:size].decode(errors="ignore") + "…"


def _size(text: str) -> int:
    return len(text.encode()) + 1
