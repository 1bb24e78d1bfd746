"""Where the `whyso` program is, whether a host that calls it by name will find it, and whether it works."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from whyso.base import secrets
from whyso.base.messages import tr
from whyso.base.programs import on_path
from whyso.base.version import VERSION

_SECONDS = 60


def own() -> str:
    """The `whyso` program of this installation; empty if it has none."""
    paths = (
        os.path.normpath(str(file.locate()))
        for distribution in metadata.distributions(name="whyso")
        for file in distribution.files or ()
        if file.name in ("whyso", "whyso.exe")
    )
    return next(filter(os.path.isfile, paths), "")


def reach_problem() -> tuple[str, str]:
    """Why a host may not find whyso, and the remedy. Both are empty if it will."""
    found = on_path("whyso")
    folder = os.path.dirname(found or own())
    if not found:
        cause = tr("`whyso` is not on the PATH, so the hooks do nothing and the MCP server cannot start.")
    elif os.path.exists(os.path.join(os.path.dirname(folder), "pyvenv.cfg")):
        cause = tr(
            "`whyso` is in a virtual environment ({folder}). A host that starts without it, as an editor "
            "does, will not find whyso.",
            folder=folder,
        )
    else:
        return "", ""
    url = urlsplit(_origin().get("url", ""))
    source = shlex.quote(
        remote_source() or (url2pathname(url.path) if url.scheme == "file" else "./path/to/whyso")
    )
    remedy = tr("Install whyso for your user: `uv tool install {source}` (or `pipx install`).", source=source)
    instead = tr("Or start the host with {folder} on its PATH.", folder=folder)
    return cause, f"{remedy} {instead}" if folder else remedy


def remote_source() -> str:
    """Where pip on another machine can get this very version; empty if it came from a local folder."""
    origin = _origin()
    url, vcs = urlsplit(origin.get("url", "")), origin.get("vcs_info")
    if not vcs or url.scheme == "file" or not url.hostname:
        return ""
    user = "git@" if url.scheme == "ssh" and url.username == "git" else ""
    source = f"{vcs['vcs']}+{url.scheme}://{user}{url.netloc.rpartition('@')[2]}{url.path}@{vcs['commit_id']}"
    if "subdirectory" in origin:
        source += f"#subdirectory={origin['subdirectory']}"
    is_plain = re.fullmatch(r"[\w+:/@.#=%~-]+", source) and not secrets.find(source)
    return source if is_plain else ""


def _origin() -> Any:
    """What the installer noted of where this whyso came from."""
    distribution = next(iter(metadata.distributions(name="whyso")), None)
    return json.loads((distribution and distribution.read_text("direct_url.json")) or "{}")


def fault_of(program: str) -> str:
    """What goes wrong when it is run as a host runs it; empty if nothing does."""
    client = {"name": "whyso-doctor", "version": VERSION}
    params = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    greeting = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.mkdir(os.path.join(folder, ".git"))  # so that no project above it is taken for the root
        Path(folder, ".git", "HEAD").write_text("ref: refs/heads/main\n", encoding="utf-8")
        start = {"hook_event_name": "SessionStart", "session_id": "doctor", "cwd": folder}
        try:
            if _first_line(folder, [program, "--version"], "").strip() != f"whyso {VERSION}":
                return tr(
                    "{program} does not run, or is another version than this one ({version}).",
                    program=program,
                    version=VERSION,
                )
            if "additionalContext" not in _first_line(folder, [program, "hook", "claude-code"], start):
                return tr("{program} gives no briefing when a session starts.", program=program)
            if "serverInfo" not in _first_line(folder, [program, "mcp"], greeting, stays_open=True):
                return tr("{program} does not answer as an MCP server.", program=program)
        except TimeoutError:
            return tr("{program} gave no answer in {seconds} seconds.", program=program, seconds=_SECONDS)
        except OSError as error:
            return tr("{program} does not run: {cause}.", program=program, cause=error.strerror)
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
