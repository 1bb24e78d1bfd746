"""Pointing out the decisions that bear on a prompt, or name a file."""

from itertools import zip_longest

from whyso.base.entries import Entry
from whyso.base.messages import tr
from whyso.hosts.common.events import Answer, Edit, Event
from whyso.index.catalog import Catalog
from whyso.operations.conversation import Conversation
from whyso.operations.history.links import naming
from whyso.operations.hooks import pointers, turns
from whyso.operations.hooks.background_index import formats_to_check, query_if_ready
from whyso.operations.workspace import Workspace

_MOST_FILES = 50


def for_prompt(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    from whyso.operations import repositories
    from whyso.search.prompts import bearing_on

    def bearing(project: Workspace) -> list[Entry]:
        def look_up(catalog: Catalog) -> list[Entry]:
            if project is workspace:
                pointers.note_beginning(conversation, catalog)
            return bearing_on(project.index, event.text, pointers.MOST)

        return query_if_ready(project, look_up) or []

    by_rank = zip_longest(*repositories.gathered(workspace, bearing))
    found = [entry for entries in by_rank for entry in entries if entry]
    return pointers.tell(
        workspace, conversation, event, tr("these decisions may bear on the request."), found
    )


def for_files(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    """All come at a file's first read or edit. Later, only those that are new or stop work."""
    touched = event._replace(edits=[*event.edits, *map(Edit, event.reads)])
    paths = list(turns.work_files(workspace, touched))[:_MOST_FILES]

    def look_up(catalog: Catalog) -> dict[str, list[Entry]]:
        pointers.note_beginning(conversation, catalog)
        return {path: named for path in paths if (named := naming(workspace, catalog, path))}

    by_path = query_if_ready(workspace, look_up, formats_to_check(conversation)) if paths else None
    found = []
    for path, named in (by_path or {}).items():
        is_first = conversation.tell_once(event.subagent, f"file {path}")
        found += [
            each for each in named if is_first or each.state.stops_work or pointers.is_new(conversation, each)
        ]
    found.sort(key=lambda entry: not entry.state.stops_work)
    return pointers.tell(workspace, conversation, event, tr("these decisions name this file."), found)
