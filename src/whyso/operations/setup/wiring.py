"""What each agent host reads from a project, and how to tell that it is in use."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from whyso.base import layout
from whyso.base.errors import RefusedError, UnreadableError
from whyso.base.programs import on_path
from whyso.operations.setup.json_edits import Document, Hooks, JsonFile, Object, Server
from whyso.operations.setup.plan import Plan
from whyso.operations.setup.text_edits import MCP_SERVER, Block, OwnFile, Piece, asset
from whyso.operations.setup.toml_edits import CodexServer

SKILLS = ("log-decisions", "daily-log", "summary")
SHARED_SKILLS = ".agents/skills"
AGENTS = "AGENTS.md"
INSTRUCTION_FILES = (AGENTS, "AGENTS.override.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md")

_SECONDS = 10
_GEMINI_SETTINGS = JsonFile(".gemini/settings.json")


class Host(NamedTuple):
    name: str
    signs: tuple[str, ...]  # in the project
    programs: tuple[str, ...]
    user_folder: str
    skills: str
    wiring: Callable[[Plan], list[Piece]]  # hooks and the MCP server
    instructions: Callable[[Plan], str]
    approvals: str

    def pieces(self, plan: Plan) -> list[Piece]:
        path = self.instructions(plan)
        return [*self.wiring(plan), *skills(self.skills), *([note(path)] if path else [])]

    def is_set_up(self, root: str) -> bool:
        return any(is_present(root, piece) for piece in self.wiring(Plan(root)))

    def is_in_project(self, root: str) -> bool:
        if self.name == "generic-agent":
            return layout.is_generic_agent(root)
        return any(os.path.exists(os.path.join(root, sign)) for sign in self.signs)

    def is_installed(self) -> bool:
        has_folder = bool(self.user_folder) and os.path.isdir(os.path.expanduser(self.user_folder))
        return has_folder or any(map(on_path, self.programs))


def skills(folder: str) -> list[Piece]:
    return [
        OwnFile(f"{folder}/{name}/SKILL.md", "skill", asset(f"skills/{name}/SKILL.md")) for name in SKILLS
    ]


def note(path: str) -> Piece:
    return Block(path, "note for agents", asset("instructions.md"))


def is_present(root: str, piece: Piece) -> bool:
    """Whether the file holds the piece, or the user's version of it. A broken one that names whyso may."""
    plan = Plan(root)
    try:
        if "whyso" in piece.path + plan.read(piece.path):
            piece.remove(plan)
    except RefusedError as error:
        return not isinstance(error, UnreadableError)
    return bool(plan.changes() or plan.notes)


def claude_hooks(host: str, path: str) -> Hooks:
    """Codex takes Claude Code's shape, and runs its plugins."""
    # Not `|| true`: Windows PowerShell cannot parse that.
    command = f"whyso hook {host} ; exit 0"
    tools = "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|apply_patch"
    handler = {"type": "command", "command": command, "timeout": _SECONDS}
    entries = {
        "SessionStart": _group(handler),
        "UserPromptSubmit": _group(handler),
        "PreToolUse": _group(handler, tools),
        "PostToolUse": _group(handler, f"^({tools}|mcp__(plugin_whyso_)?whyso__.*)$"),
        "Stop": _group(handler),
        "SessionEnd": _group({**handler, "timeout": 3}),  # the most that Codex allows
    }
    return Hooks(JsonFile(path), command, entries)


def _group(handler: Object, matcher: str = "") -> Object:
    return {"matcher": matcher, "hooks": [handler]} if matcher else {"hooks": [handler]}


def _claude(plan: Plan) -> list[Piece]:
    # Without `alwaysLoad` the model has to search for the tools before it can call them.
    server = Server(JsonFile(".mcp.json"), "mcpServers", {**MCP_SERVER, "alwaysLoad": True})
    return [claude_hooks("claude-code", ".claude/settings.json"), server]


def _codex(plan: Plan) -> list[Piece]:
    return [claude_hooks("codex", ".codex/hooks.json"), CodexServer(".codex/config.toml")]


def _gemini(plan: Plan) -> list[Piece]:
    command, tools = "whyso hook gemini ; exit 0", "run_shell_command|replace|write_file"
    handler = {"name": "whyso", "type": "command", "command": command, "timeout": _SECONDS * 1000}
    entries = {
        "SessionStart": _group(handler),
        "BeforeAgent": _group(handler),
        "BeforeTool": _group(handler, f"^({tools}|mcp_whyso_save)$"),
        "AfterTool": _group(handler, f"^({tools}|mcp_whyso_.*)$"),
        "AfterAgent": _group(handler),
        "SessionEnd": _group(handler),
    }
    return [Hooks(_GEMINI_SETTINGS, command, entries), Server(_GEMINI_SETTINGS, "mcpServers", MCP_SERVER)]


