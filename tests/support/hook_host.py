"""Plays a host's part: sends its documented payloads to the real hook command."""

import json

from whyso.formats import journal
from whyso.hosts import codex

_CLAUDE = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd")
NAMES = {
    "claude-code": _CLAUDE,
    "codex": _CLAUDE,
    "gemini": ("SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"),
    "cursor": ("sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop", "sessionEnd"),
    **dict.fromkeys(("qwen", "codebuddy", "copilot"), _CLAUDE),
    "opencode": ("start", "prompt", "before", "after", "stop", "end"),
    "generic-agent": ("start", "prompt", "before", "after", "stop", "end"),
}
EDIT_TOOLS = {
    "claude-code": ("Edit", "file_path", "old_string", "new_string"),
    "gemini": ("replace", "file_path", "old_string", "new_string"),
    "cursor": ("Write", "file_path", "old_string", "new_string"),
    "qwen": ("edit", "file_path", "old_string", "new_string"),
    "codebuddy": ("Edit", "file_path", "old_string", "new_string"),
    "copilot": ("Edit", "path", "old_str", "new_str"),
    "opencode": ("edit", "filePath", "oldString", "newString"),
    "generic-agent": ("file_patch", "path", "old_content", "new_content"),
}
PRICING = {
    "chosen": "A flat fee for each seat",
    "why": "Easy to explain",
    "reversible": True,
    "refs": ["src/billing.py"],
}


class Host:
    def __init__(self, scratch, name="claude-code", session="s1", label=None):
        self.scratch, self.name, self.session, self.label = scratch, name, session, label or name

    def payload(self, step, **details):
        event = NAMES[self.name][NAMES["opencode"].index(step)]
        if self.name == "cursor":
            place = {"cursor_version": "3.0", "workspace_roots": [str(self.scratch.root)]}
            return {"hook_event_name": event, "conversation_id": self.session, **place, **details}
        key = "event" if event == step else "hook_event_name"
        return {key: event, "session_id": self.session, "cwd": str(self.scratch.root), **details}

    def send(self, step, **details):
        done = self.scratch.run("hook", self.label, stdin=json.dumps(self.payload(step, **details)))
        assert done.stderr == ""
        return json.loads(done.stdout or "{}")

    def context(self, step, **details):
        return _context(self.send(step, **details))

    def tool_call(self, path, old, new):
        if self.name == "codex":
            hunk = "".join(f"-{line}\n" for line in old.splitlines())
            hunk += "".join(f"+{line}\n" for line in new.splitlines())
            patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n{hunk}*** End Patch\n"
            return {"tool_name": "apply_patch", "tool_input": {"command": patch}}
        tool, *keys = EDIT_TOOLS[self.name]
        return {"tool_name": tool, "tool_input": dict(zip(keys, (path, old, new), strict=True))}

    def denial(self, **call):
        reply = self.send("before", **call)
        inner = reply.get("hookSpecificOutput", {})
        reasons = (inner.get("permissionDecisionReason"), reply.get("reason"), reply.get("agent_message"))
        return next(filter(None, reasons), reply.get("deny", ""))

    def edit(self, path, lines=10):
        """Change a file as the agent would, and give what the hooks said meanwhile."""
        call = self.tool_call(path, "a", "b\n" * lines)
        before = self.send("before", **call)
        self.scratch.write(path, "b\n" * lines)
        return _context(before) + self.context("after", **call)

    def stop(self, **details):
        reply = self.send("stop", **details)
        return reply.get("reason") or reply.get("followup_message") or reply.get("followup", "")


def _context(reply):
    inner = reply.get("hookSpecificOutput", {})
    return inner.get("additionalContext") or reply.get("additional_context") or reply.get("context", "")


def many_entries(count):
    entries = []
    for number in range(count):
        outcome = "escalated" if number % 100 == 7 else "assumed"
        fields = {"Id": f"1a{number:06}", "Question": f"第{number}个问题：潮位数据应该怎样处理才算稳妥？" * 2}
        fields |= {"Chosen": "先按默认方式处理" * 9, "Outcome": outcome, "Recorded": "2026-01-01T10:00:00Z"}
        entries.append(journal.render(f"2026-01-01 — {fields['Question']}", fields))
    return "\n".join(entries)


def codex_approvals(scratch):
    """What Codex adds to the user's settings when they approve the project's hooks."""
    path = ".codex/hooks.json"
    return "".join(
        f"[hooks.state.'{scratch.root / path}:{':'.join(key)}']\ntrusted_hash = '{digest}'\n"
        for _, key, digest in codex.hook_hashes(json.loads(scratch.read(path)))
    )
