"""The two hook protocols that several hosts share: Claude Code's, and that of whyso's own plugins."""

from whyso.hosts.common.events import Answer, Kind, Payload
from whyso.hosts.common.host import HOOK_SECONDS

_KINDS: tuple[Kind, ...] = ("start", "prompt", "before", "after", "stop", "end")


def events(names: str) -> dict[str, Kind]:
    """From a host's names for the six usual events, in the order in which they come."""
    return dict(zip(names.lower().split(), _KINDS, strict=True))


PLUGIN_EVENTS = events(" ".join(_KINDS))
CLAUDE_EVENTS = events("SessionStart UserPromptSubmit PreToolUse PostToolUse Stop SessionEnd")


def plugin_reply(event_name: str, answer: Answer) -> Payload:
    return {key: value for key, value in answer._asdict().items() if value}


def claude_reply(event_name: str, answer: Answer) -> Payload:
    if answer.followup:
        return {"decision": "block", "reason": answer.followup}
    denial = {"permissionDecision": "deny", "permissionDecisionReason": answer.deny}
    said = denial if answer.deny else {"additionalContext": answer.context}
    return {"hookSpecificOutput": {"hookEventName": event_name, **said}} if any(answer) else {}


def claude_hooks(host: str) -> dict[str, Payload]:
    # Not `|| true`: Windows PowerShell cannot parse that.
    handler = {"type": "command", "command": f"whyso hook {host} ; exit 0", "timeout": HOOK_SECONDS}
    tools = "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|apply_patch"
    return {
        "SessionStart": {"hooks": [handler]},
        "UserPromptSubmit": {"hooks": [handler]},
        "PreToolUse": {"matcher": tools, "hooks": [handler]},
        "PostToolUse": {"matcher": f"^({tools}|mcp__(plugin_whyso_)?whyso__.*)$", "hooks": [handler]},
        "Stop": {"hooks": [handler]},
        "SessionEnd": {"hooks": [{**handler, "timeout": 3}]},  # the most that Codex allows
    }
