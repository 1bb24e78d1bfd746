"""What an agent is told at the start: under 4 KB, with all that is urgent in the first 2 KB."""

import time
from collections.abc import Iterable

from whyso.base.entries import Entry
from whyso.base.text import one_line
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer
from whyso.formats import agent_text
from whyso.hosts.common.events import VOICE, Answer, Event
from whyso.index.catalog import Catalog, Filter
from whyso.operations.hooks import background_index, turns
from whyso.operations.hooks.conversation import Conversation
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
    duties += _OF_THE_SUMMARY * conversation.keeps_summary
    unfinished = _unfinished(workspace, conversation)
    room = _BUDGET_BYTES - _size(duties + agent_text.frame(""))
    lines = background_index.consult(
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
    from whyso.operations.promotion import candidates

    waiting = Filter(states=["escalated", "conflict"])
    newest_waiting = map(_line, catalog.newest(waiting, _MOST_LISTED))
    lines = _part(
        "Waiting for a person; do not act on these", newest_waiting, catalog.count(waiting), 650, "review"
    )
    lines += unfinished
    problems = catalog.problems().values()
    lines += _part("Left out of all this, and of every search", problems, len(problems), 300, "check")
    assumed = catalog.count(Filter(states=["assumed"]))
    proposed = candidates.count(workspace, lambda: background_index.start_warm_up(workspace))
    lines.append(f"Assumptions waiting for review: {assumed}. Candidates for promotion: {proposed}.")
    # GenericAgent puts its rules in every prompt itself.
    rules = [] if agent == "generic-agent" else catalog.newest(Filter([Layer.RULES]))[::-1]
    titles = (f"{'(stale) ' * ('Stale' in rule.fields)}{rule.title}" for rule in rules)
    lines += _part("Standing rules (L1)", titles, len(rules), 1_100, "list --layer rules")
    in_force = Filter(REVIEWED_LAYERS, ["applied", "assumed", "amended"])
    recent = map(_line, catalog.newest(in_force, _MOST_LISTED))
    return lines + _part(
        "Recent decisions", recent, catalog.count(in_force), room - _size("\n".join(lines)), "list"
    )


def _unfinished(workspace: Workspace, conversation: Conversation) -> list[str]:
    from whyso.operations.sessions.unfinished import unfinished

    found = unfinished(workspace)
    recent = [each for each in found if time.time() - each.last_activity < _IDLE_SECONDS]
    recent.sort(key=lambda each: each.id != conversation.summary)
    goals = (
        f"{each.id}{' (this session)' * (each.id == conversation.summary)}: {each.goal}" for each in recent
    )
    lines = _part("Unfinished sessions (`resume ID` has the rest)", goals, len(recent), 420, "resume")
    return lines + [f"Unfinished sessions idle for over a week: {len(found) - len(recent)}."] * (
        len(found) > len(recent)
    )


def _part(title: str, items: Iterable[str], total: int, room: int, command: str) -> list[str]:
    """As many items as fit, and how many were left out."""
    lines = [f"{title}:"]
    more = f"({{}} more left out; see `{command}`)"
    for item in items:
        # Defusing may lengthen a line, so it comes before the measuring.
        whole = f"- {agent_text.defused(one_line(item))}".encode()
        line = whole[:_LINE_BYTES].decode(errors="ignore") + "…" * (len(whole) > _LINE_BYTES)
        if _size("\n".join([*lines, line, more.format(total)])) > room:
            break
        lines.append(line)
    left_out = total - (len(lines) - 1)
    return lines + [more.format(left_out)] * bool(left_out) if total else []


def _line(entry: Entry) -> str:
    title = (
        entry.title
        if len(entry.title.encode()) < 90
        else entry.title.encode()[:87].decode(errors="ignore") + "…"
    )
    choice = "" if entry.state == "escalated" or entry.choice == entry.title else entry.choice[:_LINE_BYTES]
    return f"{entry.id} [{entry.state}] {title}" + f" → {choice}" * bool(choice)


def _size(text: str) -> int:
    return len(text.encode()) + 1
