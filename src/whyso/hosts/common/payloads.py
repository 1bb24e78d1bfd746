"""A host's payload as an event, and the project that it is for."""

import os

from whyso.base import layout
from whyso.hosts.common.events import Event, Payload
from whyso.hosts.common.host import Host
from whyso.hosts.common.jsonl import first_string, string
from whyso.hosts.common.tool_calls import read_tool

_KEPT_AT_EACH_END = 20_000


def read(label: str, host: Host, payload: Payload) -> Event | None:
    """None if there is nothing for whyso to do. `label` is the host that the hook was installed for."""
    name = event_name(payload).lower()
    kind = next((kind for each, kind in host.events.items() if each.lower() == name), None)
    subagent = string(payload, "agent_id")
    # Some hosts report a subagent's task as a prompt, and its end as a stop.
    if not kind or (subagent and kind not in ("start", "before", "after")):
        return None
    sender = f"{label} plugin" if "CLAUDE_PLUGIN_ROOT" in os.environ else label
    event = Event(kind, host.name, first_string(payload, "conversation_id", "session_id"), sender, subagent)
    if kind == "prompt":
        prompt = host.spoken(_ends(string(payload, "prompt")), by_user=True)
        return event._replace(text=prompt) if prompt else None
    if kind in ("before", "after"):
        folder, can_ask = string(payload, "cwd"), name in map(str.lower, host.asks_on)
        event = event._replace(folder=folder and os.path.abspath(folder), can_ask=can_ask)
        return read_tool(event._replace(failed=name.endswith("failure")), host, payload)
    is_over = payload.get("stop_hook_active") or payload.get("status", "completed") != "completed"
    reply = first_string(payload, "last_assistant_message", "prompt_response", "reply", "text")
    return event._replace(text=_ends(reply), may_continue=not is_over)


def event_name(payload: Payload) -> str:
    return first_string(payload, "hook_event_name", "event")


def project_folder(pinned: str, roots: list[str], given: str) -> str:
    """A folder of the project that an event is for: `given`, the agent's own, unless that is foreign.

    `pinned` comes from -C, and `roots` are the folders that the host has open, where it says.
    """
    if pinned:
        is_within = layout.is_within(os.path.realpath(pinned), os.path.realpath(given))
        return given if given and is_within else pinned
    if not (roots := [os.path.realpath(root) for root in roots if os.path.isdir(root)]):
        return given if os.path.isdir(given) else ""
    # A project's own hooks run in its root.
    root = max(roots, key=lambda each: (each == os.getcwd(), has_journal(each)))
    if not os.path.isdir(given):
        return root
    is_same_project = layout.locate(given).main_root == layout.locate(root).main_root
    return given if is_same_project or has_journal(given) else root


def has_journal(folder: str) -> bool:
    root = layout.locate(folder).root
    return os.path.exists(os.path.join(root, layout.journal_name(root)))


def _ends(text: str) -> str:
    """A pasted log may run to many megabytes, and the request stands before or after it."""
    is_short = len(text) <= 2 * _KEPT_AT_EACH_END
    return text if is_short else f"{text[:_KEPT_AT_EACH_END]}\n{text[-_KEPT_AT_EACH_END:]}"
