"""The parts of a set-up that are TOML: Codex's MCP server, and whyso's own team settings."""

from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from whyso.base.messages import tr, translatable
from whyso.operations.setup.json_edits import OWN_SERVER, SERVER, missing_settings
from whyso.operations.setup.plan import Plan, unusable
from whyso.operations.setup.text_edits import with_paragraph, without_paragraph

_TEAM_MODE = translatable("team mode")


class TomlServer(NamedTuple):
    path: str
    entry: dict[str, Any]

    def add(self, plan: Plan) -> None:
        document = _parse(plan, self.path)
        servers = self._servers(document)
        if "whyso" in servers:
            for key, value in missing_settings(servers["whyso"], self.entry).items():
                servers["whyso"][key] = value
            text = document.as_string()
        elif isinstance(servers, InlineTable):
            servers["whyso"] = self.entry
            text = document.as_string()
        else:
            # At the very end, where it cannot come between a comment and the table that it is about.
            text = with_paragraph(plan.read(self.path), self._table(), plan.newline(self.path))
        plan.write(self.path, text, SERVER)

    def remove(self, plan: Plan) -> None:
        document = _parse(plan, self.path)
        servers = self._servers(document)
        if not isinstance(entry := servers.get("whyso"), dict):
            return
        if entry.get("command") != self.entry["command"]:
            plan.note(tr(OWN_SERVER, path=self.path))
            return
        text, table = plan.read(self.path), self._table().replace("\n", plan.newline(self.path))
        if entry == self.entry and (start := ("\n" + text).find("\n" + table)) >= 0:
            text = without_paragraph(text, start, start + len(table))
        else:
            del servers["whyso"]
            text = document.as_string()
        plan.write(self.path, text, SERVER)

    def _table(self) -> str:
        return tomlkit.dumps({"mcp_servers": {"whyso": self.entry}}).strip()

    def _servers(self, document: tomlkit.TOMLDocument) -> dict[str, Any]:
        servers = document.get("mcp_servers", {})
        if not isinstance(servers, dict):
            raise unusable(self.path, tr("mcp_servers is not a table"))
        return servers


class TeamSettings(NamedTuple):
    path: str
    default_branch: str

    def add(self, plan: Plan) -> None:
        for name, value in (("default_branch", self.default_branch), ("team", True)):
            document = _parse(plan, self.path)
            if not (key := _spelling(document, name)):
                line = tomlkit.dumps({name: value}).replace("\n", plan.newline(self.path))
                plan.write(self.path, line + plan.read(self.path), _TEAM_MODE)
            elif document[key] != value:
                document[key] = value
                plan.write(self.path, document.as_string(), _TEAM_MODE)
            elif name != "team" and not document.get(_spelling(document, "team")):
                plan.found[f"{self.path}#{name}"] = ""

    def remove(self, plan: Plan) -> None:
        document = _parse(plan, self.path)
        if not document.get(_spelling(document, "team")):
            return
        for name in ("team", "default_branch"):
            if (key := _spelling(document, name)) and plan.found.pop(f"{self.path}#{name}", None) is None:
                del document[key]
        plan.write(self.path, document.as_string(), _TEAM_MODE)


def _spelling(document: tomlkit.TOMLDocument, name: str) -> str:
    return next((key for key in document if key.lower().replace("-", "_") == name), "")


def _parse(plan: Plan, path: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(plan.read(path))
    except (TOMLKitError, RecursionError) as error:
        raise unusable(
            path, tr("it is not valid TOML (line {line})", line=getattr(error, "line", 1))
        ) from None
