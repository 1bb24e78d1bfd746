"""Putting transcripts where each host keeps them, from captured samples or from a list of exchanges."""

import json
import re
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

from support import paths

FIXTURES = paths.FIXTURES / "transcripts"
HOSTS = ("claude-code", "codex", "gemini", "opencode", "cursor", "copilot", "qwen", "codebuddy")
WHEN = "2026-03-14T12:00:00.000Z"
_OPENCODE = """
CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, time_created, time_updated);
CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);
"""


def path_of(host, folder, session="s1"):
    home = Path.home()
    if host == "claude-code":
        path = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(folder)) / f"{session}.jsonl"
    elif host in ("qwen", "codebuddy"):
        project = home / f".{host}/projects" / re.sub("[^A-Za-z0-9]", "-", str(folder))
        path = project / (f"chats/{session}.jsonl" if host == "qwen" else f"{session}.jsonl")
    elif host == "copilot":
        path = home / f".copilot/session-state/{session}/events.jsonl"
    elif host == "codex":
        path = home / f".codex/sessions/2026/03/14/rollout-2026-03-14T12-00-00-{session}.jsonl"
    elif host == "cursor":
        slug = re.sub(r"[/\\.:]+", "-", str(folder)).lstrip("-")
        path = home / ".cursor/projects" / slug / f"agent-transcripts/{session}/{session}.jsonl"
    elif host == "gemini":
        project = home / ".gemini/tmp" / f"{folder.name}-{len(folder.parts)}"
        project.mkdir(parents=True, exist_ok=True)
        (project / ".project_root").write_text(str(folder), encoding="utf-8")
        path = project / f"chats/session-2026-03-14T12-00-{session[:8]}.jsonl"
    else:
        path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def say(host, folder, *texts, session="s1", when=WHEN):
    """Add a prompt, its reply, a prompt and so on to a session. None skips a turn."""
    path = path_of(host, folder, session)
    turns = [(at % 2 == 0, text) for at, text in enumerate(texts) if text is not None]
    if host == "opencode":
        _say_in_opencode(path, folder, session, turns)
        return path
    size = path.stat().st_size if path.exists() else 0
    rows = [
        _row(host, folder, by_user, text, when, f"{size}-{at}") for at, (by_user, text) in enumerate(turns)
    ]
    if host == "codex":
        rows.insert(0, {"type": "turn_context" if size else "session_meta", "payload": {"cwd": str(folder)}})
    if host == "copilot" and not size:
        rows.insert(0, {"type": "session.start", "data": {"context": {"cwd": str(folder)}}})
    with path.open("a", encoding="utf-8", newline="") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def install_sample(host, folder):
    """The captured session, with its subagent's."""
    path = path_of(host, folder)
    if host == "opencode":
        with closing(sqlite3.connect(path)) as database, database:
            database.executescript(_OPENCODE)
            for each in map(json.loads, _sample(host, folder).splitlines()):
                row = {
                    key: json.dumps(value) if key == "data" else value for key, value in each["row"].items()
                }
                marks = ",".join("?" * len(row))
                database.execute(
                    f"INSERT INTO {each['table']} ({','.join(row)}) VALUES ({marks})", [*row.values()]
                )
        return path
    children = {"claude-code": "s1/subagents/agent-1.jsonl", "gemini": "s1/child.jsonl"}
    child = path.parent / children.get(host, "rollout-2026-03-14T12-00-01-child.jsonl")
    child.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_sample(host, folder).encode())
    child.write_bytes(_sample(f"{host}-subagent", folder).encode())
    return path


def _sample(name, folder):
    text = (FIXTURES / f"{name}.jsonl").read_text(encoding="utf-8")
    return text.replace("/home/dev/project", json.dumps(str(folder))[1:-1])


def _row(host, folder, by_user, text, when, identity):
    role = "user" if by_user else "assistant"
    if host == "claude-code":
        content = text if by_user else [{"type": "text", "text": text}]
        return {"type": role, "message": {"content": content}, "timestamp": when, "cwd": str(folder)}
    if host == "codex":
        item = {"type": "UserMessage" if by_user else "AgentMessage", "content": [{"text": text}]}
        return {"timestamp": when, "type": "event_msg", "payload": {"type": "item_completed", "item": item}}
    if host == "copilot":
        return {"type": f"{role}.message", "data": {"content": text}, "timestamp": when}
    if host == "qwen":
        return {"type": role, "message": {"parts": [{"text": text}]}, "timestamp": when, "cwd": str(folder)}
    if host == "codebuddy":
        content = [{"type": "input_text" if by_user else "output_text", "text": text}]
        time = datetime.fromisoformat(when).timestamp() * 1000
        return {"type": "message", "role": role, "content": content, "timestamp": time, "cwd": str(folder)}
    if host == "gemini":
        return {"id": identity, "timestamp": when, "type": "user" if by_user else "gemini", "content": text}
    if by_user:
        text = f"<attached_files>CTX_file</attached_files>\n<user_query>\n{text}\n</user_query>"
    tool = {"type": "tool_use", "name": "Shell", "input": {"command": "echo hello"}}
    return {"role": role, "message": {"content": [{"type": "text", "text": text}, tool]}}


def _say_in_opencode(path, folder, session, turns):
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_OPENCODE)
        database.execute("INSERT OR IGNORE INTO session VALUES (?, NULL, ?, 0, 0)", (session, str(folder)))
        (count,) = database.execute("SELECT count(*) FROM message").fetchone()
        for at, (by_user, text) in enumerate(turns, count):
            time, role = 1773489600000 + at, {"role": "user" if by_user else "assistant"}
            part = json.dumps({"type": "text", "text": text})
            database.execute(
                "INSERT INTO message VALUES (?,?,?,?,?)", (at, session, time, time, json.dumps(role))
            )
            database.execute("INSERT INTO part VALUES (?,?,?,?,?,?)", (at, at, session, time, time, part))
