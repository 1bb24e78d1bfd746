"""Pointing out the decisions that bear on a prompt, a file or added code: a few, and none twice."""

import time

from whyso.base.entries import Entry
from whyso.base.messages import tr
from whyso.base.vocabulary import OWN_LAYERS
from whyso.formats import agent_text
from whyso.hosts.common.events import VOICE, Answer, Edit, Event
from whyso.index.catalog import Catalog, Filter
from whyso.operations import conversation as conversations
from whyso.operations.conversation import Conversation
from whyso.operations.history.links import naming
from whyso.operations.hooks import turns
from whyso.operations.hooks.background_index import JOURNALS, query_if_ready
from whyso.operations.hooks.entry_times import written_at
from whyso.operations.workspace import Workspace

_MOST = 3
_MOST_FILES = 50
_NEWEST = 20
_CALL_SECONDS = 10  # from an entry's time to the end of the tool call that wrote it


def begin(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    """After a compaction the agent no longer has what it was told."""
    conversation.told.pop(event.subagent, None)
    query_if_ready(workspace, lambda catalog: _note_beginning(conversation, catalog), _formats(conversation))


def note_recording(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    if any(verb in event.tool + event.command for verb in ("record", "note")):
        conversation.recorded_at = [*conversation.recorded_at[-100:], time.time()]


def for_prompt(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    from whyso.operations import repositories
    from whyso.search.ranking import bearing_on

    def bearing(project: Workspace) -> list[Entry]:
        return query_if_ready(project, lambda _: bearing_on(project.index, event.text, _MOST)) or []

    own, *others = repositories.gathered(workspace, bearing)
    if not conversation.began:
        begin(workspace, conversation, event)
    found = _untold(workspace, conversation, event, sum(others, own))
    return _answer(tr("these decisions may bear on the request."), found)


def for_tool(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    files = event._replace(edits=[*event.edits, *map(Edit, event.reads)])
    paths = list(turns.work_files(workspace, files))[:_MOST_FILES]

    def look_up(catalog: Catalog) -> tuple[list[Entry], list[Entry]]:
        _note_beginning(conversation, catalog)
        named = [entry for path in paths for entry in naming(workspace, catalog, path)]
        if event.kind == "after" or not (event.edits or event.command):
            return [], named
        from whyso.operations.hooks.added_code import ruled_out

        return ruled_out(workspace, catalog, event, named), named

    revived, named = query_if_ready(workspace, look_up, _formats(conversation)) or ([], [])
    # The settled decisions come at a file's first read or edit. Later, only what is new or stops work.
    first_seen = [path for path in paths if named and conversation.tell_once(event.subagent, f"file {path}")]
    if not first_seen:
        named = [
            entry for entry in named if entry.state.stops_work or written_at(entry) >= conversation.began
        ]
    named.sort(key=lambda entry: not entry.state.stops_work)
    if revived := _untold(workspace, conversation, event, revived):
        lead = tr("this change brings in an option that was ruled out. Do without it, or ask a person.")
    else:
        lead = tr("these decisions name this file.")
    return _answer(lead, revived + _untold(workspace, conversation, event, named, _MOST - len(revived)))


def _formats(conversation: Conversation) -> tuple[str, ...]:
    """Every prompt brings all formats up to date, so a tool call need check few."""
    return JOURNALS if conversation.began else ()


def _note_beginning(conversation: Conversation, catalog: Catalog) -> None:
    """Entries' times are in whole seconds, so the ids tell apart those of the first one."""
    if not conversation.began:
        conversation.began = float(int(time.time()))
        conversation.earlier_ids = [entry.id for entry in catalog.newest(Filter(OWN_LAYERS), _NEWEST)]


def _untold(
    workspace: Workspace, conversation: Conversation, event: Event, entries: list[Entry], most: int = _MOST
) -> list[Entry]:
    """An entry is told again only for a ruled-out option that has newly come up, or once it stops work."""
    untold: list[Entry] = []
    for entry in entries:
        if len(untold) >= most and not entry.state.stops_work:
            break
        options = agent_text.ruled_out(entry)
        if not options and not entry.state.stops_work and _is_own(workspace, conversation, event, entry):
            continue
        plain = f"{entry.id} {entry.state.stops_work}"
        if conversation.tell_once(event.subagent, f"{plain} {event.kind} {options}" if options else plain):
            conversation.tell_once(event.subagent, plain)
            untold.append(entry)
    return untold[: 2 * _MOST]


def _is_own(workspace: Workspace, conversation: Conversation, event: Event, entry: Entry) -> bool:
    """Whether an agent wrote it during this conversation, and no other conversation did."""
    if (
        event.subagent
        or entry.layer not in OWN_LAYERS
        or entry.by_person
        or entry.id in conversation.earlier_ids
    ):
        return False
    written = written_at(entry)
    if written < conversation.began:
        return False

    def wrote_it(each: Conversation) -> bool:
        return any(0 <= moment - written < _CALL_SECONDS for moment in each.recorded_at)

    return wrote_it(conversation) or not any(map(wrote_it, conversations.recent(workspace.root)))


def _answer(lead: str, entries: list[Entry]) -> Answer | None:
    lines = "\n".join(agent_text.brief(entry, 160) for entry in entries)
    return Answer(f"{VOICE} {lead}\n{agent_text.frame(lines)}") if entries else None
