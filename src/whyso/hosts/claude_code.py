"""Claude Code. Transcripts: `projects/<slug>/<session>.jsonl`. Paths share slugs, so `cwd` decides."""

import os
import re
from collections.abc import Iterator

from whyso.base.layout import names_in
from whyso.hosts.common import jsonl, protocols
from whyso.hosts.common.host import MCP_SERVER, Files, Host, Wiring
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import ROLES, USER, Place, Source, Turn, file_source, host_folder

NAME = "claude-code"
_NOT_SAID = ("isMeta", "isCompactSummary", "isApiErrorMessage")
_LONGEST_SLUG = 200


def sources(scope: Scope) -> Iterator[Source]:
    projects = _projects_folder()
    ours = tuple(_letters(root[:_LONGEST_SLUG]) for root in scope.roots)
    for slug in names_in(projects):
        if _letters(slug).startswith(ours):
            top = os.path.join(projects, slug)
            for path in scope.started_here(top, ("cwd",), depth=4):
                folder, name = os.path.split(path)
                is_subagent = folder != top or name.startswith("agent-")
                yield from file_source(NAME, path, name.removesuffix(".jsonl"), is_subagent=is_subagent)


def turns(source: Source, start: Place) -> Iterator[Turn]:
    for place, row in jsonl.rows(source.path, start, (b'"user"', b'"assistant"', b'"queued_command"')):
        speaker, content = ROLES.get(jsonl.string(row, "type")), jsonl.dig(row, "message", "content")
        if _is_typed_meanwhile(row.get("attachment")):
            speaker, content = USER, row["attachment"].get("prompt")
        if not speaker or any(map(row.get, _NOT_SAID)) or jsonl.dig(row, "message", "model") == "<synthetic>":
            continue
        if text := jsonl.text_of(content):
            yield Turn(speaker, text, jsonl.string(row, "timestamp"), place, jsonl.string(row, "cwd"))


def _is_typed_meanwhile(attachment: object) -> bool:
    """What the user types while the agent works is kept as an attachment, beside other agents' messages."""
    return (
        jsonl.string(attachment, "type") == "queued_command"
        and jsonl.string(attachment, "commandMode") in ("", "prompt")
        and jsonl.string(attachment, "origin", "kind") in ("", "human")
        and not jsonl.dig(attachment, "isMeta")
    )


def _letters(path: str) -> str:
    """What a path and its slug have in common."""
    return re.sub("[^a-zA-Z0-9]+", "", path).lower()


def _projects_folder() -> str:
    return os.path.join(host_folder("CLAUDE_CONFIG_DIR", "~/.claude"), "projects")


def _outstanding_approvals(files: Files) -> Iterator[tuple[str, str]]:
    for path in (".claude/settings.json", ".claude/settings.local.json"):
        settings = files.settings(path)
        if settings.get("disableAllHooks"):
            yield f"{path} turns all hooks off.", "Remove disableAllHooks from it."
        if "whyso" in str(settings.get("disabledMcpjsonServers")):
            yield f"{path} turns the MCP server off.", "Remove whyso from disabledMcpjsonServers."


HOST = Host(
    NAME,
    Wiring(
        "Claude Code",
        "Start it in the project's root. It asks you to trust the folder, to use the MCP server whyso, "
        "and to allow each tool; `/permissions` with the rule mcp__whyso allows them all.",
        signs=(".claude", "CLAUDE.md"),
        programs=("claude",),
        user_folder="~/.claude",
        skills=".claude/skills",
        instruction_files=("CLAUDE.md", ".claude/CLAUDE.md"),
        hooks_file=".claude/settings.json",
        hooks=protocols.claude_hooks(NAME),
        server_files=(".mcp.json",),
        server={**MCP_SERVER, "alwaysLoad": True},  # or the model has to search for the tools first
        outstanding_approvals=_outstanding_approvals,
    ),
    protocols.CLAUDE_EVENTS,
    protocols.claude_reply,
    recognises=lambda payload: jsonl.string(payload, "transcript_path").startswith(_projects_folder()),
    mcp_client_name="claude",
    session_variables=("CLAUDE_CODE_SESSION_ID",),
    injected_tags="(?:local-)?command-[a-z]{1,20}|bash-(?:input|stdout|stderr)|user-prompt-submit-hook"
    "|task-notification|ide_[a-z_]{1,20}",
    injected_openings=("Stop hook feedback:", "[Request interrupted by user"),
    sources=sources,
    turns=turns,
)
