"""Claude Code. Transcripts: `projects/<slug>/<session>.jsonl`."""

import os
from collections.abc import Iterator

from whyso.base.layout import ancestors
from whyso.base.messages import tr, translatable
from whyso.hosts.common import jsonl, protocols, questions
from whyso.hosts.common.host import SHARED_SERVER, SHARED_SERVER_FILE, Files, Host, Wiring
from whyso.hosts.common.transcript import ANSWER, PLAN, ROLES, USER, Place, Source, Turn, host_folder

NAME = "claude-code"
_EVENTS = protocols.CLAUDE_EVENTS | protocols.FAILURE_EVENT | protocols.SUBAGENT_EVENT
_OWN_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md")
_NOT_SAID = ("isMeta", "isCompactSummary", "isApiErrorMessage")


def turns(source: Source, start: Place) -> Iterator[Turn]:
    for place, row in jsonl.rows(source.path, start, (b'"user"', b'"assistant"', b'"queued_command"')):
        speaker, content = ROLES.get(jsonl.string(row, "type")), jsonl.dig(row, "message", "content")
        result = jsonl.table(row, "toolUseResult")
        if _is_typed_meanwhile(row.get("attachment")):
            speaker, content = USER, row["attachment"].get("prompt")
        elif "answers" in result:
            speaker, content = ANSWER, questions.answered(result, result)
        elif "plan" in result:
            speaker, content = PLAN, result["plan"]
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


def _importer(files: Files) -> str:
    """Any of Claude Code's own files, here or in a folder above, keeps it from reading AGENTS.md."""
    names = (*_OWN_INSTRUCTIONS, "CLAUDE.local.md")
    paths = {
        os.path.normpath(os.path.join(folder, name)) for folder in ancestors(files.root) for name in names
    }
    users_own = os.path.realpath(os.path.join(_projects_folder(), "..", "CLAUDE.md"))
    is_hidden = any(map(os.path.isfile, paths - {users_own}))
    return "CLAUDE.md" if is_hidden and not files.first(*_OWN_INSTRUCTIONS) else ""


def _projects_folder() -> str:
    return os.path.join(host_folder("CLAUDE_CONFIG_DIR", "~/.claude"), "projects")


def _outstanding_approvals(files: Files) -> Iterator[tuple[str, str]]:
    for path in (".claude/settings.json", ".claude/settings.local.json"):
        settings = files.settings(path)
        if settings.get("disableAllHooks"):
            yield tr("{path} turns all hooks off.", path=path), tr("Remove disableAllHooks from it.")
        if "whyso" in str(settings.get("disabledMcpjsonServers")):
            yield (
                tr("{path} turns the MCP server off.", path=path),
                tr("Remove whyso from disabledMcpjsonServers."),
            )


HOST = Host(
    NAME,
    Wiring(
        "Claude Code",
        translatable(
            "Start it in the project's root. It asks you to trust the folder, to use the MCP server whyso, "
            "and to allow each tool; `/permissions` with the rule mcp__whyso allows them all."
        ),
        signs=(".claude", "CLAUDE.md"),
        programs=("claude",),
        user_folder="~/.claude",
        needs_root=True,
        skills=".claude/skills",
        instruction_files=_OWN_INSTRUCTIONS,
        importer=_importer,
        hooks_file=".claude/settings.json",
        hooks=protocols.claude_hooks(NAME, _EVENTS),
        former_matchers=protocols.FORMER_CLAUDE_MATCHERS,
        server_files=(SHARED_SERVER_FILE,),
        server=SHARED_SERVER,
        outstanding_approvals=_outstanding_approvals,
    ),
    _EVENTS,
    protocols.claude_reply,
    lends_hooks=True,
    recognises=lambda payload: jsonl.string(payload, "transcript_path").startswith(_projects_folder()),
    asks_on=("PreToolUse",),
    mcp_client_name="claude",
    session_variables=("CLAUDE_CODE_SESSION_ID",),
    injected_tags="(?:local-)?command-[a-z]{1,20}|bash-(?:input|stdout|stderr)|user-prompt-submit-hook"
    "|task-notification|ide_[a-z_]{1,20}",
    injected_openings=("Stop hook feedback:", "[Request interrupted by user"),
    shell_variables=("CLAUDECODE",),
    sources=lambda scope: scope.filed_by_slug(NAME, _projects_folder()),
    turns=turns,
)
