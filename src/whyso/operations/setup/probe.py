"""Trying the `whyso` that hosts will run, as they run it, in a project that is thrown away."""

import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from whyso.base.version import VERSION

_SECONDS = 60
_GREETING = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "whyso-doctor", "version": VERSION},
    },
}


def fault_of(program: str) -> str:
    """What is wrong, as the rest of a sentence about the program; empty if nothing is."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.mkdir(os.path.join(folder, ".git"))  # so that no project above it is taken for the root
        start = {
            "hook_event_name": "SessionStart",
            "source": "startup",
            "session_id": "doctor",
            "cwd": folder,
        }
        try:
            if _first_line(folder, [program, "--version"], "").strip() != f"whyso {VERSION}":
                return f"does not run, or is another version than this one ({VERSION})."
            if "additionalContext" not in _first_line(folder, [program, "hook", "claude-code"], start):
                return "gives no briefing when a session starts."
            if "serverInfo" not in _first_line(folder, [program, "mcp"], _GREETING, stays_open=True):
                return "does not answer as an MCP server."
        except TimeoutError:
            return f"gave no answer in {_SECONDS} seconds."
        except OSError as error:
            return f"does not run: {error.strerror}."
    return ""


def _first_line(folder: str, command: list[str], message: object, *, stays_open: bool = False) -> str:
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with (
        subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=nowhere, bufsize=0) as process,
        ThreadPoolExecutor(1) as reader,
    ):
        assert process.stdin and process.stdout
        try:
            with suppress(BrokenPipeError):  # it has ended without reading
                process.stdin.write(json.dumps(message).encode() + b"\n")
            if not stays_open:
                process.stdin.close()
            return reader.submit(process.stdout.readline).result(_SECONDS).decode(errors="replace")
        finally:
            process.kill()
