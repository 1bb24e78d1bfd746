"""Pointing out the decisions that bear on a prompt, or name a file: a few, and none twice."""

from whyso import hosts
from whyso.base.entries import Entry
from whyso.formats import agent_text
from whyso.hosts.common.events import VOICE, Answer, Event
from whyso.operations.conversation import Conversation
from whyso.operations.hooks import turns
from whyso.operations.hooks.background_index import query_if_ready
from whyso.operations.workspace import Workspace

_MOST = 3


def for_prompt(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    from whyso.search.ranking import bearing_on

    found = query_if_ready(workspace, lambda _: bearing_on(workspace.index, event.text, _MOST))
    return _told(conversation, "these decisions may bear on the request.", found or [])


def for_files(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    if (event.kind == "before") != hosts.named(event.agent).hears_before_tools:
        return None
    paths = [path for path in turns.work_files(workspace, event) if path not in conversation.looked_up][:50]
    if not paths:
        return None
    from whyso.operations.history.why import naming

    # The turn's prompt has just brought the other kinds of file up to date.
    kinds = ("journal", "staged") if conversation.prompt else ()
    named = query_if_ready(workspace, lambda catalog: [e for p in paths for e in naming(catalog, p)], kinds)
    if named is None:
        return None
    conversation.looked_up += paths
    return _told(conversation, "these decisions name the file that you are changing.", named)


def _told(conversation: Conversation, lead: str, entries: list[Entry]) -> Answer | None:
    unseen = {entry.id: entry for entry in entries if entry.id not in conversation.shown}
    fresh = list(unseen.values())[:_MOST]
    if not fresh:
        return None
    conversation.shown += [entry.id for entry in fresh]
    lines = "\n".join(agent_text.brief(entry, 160) for entry in fresh)
    return Answer(f"{VOICE} {lead}\n{agent_text.frame(lines)}")
