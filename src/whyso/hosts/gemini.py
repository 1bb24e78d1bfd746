"""Gemini CLI. Transcripts: `tmp/<project>/chats/session-*.jsonl`, in which a message's last row wins."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from whyso.base import limits
from whyso.base.layout import ancestors, names_in
from whyso.hosts.common import jsonl, protocols
from whyso.hosts.common.events import Answer, Payload
from whyso.hosts.common.host import AGENTS_FILE, HOOK_SECONDS, Files, Host, Wiring
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import (
    AGENT,
    USER,
    Place,
    Source,
    Turn,
    file_source,
    host_folder,
    same_path,
)

NAME = "gemini"
_SPEAKERS = {"user": USER, "gemini": AGENT}
# A compaction writes its summary as the user, then this, then the last messages again, then an edit.
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_CONTEXT_PARTS = ("<session_context>", "<loaded_context>")
_ATTACHED_FILES = "--- Content from referenced files ---"
_SETTINGS = ".gemini/settings.json"
_EVENTS = protocols.events("SessionStart BeforeAgent BeforeTool AfterTool AfterAgent SessionEnd")
_COMMAND = "whyso hook gemini ; exit 0"
_HOOK = {"hooks": [{"name": "whyso", "type": "command", "command": _COMMAND, "timeout": HOOK_SECONDS * 1000}]}
_TOOLS = "run_shell_command|replace|write_file"


def sources(scope: Scope) -> Iterator[Source]:
    home = _home()
    for project in _projects(home, scope):
        chats = os.path.join(home, "tmp", project, "chats")
        for name in names_in(chats):
            path = os.path.join(chats, name)
            stem, suffix = os.path.splitext(name)
            if suffix in (".json", ".jsonl"):
                yield from file_source(NAME, path, stem.rpartition("-")[2], is_lines=suffix == ".jsonl")
            for child in () if suffix else names_in(path):
                session = child.partition(".")[0]
                yield from file_source(NAME, os.path.join(path, child), session, is_subagent=True)


def turns(source: Source, start: Place) -> Iterator[Turn]:
    if source.is_lines:
        return _settled(jsonl.rows(source.path, start, (b'"content"', b'"$')))
    from whyso.base.files import check_size

    with open(source.path, "rb") as file:
        check_size(os.fstat(file.fileno()), source.path, limits.STRETCH_BYTES)
        messages = jsonl.parsed(file.read()).get("messages")
    return _settled((Place(), row) for row in (messages if isinstance(messages, list) else ()))


def _settled(found: Iterable[tuple[Place, Any]]) -> Iterator[Turn]:
    """Turns, each held until the next prompt in case its row is written again."""
    held: dict[object, Turn] = {}
    is_replaying = False
    for count, (place, row) in enumerate(found):
        is_replaying = is_replaying and not (jsonl.dig(row, "$patch") or jsonl.dig(row, "$set"))
        speaker = _SPEAKERS.get(jsonl.string(row, "type"))
        text = _text(jsonl.dig(row, "content"))
        if is_replaying or not speaker or not text:
            continue
        identity = jsonl.string(row, "id") or count
        if speaker == AGENT and text == _AFTER_SUMMARY:
            held, is_replaying = dict(list(held.items())[:-1]), place.offset > 0
        elif identity in held:
            held[identity] = held[identity]._replace(text=text)
        else:
            if speaker == USER:
                yield from held.values()
                held = {}
            held[identity] = Turn(speaker, text, jsonl.string(row, "timestamp"), place)
    yield from held.values()


def _text(content: Any) -> str:
    if isinstance(content, list):
        content = [part for part in content if not jsonl.string(part, "text").startswith(_CONTEXT_PARTS)]
    return jsonl.text_of(content).partition(_ATTACHED_FILES)[0]


def _projects(home: str, scope: Scope) -> Iterator[str]:
    """The folders under `tmp` that are this project's."""
    registered = None
    for name in names_in(os.path.join(home, "tmp")):
        folder = os.fsdecode(_read(os.path.join(home, "tmp", name), ".project_root")).strip()
        if not folder:
            registered = registered or _registered(home, scope)
            folder = registered.get(name, "")
        if scope.owns(folder):
            yield name


def _registered(home: str, scope: Scope) -> dict[str, str]:
    """Projects by their folder's name: listed in `projects.json`, or earlier the hash of their path."""
    from hashlib import sha256

    listed = jsonl.table(jsonl.parsed(_read(home, "projects.json")), "projects")
    named = {str(name): path for path, name in listed.items()}
    return named | {sha256(os.fsencode(root)).hexdigest(): root for root in scope.roots}


def _read(folder: str, name: str) -> bytes:
    from whyso.base.files import readable_bytes

    return readable_bytes(os.path.realpath(folder), name, limits.SETTINGS_BYTES)


def _home() -> str:
    return os.path.join(host_folder("GEMINI_CLI_HOME", "~"), ".gemini")


def _reply(event_name: str, answer: Answer) -> Payload:
    denial = {"decision": "deny", "reason": answer.deny}
    return denial if answer.deny else protocols.claude_reply(event_name, answer)


def _instructions(project: Files) -> str:
    names = jsonl.dig(project.settings(_SETTINGS), "context", "fileName")
    return AGENTS_FILE if AGENTS_FILE in (names if isinstance(names, list) else [names]) else "GEMINI.md"


def _outstanding_approvals(project: Files) -> Iterator[tuple[str, str]]:
    if not HOST.wiring.is_installed() or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return
    trusted = {
        same_path(os.path.dirname(path) if rule == "TRUST_PARENT" else path)
        for path, rule in project.settings(os.path.join(_home(), "trustedFolders.json")).items()
        if rule != "DO_NOT_TRUST"
    }
    if trusted.isdisjoint(ancestors(same_path(project.root))):
        yield "Gemini CLI has not been told to trust this folder.", "Start `gemini` here, and accept."


HOST: Host = Host(
    NAME,
    Wiring(
        "Gemini CLI",
        "Start it in the project's root and trust the folder. It warns once of new hooks, and asks "
        "before a skill or an MCP tool.",
        signs=(".gemini", "GEMINI.md"),
        programs=("gemini",),
        user_folder="~/.gemini",
        instruction_files=(AGENTS_FILE, "GEMINI.md"),
        choose_instructions=_instructions,
        hooks_file=_SETTINGS,
        hooks={
            **dict.fromkeys(("SessionStart", "BeforeAgent"), _HOOK),
            "BeforeTool": {"matcher": f"^({_TOOLS}|mcp_whyso_save)$", **_HOOK},
            "AfterTool": {"matcher": f"^({_TOOLS}|mcp_whyso_.*)$", **_HOOK},
            **dict.fromkeys(("AfterAgent", "SessionEnd"), _HOOK),
        },
        server_files=(_SETTINGS,),
        outstanding_approvals=_outstanding_approvals,
    ),
    _EVENTS,
    _reply,
    shell_tools=("run_shell_command",),
    hears_before_tools=False,
    mcp_client_name="gemini",
    session_variables=("GEMINI_SESSION_ID",),
    injected_tags="(?:session|loaded|untrusted)_context|state_snapshot",
    sources=sources,
    turns=turns,
)
