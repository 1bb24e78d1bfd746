"""Approvals and switches by which a host skips whyso's hooks without a word. They are only read."""

import os
import tomllib
from collections.abc import Callable, Iterator
from typing import Any

from whyso.base.layout import ancestors
from whyso.operations.setup import jsonc
from whyso.operations.setup.json_edits import Document, JsonFile
from whyso.operations.setup.plan import Plan
from whyso.operations.setup.wiring import HOSTS

# Each is a cause and its remedy.
Outstanding = Iterator[tuple[str, str]]


def outstanding(host: str, plan: Plan) -> Outstanding:
    if host == "claude-code":
        yield from _claude(plan)
    elif host == "codex" and (HOSTS[host].is_installed() or os.environ.get("CODEX_HOME")):
        yield from _codex(plan.root)
    elif host == "gemini" and HOSTS[host].is_installed():
        yield from _gemini(plan.root)


def _claude(plan: Plan) -> Outstanding:
    for path in (".claude/settings.json", ".claude/settings.local.json"):
        settings = Document(plan, JsonFile(path), "").get((), dict)
        if settings.get("disableAllHooks"):
            yield f"{path} turns all hooks off.", "Remove disableAllHooks from it."
        if "whyso" in str(settings.get("disabledMcpjsonServers")):
            yield f"{path} turns the MCP server off.", "Remove whyso from disabledMcpjsonServers."


def _codex(root: str) -> Outstanding:
    home = os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    config = _user_file(os.path.join(home, "config.toml"), tomllib.loads)
    projects = {_same(path): entry for path, entry in _table(config, "projects").items()}
    if _table(projects, _same(root)).get("trust_level") != "trusted":
        yield "Codex has not been told to trust this project.", "Start `codex` here, and accept."
    hooks = _same(os.path.join(root, ".codex", "hooks.json"))
    # A key is the file's path, the event and two positions.
    if hooks not in {_same(key.rsplit(":", 3)[0]) for key in _table(_table(config, "hooks"), "state")}:
        yield "No hook of this project is approved, so Codex skips them.", "Approve them in Codex's `/hooks`."


def _gemini(root: str) -> Outstanding:
    home = os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~")
    rules = _user_file(os.path.join(home, ".gemini", "trustedFolders.json"), jsonc.loads)
    trusted = {
        _same(os.path.dirname(path) if rule == "TRUST_PARENT" else path)
        for path, rule in rules.items()
        if rule != "DO_NOT_TRUST"
    }
    if trusted.isdisjoint(ancestors(_same(root))) and os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") != "true":
        yield "Gemini CLI has not been told to trust this folder.", "Start `gemini` here, and accept."


def _user_file(path: str, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return dict(parse(file.read()))
    except (OSError, TypeError, ValueError):
        return {}


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    value = table.get(key)
    return value if isinstance(value, dict) else {}


def _same(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))
