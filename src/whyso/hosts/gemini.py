"""Gemini CLI. Transcripts: `tmp/<project>/chats/session-*.jsonl`, in which a message's last row wins."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from whyso.base import limits
from whyso.base.layout import ancestors, names_in
from whyso.base.messages import tr, translatable
from whyso.hosts.common import jsonl, protocols, questions
from whyso.hosts.common.events import Answer, Payload
from whyso.hosts.common.host import AGENTS_FILE, HOOK_SECONDS, Files, Host, Wiring
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import (
    AGENT,
    ANSWER,
    PLAN,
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
_CHANGING_TOOLS = "run_shell_command|replace|write_file"
_MATCHERS = {
    "BeforeTool": f"^({_CHANGING_TOOLS}|ask_user|mcp_whyso_.*)$",
    "AfterTool": f"^({_CHANGING_TOOLS}|read_file|ask_user|exit_plan_mode|mcp_whyso_.*)$",
}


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
        if is_replaying or not speaker:
            continue
        time = jsonl.string(row, "timestamp")
        identity = jsonl.string(row, "id") or count
        if speaker == AGENT and text == _AFTER_SUMMARY:
            held, is_replaying = dict(list(held.items())[:-1]), place.offset > 0
        elif text and identity in held:
            held[identity] = held[identity]._replace(text=text)
        elif text:
            if speaker == USER:
                yield from held.values()
                held = {}
            held[identity] = Turn(speaker, text, time, place)
        for call in jsonl.items(row, "toolCalls"):
            if said := _from_the_person(call):
                held[identity, jsonl.string(call, "id")] = Turn(*said, time, place)
    yield from held.values()


def _from_the_person(call: Any) -> tuple[str, str] | None:
    if jsonl.string(call, "name") == "ask_user":
        results = (jsonl.dig(each, "functionResponse", "response") for each in jsonl.items(call, "result"))
        text = questions.answered(call.get("args"), next(results, None))
        return (ANSWER, text) if text else None
    before, _, path = jsonl.string(call, "resultDisplay").partition("Plan approved: ")
    if jsonl.string(call, "name") == "exit_plan_mode" and not before and path.endswith(".md"):
        return PLAN, _read(*os.path.split(path)).decode(errors="replace")
    return None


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
        yield tr("Gemini CLI has not been told to trust this folder."), tr("Start `gemini` here, and accept.")


HOST: Host = Host(
    NAME,
    Wiring(
        "Gemini CLI",
        translatable(
            "Start it in the project's root and trust the folder. It warns once of new hooks, and asks "
            "before a skill or an MCP tool."
        ),
        signs=(".gemini", "GEMINI.md"),
        programs=("gemini",),
        user_folder="~/.gemini",
        needs_root=True,
        instruction_files=(AGENTS_FILE, "GEMINI.md"),
        choose_instructions=_instructions,
        hooks_file=_SETTINGS,
        hooks=protocols.groups(
            _EVENTS, _MATCHERS, {"name": "whyso", **protocols.handler(NAME, HOOK_SECONDS * 1000)}
        ),
        former_matchers=(f"^({_CHANGING_TOOLS}|mcp_whyso_save)$", f"^({_CHANGING_TOOLS}|mcp_whyso_.*)$"),
        server_files=(_SETTINGS,),
        outstanding_approvals=_outstanding_approvals,
    ),
    _EVENTS,
    _reply,
    shell_tools=("run_shell_command",),
    asks_on=(),  # it can, but a headless run then waits for ever, and no payload says which kind this is
    hears_before_tools=False,
    mcp_client_name="gemini",
    session_variables=("GEMINI_SESSION_ID",),
    injected_tags="(?:session|loaded|untrusted)_context|state_snapshot",
    shell_variables=("GEMINI_CLI",),
    sources=sources,
    turns=turns,
)
