"""The two hook protocols that several hosts share: Claude Code's, and that of whyso's own plugins."""

from collections.abc import Mapping

from whyso.hosts.common.events import Answer, Kind, Payload
from whyso.hosts.common.host import HOOK_SECONDS

_KINDS: tuple[Kind, ...] = ("start", "prompt", "before", "after", "stop", "end")


def events(names: str) -> dict[str, Kind]:
    """From a host's names for the six usual events, in the order in which they come."""
    return dict(zip(names.split(), _KINDS, strict=True))


PLUGIN_EVENTS = events(" ".join(_KINDS))
CLAUDE_EVENTS = events("SessionStart UserPromptSubmit PreToolUse PostToolUse Stop SessionEnd")
SUBAGENT_EVENT: dict[str, Kind] = {"SubagentStart": "start"}
FAILURE_EVENT: dict[str, Kind] = {"PostToolUseFailure": "after"}

_CHANGING_TOOLS = "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|apply_patch"
_OWN_TOOLS = "mcp__(plugin_whyso_)?whyso__.*"
# Codex and Copilot also run the hooks that were installed for Claude Code, so their tools are listed too.
CLAUDE_TOOLS = f"{_CHANGING_TOOLS}|AskUserQuestion|request_user_input|{_OWN_TOOLS}|whyso-.*"
CLAUDE_MATCHERS = {
    "PreToolUse": f"^(Read|{CLAUDE_TOOLS})$",
    "PostToolUse": f"^(ExitPlanMode|{CLAUDE_TOOLS})$",
    "PostToolUseFailure": "Bash|PowerShell",
}
FORMER_CLAUDE_MATCHERS = (_CHANGING_TOOLS, f"^({_CHANGING_TOOLS}|{_OWN_TOOLS})$")


def plugin_reply(event_name: str, answer: Answer) -> Payload:
    return {key: value for key, value in answer._asdict().items() if value}


def claude_reply(event_name: str, answer: Answer) -> Payload:
    if answer.followup:
        return {"decision": "block", "reason": answer.followup}
    said = {"additionalContext": answer.context} if answer.context else {}
    if reason := answer.deny or answer.ask:
        said |= {"permissionDecision": "deny" if answer.deny else "ask", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event_name, **said}} if said else {}


def handler(host: str, timeout: int = HOOK_SECONDS) -> Payload:
    # Not `|| true`: Windows PowerShell cannot parse that.
    return {"type": "command", "command": f"whyso hook {host} ; exit 0", "timeout": timeout}


def groups(names: Mapping[str, Kind], matchers: Mapping[str, str], each: Payload) -> dict[str, Payload]:
    """For each event, a group of one handler."""
    matched = {name: {"matcher": matcher} for name, matcher in matchers.items()}
    return {name: {**matched.get(name, {}), "hooks": [each]} for name in names}


def claude_hooks(host: str, names: Mapping[str, Kind]) -> dict[str, Payload]:
    at_end = {"hooks": [handler(host, 3)]}  # the most that Codex allows
    return groups(names, CLAUDE_MATCHERS, handler(host)) | {"SessionEnd": at_end}
