"""Passes GenericAgent's events to `whyso hook generic-agent`, and gives the model a `whyso` tool.

The project is GenericAgent's own folder, wherever the model works. Where whyso is missing, nothing happens.
"""

import atexit
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import uuid
from typing import Any

from agent_loop import StepOutcome  # type: ignore[import-not-found]
from plugins.hooks import register  # type: ignore[import-not-found]

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
PROGRAM = shutil.which("whyso", path=os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()]))
WATCHED_TOOLS = ("file_read", "file_write", "file_patch", "code_run", "whyso")
GUIDE = (
    "Run whyso's commands with the `whyso` tool. The skills log-decisions, daily-log and summary, each in "
    f"{os.path.join(ROOT, '.agents', 'skills', '<name>', 'SKILL.md')}, say what to record and when."
)
WORDS = 'The words after `whyso`, such as ["recall", "why five minutes?"]'
ARGUMENTS = {"arguments": {"type": "array", "items": {"type": "string"}, "description": WORDS}}
FUNCTION = {
    "name": "whyso",
    "description": "Decision memory: record, recall, note, wrap, resume, answer. Each takes --help.",
    "parameters": {"type": "object", "properties": ARGUMENTS, "required": ["arguments"]},
}
TOOL = {"type": "function", "function": FUNCTION}

Scope = dict[str, Any]


class Session:
    """One agent instance, with all of its tasks."""

    def __init__(self, folder: str) -> None:
        self.id = uuid.uuid4().hex
        self.folder = os.path.abspath(folder)
        self.briefing = self.send("start", source="startup").get("context", "")
        self.mention = ""
        self.is_denied = False
        atexit.register(self.send, "end")

    def run(self, arguments: list[str], stdin: str, seconds: int) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [str(PROGRAM), "-C", ROOT, *arguments],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
            env={**os.environ, "WHYSO_SESSION": self.id},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def send(self, event: str, **details: object) -> dict[str, str]:
        payload = json.dumps({"event": event, "session_id": self.id, "cwd": self.folder, **details})
        try:
            return dict(json.loads(self.run(["hook", "generic-agent"], payload, 10).stdout))
        except (OSError, TypeError, ValueError, subprocess.SubprocessError):
            return {}


def session_of(handler: Any) -> Session:
    if not hasattr(handler.parent, "whyso_session"):
        handler.parent.whyso_session = Session(handler.cwd)
    session: Session = handler.parent.whyso_session
    return session


def start_task(scope: Scope) -> None:
    handler, (system, user) = scope["handler"], scope["messages"]
    session = session_of(handler)
    # GenericAgent makes the system prompt and the handler afresh for every task.
    system["content"] += f"\n\n{session.briefing}\n{GUIDE}\n"
    handler.do_whyso = lambda arguments, response: run_tool(session, arguments)
    if TOOL not in scope["tools_schema"]:
        scope["tools_schema"].append(TOOL)
    if context := session.send("prompt", prompt=scope["user_input"]).get("context"):
        is_text = isinstance(user["content"], str)
        user["content"] += f"\n\n{context}" if is_text else [{"type": "text", "text": context}]


def words_of(arguments: Scope) -> list[str]:
    words = arguments.get("arguments")
    return [str(word) for word in words] if isinstance(words, list) else ["--help"]


def run_tool(session: Session, arguments: Scope) -> Any:
    try:
        done = session.run(words_of(arguments), "", 120)
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        return StepOutcome({"status": "error", "msg": str(error)}, next_prompt="\n")
    return StepOutcome({"exit_code": done.returncode, "output": done.stdout + done.stderr}, next_prompt="\n")


def call_of(scope: Scope) -> Scope:
    """The call as the hook needs it. A file's text or a script may stand in the reply, not the arguments."""
    name, reply = scope["tool_name"], scope["response"].content or ""
    given = {key: value for key, value in scope["args"].items() if not key.startswith("_")}
    if name == "whyso":
        name, given = "code_run", {"type": "bash", "script": shlex.join(["whyso", *words_of(given)])}
    fenced = re.findall(r"(?s)```[^\n]*\n(.*?)```", reply)
    if name == "file_write" and not given.get("content"):
        tagged = re.findall(r"(?s)<file_content[^>]*>(.*?)</file_content>", reply)
        given["content"] = (tagged or fenced or [""])[-1].strip()
    if name == "code_run":
        given["script"] = given.get("code") or given.get("script") or (fenced or [""])[-1]
    return {"tool_name": name, "tool_input": given}


def before_tool(scope: Scope) -> None:
    if scope["tool_name"] not in WATCHED_TOOLS:
        return
    handler, method = scope["self"], scope["method_name"]
    session = session_of(handler)
    answer = session.send("before", **call_of(scope))
    session.mention, session.is_denied = answer.get("context", ""), bool(answer.get("deny"))
    if session.is_denied:
        # A hook cannot refuse a call, so the refusal stands in for the tool, once.
        tool = getattr(handler, method)

        def refuse(arguments: Scope, response: object) -> Any:
            setattr(handler, method, tool)
            return StepOutcome({"status": "error", "msg": answer["deny"]}, next_prompt="\n")

        setattr(handler, method, refuse)


def after_tool(scope: Scope) -> None:
    handler, outcome = scope["self"], scope["ret"]
    session = session_of(handler)
    if scope["tool_name"] == "no_tool" and not outcome.next_prompt and not outcome.should_exit:
        reply = re.sub(r"(?s)<(thinking|summary)>.*?</\1>", "", scope["response"].content or "")
        if followup := session.send("stop", reply=reply.strip()).get("followup"):
            handler._done_hooks.append(followup)
    elif scope["tool_name"] in WATCHED_TOOLS and not session.is_denied:
        for context in (session.mention, session.send("after", **call_of(scope)).get("context")):
            if context and outcome.next_prompt:
                outcome.next_prompt += f"\n{context}\n"


if PROGRAM:
    register("agent_before")(start_task)
    register("tool_before")(before_tool)
    register("tool_after")(after_tool)
