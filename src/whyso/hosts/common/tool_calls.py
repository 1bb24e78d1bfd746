"""What a tool call does to files. The hosts' tools differ in little but the names of their arguments."""

from whyso.hosts.common.events import Edit, Event, Payload

_WRITING_WORDS = ("edit", "write", "replace", "patch", "delete")
# A shell command matters only if it may touch a record; and once it has run, if it may have written.
_SIGNS = {
    "before": ("decisions", "memory", ".whyso", ".md"),
    "after": ("commit", ">", "sed ", "perl ", "tee ", "cp ", "mv ", "content"),
}


def text_of(payload: Payload, *keys: str) -> str:
    """The first of these keys that holds text."""
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def read_tool(event: Event, payload: Payload, shells: tuple[str, ...]) -> Event | None:
    """The event with its edits or command; None if the call is none of whyso's business."""
    given = payload.get("tool_input")
    # Cursor's own edit and shell events carry the arguments at the top, and name no tool.
    arguments = given if isinstance(given, dict) else {"input": given} if given else payload
    tool = text_of(payload, "tool_name").lower() or ("edit" if "file_path" in payload else "shell")
    script = text_of(arguments, "command", "cmd", "script", "patchText", "patch", "input")
    if tool.startswith(("mcp", "whyso")):
        # Seeing a save coming makes this the latest conversation, which is the one that a server picks.
        is_ours = tool.endswith(("wrap", "note") if event.kind == "after" else "save")
        return event._replace(tool=tool.replace("mcp:", "whyso_")) if is_ours else None
    if tool == "powershell":
        script = script.replace("\\", "/")  # a separator there, and no escape
    edits = []
    if "*** Begin Patch" in script and (tool not in shells or "apply_patch" in script[:200]):
        edits, script = _patch_edits(script), ""
    elif any(word in tool for word in _WRITING_WORDS):
        edits = _file_edits(tool, arguments)
    command = script if tool in shells and any(sign in script.lower() for sign in _SIGNS[event.kind]) else ""
    return event._replace(edits=edits, command=command) if edits or command else None


def _file_edits(tool: str, arguments: Payload) -> list[Edit]:
    path = text_of(arguments, "file_path", "filePath", "path", "notebook_path", "target_file")
    content = next(
        (value for key in ("content", "contents") if isinstance(value := arguments.get(key), str)), None
    )
    if not path:
        return []
    if content is not None and arguments.get("mode") in ("append", "prepend"):
        return [Edit(path, swaps=[("", content)])]
    listed = arguments.get("edits")
    swaps = [
        (
            text_of(each, "old_string", "oldString", "old_content"),
            text_of(each, "new_string", "newString", "new_content"),
        )
        for each in (listed if isinstance(listed, list) else [arguments])
        if isinstance(each, dict)
    ]
    everywhere = any(arguments.get(key) for key in ("replace_all", "replaceAll", "allow_multiple"))
    return [Edit(path, content, swaps, everywhere, deletes="delete" in tool)]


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
