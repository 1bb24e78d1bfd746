"""The parts of a set-up that are entries in a host's JSON settings."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from whyso.base.messages import tr, translatable
from whyso.operations.setup import jsonc
from whyso.operations.setup.plan import Plan, parse_json, unusable

Object = dict[str, Any]
SERVER, _HOOKS = translatable("MCP server"), translatable("hooks")
OWN_SERVER = translatable("Kept the MCP server `whyso` in {path}: its command is your own.")


class Document:
    """A settings file under edit. Objects and arrays come and go with what whyso puts in them."""

    def __init__(self, plan: Plan, path: str, skeleton: Object, what: str) -> None:
        self._plan, self._path, self._skeleton, self._what = plan, path, skeleton, what
        self._newline = plan.newline(path)
        self._is_new = not plan.read(path).strip()
        self._text = "{}" + self._newline if self._is_new else plan.read(path)

    def get(self, path: jsonc.Path, kind: type) -> Any:
        """The object or array at `path`, or None if there is none."""
        value: Any = parse_json(self._path, self._text)
        for depth, key in enumerate(path):
            self._expect(value, dict, path[:depth])
            if key not in value:
                return None
            value = value[key]
        self._expect(value, kind, path)
        return value

    def add(self, path: jsonc.Path, value: object, key: str | None = None) -> None:
        present = self.get(path, list if key is None else dict)
        if present is None:
            self.add(path[:-1], [value] if key is None else {key: value}, str(path[-1]))
            return
        if not present and not self._is_new and not (blanks := jsonc.inner(self._text, path)).strip():
            self._plan.found[self._name(path)] = blanks
        if not path and present and present == self._skeleton:
            self._plan.found[self._name(("skeleton",))] = ""
        for name, required in self._skeleton.items() if not path and not present else ():
            self._text = jsonc.append(self._text, (), required, name, self._newline)
        self._text = jsonc.append(self._text, path, value, key, self._newline)
        self._plan.write(self._path, self._text, self._what)

    def replace(self, path: jsonc.Path, value: object) -> None:
        self._text = jsonc.replace(self._text, path, value)
        self._plan.write(self._path, self._text, self._what)

    def remove(self, path: jsonc.Path) -> None:
        self._text, parent = jsonc.remove(self._text, path), path[:-1]
        is_skeleton = not parent and self.get((), dict) == self._skeleton
        if is_skeleton and self._plan.found.pop(self._name(("skeleton",)), None) is None:
            for name in reversed(self._skeleton):
                self._text = jsonc.remove(self._text, (name,))
        if not jsonc.inner(self._text, parent).strip():
            if (blanks := self._plan.found.pop(self._name(parent), None)) is not None:
                self._text = jsonc.with_inner(self._text, parent, blanks)
            elif parent:
                self.remove(parent)
            elif "/" not in self._text:  # no comment is left
                self._text = ""
        self._plan.write(self._path, self._text, self._what)

    def _name(self, path: jsonc.Path) -> str:
        return f"{self._path}#{'/'.join(map(str, path))}"

    def _expect(self, value: object, kind: type, path: jsonc.Path) -> None:
        place = ".".join(map(str, path))
        if kind is dict and not isinstance(value, dict):
            raise unusable(self._path, tr("{place} is not an object", place=place))
        if not isinstance(value, kind):
            raise unusable(self._path, tr("{place} is not a list", place=place))


def missing_settings(present: Any, wanted: Object) -> Object:
    """What an earlier release's server entry lacks. One with another command is the user's own."""
    is_ours = isinstance(present, dict) and present.get("command") == wanted["command"]
    return {key: value for key, value in wanted.items() if key not in present} if is_ours else {}


class Server(NamedTuple):
    """The MCP server. What its entry sets already is the user's to tune."""

    path: str
    skeleton: Object  # what the host wants in every such file
    table: str
    entry: Object

    def add(self, plan: Plan) -> None:
        document = Document(plan, self.path, self.skeleton, SERVER)
        present = document.get((self.table, "whyso"), dict)
        if present is None:
            document.add((self.table,), self.entry, "whyso")
        for key, value in missing_settings(present, self.entry).items():
            document.add((self.table, "whyso"), value, key)

    def remove(self, plan: Plan) -> None:
        document = Document(plan, self.path, self.skeleton, SERVER)
        entry = document.get((self.table, "whyso"), dict)
        if entry and entry.get("command") == self.entry["command"]:
            document.remove((self.table, "whyso"))
        elif entry:
            plan.note(tr(OWN_SERVER, path=self.path))


class Hooks(NamedTuple):
    """One entry for each event: a group of handlers, or for Cursor the handler itself. A tuned one stays."""

    path: str
    skeleton: Object
    entries: Mapping[str, Object]
    former_matchers: tuple[str, ...]

    def add(self, plan: Plan) -> None:
        document = Document(plan, self.path, self.skeleton, _HOOKS)
        for event, entry in self.entries.items():
            groups = document.get(("hooks", event), list) or []
            ours = next((at for at, command in _commands(groups) if _runs_whyso(command)), None)
            if ours is None:
                document.add(("hooks", event), entry)
            elif "matcher" in entry and groups[ours[0]].get("matcher") in self.former_matchers:
                if _is_alone(groups, ours):
                    document.replace(("hooks", event, ours[0], "matcher"), entry["matcher"])
                else:  # the user's handlers in that group keep their matcher
                    document.remove(("hooks", event, *ours))
                    document.add(("hooks", event), entry)

    def remove(self, plan: Plan) -> None:
        document = Document(plan, self.path, self.skeleton, _HOOKS)
        own = [command for _, command in _commands(list(self.entries.values()))]
        for event, groups in reversed((document.get(("hooks",), dict) or {}).items()):
            for at, command in reversed([*_commands(groups)]):
                if command in own:
                    document.remove(("hooks", event, *(at[:1] if _is_alone(groups, at) else at)))
                elif _runs_whyso(command):
                    plan.note(tr("Kept the whyso hooks in {path} whose command is your own.", path=self.path))


def _commands(groups: Any) -> Iterator[tuple[tuple[Any, ...], object]]:
    """Each handler's place in an event's list, with its command."""
    for position, group in enumerate(groups if isinstance(groups, list) else ()):
        if isinstance(group, dict) and "hooks" in group:
            yield from (((position, "hooks", *at), command) for at, command in _commands(group["hooks"]))
        elif isinstance(group, dict):
            yield (position,), group.get("command")


def _is_alone(groups: list[Any], at: tuple[Any, ...]) -> bool:
    return len(groups[at[0]].get("hooks", ())) < 2


def _runs_whyso(command: object) -> bool:
    return isinstance(command, str) and bool(re.search(r"""\bwhyso(?:\.exe)?["']? hook """, command))