def _cursor(plan: Plan) -> list[Piece]:
    # No `exit 0`: Cursor lets a tool run after a hook that fails, but may block it after a silent one.
    command = "whyso hook cursor"
    handler: Object = {"command": command, "timeout": _SECONDS}
    entries = {
        **dict.fromkeys(("sessionStart", "beforeSubmitPrompt"), handler),
        "preToolUse": {**handler, "matcher": "Shell|Write|Delete|MCP:save"},
        "postToolUse": {**handler, "matcher": "Shell|Write|Delete|MCP:.*"},
        **dict.fromkeys(("afterFileEdit", "afterAgentResponse", "preCompact", "stop", "sessionEnd"), handler),
    }
    server = {"type": "stdio", "command": "whyso", "args": ["-C", "${workspaceFolder}", "mcp"]}
    return [
        Hooks(JsonFile(".cursor/hooks.json", (("version", 1),)), command, entries),
        Server(JsonFile(".cursor/mcp.json"), "mcpServers", server),
    ]


def _opencode(plan: Plan) -> list[Piece]:
    # OpenCode writes the schema line into a file that lacks it.
    file = JsonFile(
        _first(plan, "opencode.jsonc") or "opencode.json", (("$schema", "https://opencode.ai/config.json"),)
    )
    return [
        OwnFile(".opencode/plugins/whyso.js", "plugin", asset("opencode.js")),
        Server(file, "mcp", {"type": "local", "command": ["whyso", "mcp"]}),
    ]


def _generic_agent(plan: Plan) -> list[Piece]:
    return [OwnFile("plugins/whyso.py", "plugin", asset("generic_agent.py"))]


def _first(plan: Plan, *paths: str) -> str:
    return next(filter(plan.exists, paths), "")


def _own_or_shared(plan: Plan, *paths: str) -> str:
    """The host's own instruction file, unless there is none or it imports the shared one."""
    own = _first(plan, *paths)
    return own if own and not re.search(r"(?<!\S)@(?:\.\.?/)?AGENTS\.md\b", plan.read(own)) else AGENTS


def _gemini_instructions(plan: Plan) -> str:
    names = (Document(plan, _GEMINI_SETTINGS, "").get(("context",), dict) or {}).get("fileName")
    if names == AGENTS or (isinstance(names, list) and AGENTS in names):
        return AGENTS
    return _own_or_shared(plan, "GEMINI.md") if plan.exists("GEMINI.md") else "GEMINI.md"


HOSTS = {
    host.name: host
    for host in (
        Host(
            "claude-code",
            (".claude", "CLAUDE.md"),
            ("claude",),
            "~/.claude",
            ".claude/skills",
            _claude,
            # A new CLAUDE.md would hide AGENTS.md from Claude Code.
            lambda plan: _own_or_shared(plan, "CLAUDE.md", ".claude/CLAUDE.md"),
            "Start it in the project's root. It asks you to trust the folder, to use the MCP server whyso, "
            "and to allow each tool; `/permissions` with the rule mcp__whyso allows them all.",
        ),
        Host(
            "codex",
            (".codex",),
            ("codex",),
            "~/.codex",
            SHARED_SKILLS,
            _codex,
            lambda plan: _first(plan, "AGENTS.override.md") or AGENTS,
            "Trust the project, then approve whyso's hooks in `/hooks`. Until then they are skipped.",
        ),
        Host(
            "cursor",
            (".cursor", ".cursorrules"),
            ("cursor", "cursor-agent"),
            "~/.cursor",
            SHARED_SKILLS,
            _cursor,
            lambda plan: AGENTS,
            "Trust the workspace and turn on the MCP server whyso. It asks before each tool call.",
        ),
        Host(
            "gemini",
            (".gemini", "GEMINI.md"),
            ("gemini",),
            "~/.gemini",
            SHARED_SKILLS,
            _gemini,
            _gemini_instructions,
            "Start it in the project's root and trust the folder. It warns once of new hooks, and asks "
            "before a skill or an MCP tool.",
        ),
        Host(
            "opencode",
            (".opencode", "opencode.json", "opencode.jsonc"),
            ("opencode",),
            "~/.config/opencode",
            SHARED_SKILLS,
            _opencode,
            # A new AGENTS.md would hide CLAUDE.md from OpenCode.
            lambda plan: _first(plan, AGENTS, "CLAUDE.md") or AGENTS,
            "Restart it. It asks for no approval.",
        ),
        Host(
            "generic-agent",
            (),
            (),
            "",
            SHARED_SKILLS,
            _generic_agent,
            lambda plan: "",
            "Restart it. It asks for no approval.",
        ),
    )
}
