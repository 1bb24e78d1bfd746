"""Pointing out the decisions that bear on a prompt, or name a file: a few, and none twice."""

from collections.abc import Sequence

from whyso.base.entries import Entry
from whyso.hosts.common.events import VOICE, Answer, Event
from whyso.operations.conversation import Conversation
from whyso.operations.hooks import turns
from whyso.operations.workspace import Workspace

_MOST = 3
# These hosts drop whatever is said before a tool runs, so they are told after it.
_DEAF_BEFORE_TOOLS = ("gemini", "cursor")


def for_prompt(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    from whyso.operations.hooks.background_index import query_if_ready

    def bearing(_: object) -> list[Entry]:
        from whyso.search.ranking import bearing_on

        return bearing_on(workspace.index, event.text, _MOST)

    return _told(
        conversation, "these decisions may bear on the request.", query_if_ready(workspace, bearing) or []
    )


def before_edit(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    return None if event.agent in _DEAF_BEFORE_TOOLS else _for_files(workspace, conversation, event)


def after_edit(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    return _for_files(workspace, conversation, event) if event.agent in _DEAF_BEFORE_TOOLS else None


def _for_files(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    paths = [path for path in turns.work_files(workspace, event) if path not in conversation.looked_up][:50]
    if not paths:
        return None
    from whyso.operations.history.why import naming
    from whyso.operations.hooks.background_index import query_if_ready

    # The turn's prompt has just brought the other kinds of file up to date.
    kinds = ("journal", "staged") if conversation.prompt else ()
    named = query_if_ready(
        workspace, lambda catalog: [entry for path in paths for entry in naming(catalog, path)], kinds
    )
    if named is None:
        return None
    conversation.looked_up += paths
    return _told(conversation, "these decisions name the file that you are changing.", named)


def _told(conversation: Conversation, lead: str, entries: Sequence[Entry]) -> Answer | None:
    fresh = list({entry.id: entry for entry in entries if entry.id not in conversation.shown}.values())[
        :_MOST
    ]
    if not fresh:
        return None
    from whyso.formats import agent_text

    conversation.shown += [entry.id for entry in fresh]
    return Answer(
        f"{VOICE} {lead}\n" + agent_text.frame("\n".join(agent_text.brief(entry, 160) for entry in fresh))
    )
