"""A host's payload as an event."""

import os

from whyso.hosts.common.events import Event, Payload
from whyso.hosts.common.host import Host
from whyso.hosts.common.tool_calls import read_tool, text_of


def event_name(payload: Payload) -> str:
    return text_of(payload, "hook_event_name", "event")


def folder_of(payload: Payload) -> str:
    roots = payload.get("workspace_roots")
    return text_of(payload, "cwd") or (str(roots[0]) if isinstance(roots, list) and roots else "")


def read(label: str, host: Host, payload: Payload) -> Event | None:
    """None if there is nothing for whyso to do. `label` is the host that the hook was installed for."""
    if not (kind := host.events.get(event_name(payload).lower())):
        return None
    sender = f"{label} plugin" if "CLAUDE_PLUGIN_ROOT" in os.environ else label
    event = Event(kind, host.name, text_of(payload, "conversation_id", "session_id"), sender)
    if kind == "prompt":
        # Codex also reports a subagent's task as a prompt, and Gemini our own reminder.
        prompt = "" if payload.get("agent_id") else host.spoken(text_of(payload, "prompt"), by_user=True)
        return event._replace(text=prompt) if prompt else None
    if kind in ("before", "after"):
        return read_tool(event, payload, host.shell_tools)
    is_over = payload.get("stop_hook_active") or payload.get("status", "completed") != "completed"
    reply = text_of(payload, "last_assistant_message", "prompt_response", "reply", "text")
    return event._replace(text=reply, may_continue=not is_over)
