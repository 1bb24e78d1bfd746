"""An agent's own session commands go to the summary that the hooks keep for it, not to a second one."""

from whyso.base.errors import RefusedError
from whyso.operations.daily import judgment
from whyso.operations.hooks import conversation
from whyso.operations.sessions import update
from whyso.operations.workspace import Workspace

CURRENT = "current"


def start(workspace: Workspace, agent: str, intent: str = "", summary: str = "") -> update.Kept:
    """Open a session, or give the hooks' one for this conversation a better goal and intent."""
    if identity := kept_by_hooks(workspace, agent.strip().lower()):
        return update.save(workspace, identity, intent=intent, summary=summary, automatic=True)
    return update.start(workspace, agent, intent, summary)


def named(workspace: Workspace, id: str) -> str:
    """A session's id, with `current` standing for this conversation's."""
    if id.strip().lower() != CURRENT:
        return id
    if identity := kept_by_hooks(workspace):
        return identity
    raise RefusedError("No hook keeps a session for this conversation. Open one with `whyso session start`.")


def kept_by_hooks(workspace: Workspace, agent: str = "", host_session: str = "") -> str:
    found = conversation.live(workspace.root, host_session or judgment.host_session(), agent)
    guard = update.status(workspace, found.summary) if found and found.summary else None
    return found.summary if found and guard and guard.is_open else ""
