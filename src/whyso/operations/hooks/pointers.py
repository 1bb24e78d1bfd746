"""Telling an agent of entries: a few, none twice, and none that it has just written itself."""

import time
from datetime import datetime

from whyso.base.entries import Entry
from whyso.base.vocabulary import OWN_LAYERS
from whyso.formats import agent_text
from whyso.hosts.common.events import VOICE, Answer, Event
from whyso.index.catalog import Catalog, Filter
from whyso.operations.conversation import Conversation, recent
from whyso.operations.hooks.background_index import query_if_ready
from whyso.operations.workspace import Workspace

MOST = 3
_MOST_WAITING = 6
_NEWEST = 20
_CALL_SECONDS = 10  # from an entry's time to the end of the tool call that wrote it


def forget(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    """After a compaction the agent no longer has what it was told."""
    conversation.told.pop(event.subagent, None)
    if not conversation.began:
        query_if_ready(workspace, lambda catalog: note_beginning(conversation, catalog))


def note_beginning(conversation: Conversation, catalog: Catalog) -> None:
    """Entries' times are in whole seconds, so ids tell apart those of the conversation's first."""
    if not conversation.began:
        conversation.began = float(int(time.time()))
        conversation.earlier_ids = [entry.id for entry in catalog.newest(Filter(OWN_LAYERS), _NEWEST)]


def is_new(conversation: Conversation, entry: Entry) -> bool:
    return 0 < conversation.began <= written_at(entry) and entry.id not in conversation.earlier_ids


def written_at(entry: Entry) -> float:
    """As `time.time()` gives it; 0 if the entry does not say."""
    moment = entry.fields.get("Recorded") or f"{entry.date} {entry.time}"
    try:
        return datetime.fromisoformat(moment).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0


def tell(
    workspace: Workspace, conversation: Conversation, event: Event, lead: str, entries: list[Entry]
) -> Answer | None:
    """An entry is told again only for a ruled-out option that has newly come up, or once it stops work."""
    untold: list[Entry] = []
    for entry in entries:
        if len(untold) >= (_MOST_WAITING if entry.state.stops_work else MOST):
            break
        options = agent_text.ruled_out(entry)
        if not (options or entry.state.stops_work) and _is_own(workspace, conversation, event, entry):
            continue
        plain = f"{entry.id} {entry.state.stops_work}"
        if conversation.tell_once(event.subagent, f"{plain} {event.kind} {options}" if options else plain):
            conversation.tell_once(event.subagent, plain)
            untold.append(entry)
    return Answer(with_entries(lead, untold)) if untold else None


def with_entries(words: str, entries: list[Entry]) -> str:
    lines = "\n".join(agent_text.brief(entry, 160) for entry in entries)
    return f"{VOICE} {words}\n{agent_text.frame(lines)}"


def _is_own(workspace: Workspace, conversation: Conversation, event: Event, entry: Entry) -> bool:
    """Whether an agent wrote it during this conversation, and was not seen to do so in another."""
    if event.subagent or entry.by_person or entry.layer not in OWN_LAYERS or not is_new(conversation, entry):
        return False

    def wrote_it(each: Conversation) -> bool:
        return any(0 <= moment - written_at(entry) < _CALL_SECONDS for moment in each.recorded_at)

    return wrote_it(conversation) or not any(map(wrote_it, recent(workspace.root)))
