"""Each host's payloads as events, and answers in the one shape that it accepts."""

import os
from collections.abc import Callable
from typing import Any

from whyso.hosts.common.events import Answer, Event
from whyso.hosts.common.injected_text import spoken
from whyso.hosts.common.tool_calls import Payload, read_tool, text_of

_KINDS = {
    **dict.fromkeys(("sessionstart", "start"), "start"),
    **dict.fromkeys(("userpromptsubmit", "beforeagent", "beforesubmitprompt", "prompt"), "prompt"),
    **dict.fromkeys(("pretooluse", "beforetool", "beforeshellexecution", "before"), "before"),
    **dict.fromkeys(("posttooluse", "aftertool", "afterfileedit", "after"), "after"),
    **dict.fromkeys(("stop", "afteragent"), "stop"),
    **dict.fromkeys(("sessionend", "end"), "end"),
    "afteragentresponse": "reply",
}


# Takes the host's name for the event, and its kind.
Shape = Callable[[str, str, Answer], dict[str, Any]]


def _claude_shape(name: str, kind: str, answer: Answer) -> dict[str, Any]:
    if answer.followup:
        return {"decision": "block", "reason": answer.followup}
    denial = {"permissionDecision": "deny", "permissionDecisionReason": answer.deny}
    said = denial if answer.deny else {"additionalContext": answer.context}
    return {"hookSpecificOutput": {"hookEventName": name, **said}} if any(answer) else {}


def _gemini_shape(name: str, kind: str, answer: Answer) -> dict[str, Any]:
    return {"decision": "deny", "reason": answer.deny} if answer.deny else _claude_shape(name, kind, answer)


def _cursor_shape(name: str, kind: str, answer: Answer) -> dict[str, Any]:
    if answer.deny:
        return {"permission": "deny", "agent_message": answer.deny, "user_message": answer.deny}
    said = {
        "continue": kind == "prompt",
        "additional_context": answer.context,
        "followup_message": answer.followup,
    }
    return {key: value for key, value in said.items() if value}


def _plugin_shape(name: str, kind: str, answer: Answer) -> dict[str, Any]:
    return {key: value for key, value in answer._asdict().items() if value}


HOSTS: dict[str, Shape] = {
    "claude-code": _claude_shape,
    "codex": _claude_shape,
    "cursor": _cursor_shape,
    "gemini": _gemini_shape,
    "opencode": _plugin_shape,
    "generic-agent": _plugin_shape,
}


def true_host(label: str, payload: Payload) -> str:
    """Cursor and Codex both run hooks that were installed for Claude Code."""
    if "cursor_version" in payload:
        return "cursor"
    is_codex = "turn_id" in payload or "rollout-" in os.path.basename(text_of(payload, "transcript_path"))
    return "codex" if label == "claude-code" and is_codex else label


def event_name(payload: Payload) -> str:
    return text_of(payload, "hook_event_name", "event")


def folder_of(payload: Payload) -> str:
    roots = payload.get("workspace_roots")
    return text_of(payload, "cwd") or (str(roots[0]) if isinstance(roots, list) and roots else "")


def read(label: str, host: str, payload: Payload) -> Event:
    """An event whose kind is empty needs no answer."""
    name = event_name(payload).lower()
    kind = "compacting" if (host, name) == ("cursor", "precompact") else _KINDS.get(name, "")
    sender = label + " plugin" * ("CLAUDE_PLUGIN_ROOT" in os.environ)
    event = Event(kind, host, text_of(payload, "conversation_id", "session_id"), sender)
    if kind == "prompt":
        # Codex also reports a subagent's task as a prompt, and Gemini our own reminder.
        prompt = "" if payload.get("agent_id") else spoken(text_of(payload, "prompt"), by_user=True)
        return event._replace(text=prompt, kind=kind if prompt else "")
    if kind in ("before", "after"):
        return read_tool(event, payload)
    return event._replace(
        text=text_of(payload, "last_assistant_message", "prompt_response", "reply", "text"),
        may_continue=not payload.get("stop_hook_active")
        and payload.get("status", "completed") == "completed",
    )
