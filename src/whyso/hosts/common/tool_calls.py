"""What a tool call does. The hosts' tools differ in little but their names and those of their arguments."""

import os
import re
from typing import Any

from whyso.hosts.common import jsonl, questions
from whyso.hosts.common.events import Edit, Event, Payload
from whyso.hosts.common.host import Host
from whyso.hosts.common.jsonl import first_string

# Tools are named in lower case, without separators.
_READING_TOOLS = ("read", "readfile", "fileread", "view")
_QUESTION_TOOLS = ("askuserquestion", "askuser", "requestuserinput", "question")
_WRITING_WORDS = ("edit", "write", "replace", "patch", "delete", "create")
_OWN_TOOL = r"(?:mcp_+(?:plugin_whyso_)?)?whyso[-_]+(\w+)"
_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "target_file", "absolute_path")
_FOLDER_KEYS = ("workdir", "dir_path", "directory", "working_directory", "cwd")


def read_tool(event: Event, host: Host, payload: Payload) -> Event | None:
    """The event with what the call does; None if that is none of whyso's business."""
    name, given = jsonl.string(payload, "tool_name").lower(), jsonl.decoded(payload.get("tool_input"))
    arguments = given if isinstance(given, dict) else {"input": given}
    result = payload.get("tool_response") or payload.get("tool_result")
    tool, is_before = name.replace("_", ""), event.kind == "before"
    if name in host.shell_tools:
        return _shell_call(event, name, arguments)
    if event.failed:
        return None
    if "whyso" in name and (own := re.fullmatch(_OWN_TOOL, name)):
        return event._replace(tool=f"whyso_{own[1]}", arguments=arguments)
    if tool in _QUESTION_TOOLS:
        return event._replace(questions=questions.asked(arguments, result))
    if tool == "exitplanmode":
        return event._replace(plan_approved=True) if questions.is_approval(result) else None
    if tool in _READING_TOOLS and is_before == host.hears_before_tools:
        path = first_string(arguments, *_PATH_KEYS)
        return event._replace(reads=[os.path.join(event.folder, path)]) if path else None
    if tool.startswith("mcp") or not any(word in tool for word in _WRITING_WORDS):
        return None
    patch = first_string(arguments, "command", "patchText", "patch", "input")
    if "*** Begin Patch" in patch:
        return _with_edits(event, _patch_edits(patch))
    changes = jsonl.items(arguments, "replacements") or [arguments]
    return _with_edits(event, [_file_edit(tool, each) for each in changes if isinstance(each, dict)])


def _shell_call(event: Event, tool: str, arguments: Payload) -> Event | None:
    folder = os.path.join(event.folder, first_string(arguments, *_FOLDER_KEYS))
    event = event._replace(folder=folder and os.path.abspath(folder))
    command = first_string(arguments, "command", "cmd", "script", "input")
    if "*** Begin Patch" in command and "apply_patch" in command[:200]:
        return _with_edits(event, _patch_edits(command))
    if tool == "powershell":
        command = command.replace("\\", "/")  # a separator there, and no escape
    return event._replace(command=command) if command else None


def _with_edits(event: Event, edits: list[Edit]) -> Event | None:
    edits = [edit._replace(path=os.path.join(event.folder, edit.path)) for edit in edits if edit.path]
    return event._replace(edits=edits) if edits else None


def _file_edit(tool: str, arguments: Payload) -> Edit:
    path = first_string(arguments, *_PATH_KEYS)
    contents = map(arguments.get, ("content", "contents", "file_text"))
    content = next((text for text in contents if isinstance(text, str)), None)
    if content is not None and arguments.get("mode") in ("append", "prepend"):
        return Edit(path, swaps=[("", content)])
    swaps = [_swap(each) for each in jsonl.items(arguments, "edits") or [arguments]]
    everywhere = any(arguments.get(key) for key in ("replace_all", "replaceAll", "allow_multiple"))
    return Edit(path, content, swaps, everywhere, deletes="delete" in tool)


def _swap(change: Any) -> tuple[str, str]:
    old = first_string(change, "old_string", "oldString", "old_str", "old_content")
    return old, first_string(change, "new_string", "newString", "new_str", "new_content", "new_source")


def _patch_edits(patch: str) -> list[Edit]:
    edits: list[Edit] = []
    for part in patch.replace("\r\n", "\n").replace("\n*** End of File", "").split("\n*** ")[1:]:
        header, _, body = part.partition("\n")
        action, _, path = (piece.strip() for piece in header.partition(":"))
        if action == "Move to" and edits:
            edits[-1] = edits[-1]._replace(deletes=True)
            edits.append(Edit(path))
        elif action == "Update File":
            hunks = (hunk.split("\n")[1:] for hunk in f"\n{body}".split("\n@@"))
            edits.append(Edit(path, swaps=[(_side(hunk, "-"), _side(hunk, "+")) for hunk in hunks if hunk]))
        elif action in ("Add File", "Delete File"):
            edits.append(Edit(path, _side(body.split("\n"), "+"), deletes=action == "Delete File"))
    return edits


def _side(hunk: list[str], sign: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk if line[:1] in ("", " ", sign))
