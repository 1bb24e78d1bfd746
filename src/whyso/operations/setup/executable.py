"""Where the `whyso` program is, and whether a host that calls it by name will find it."""

import json
import os
import re
import shlex
from importlib import metadata
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from whyso.base import secrets
from whyso.base.programs import on_path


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
        cause = "`whyso` is not on the PATH, so the hooks do nothing and the MCP server cannot start."
    elif os.path.exists(os.path.join(os.path.dirname(folder), "pyvenv.cfg")):
        cause = (
            f"`whyso` is in a virtual environment ({folder}). A host that starts without it, as an editor "
            "does, will not find whyso."
        )
    else:
        return "", ""
    url = urlsplit(_origin().get("url", ""))
    source = shlex.quote(
        remote_source() or (url2pathname(url.path) if url.scheme == "file" else "./path/to/whyso")
    )
    start = f"Start the host with {folder} on its PATH, or install" if folder else "Install"
    return cause, f"{start} whyso for your user: `uv tool install {source}` (or `pipx install`)."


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
