"""What the hooks remember of one conversation between events. Losing it costs at most a repeated hint."""

import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress

from whyso.base import files
from whyso.base.layout import state_file

_PREFIX = "conversation-"
_LIVE_SECONDS = 12 * 3600
_KEPT_SECONDS = 30 * 24 * 3600


class Conversation:
    def __init__(self, path: str = "") -> None:
        self.agent = ""
        self.summary = ""  # the id of its session summary, while that is open
        self.keeps_summary = True
        self.has_ended = False
        self.senders: dict[str, tuple[str, float]] = {}  # by kind of event: who sent it last, and when
        self.owes_briefing = False
        self.settings_fingerprint = 0
        self.hooks_off: list[str] = []  # as the settings with that fingerprint have them
        # By subagent, and under "" for the main agent: what it has been told, and what it has yet to hear.
        self.told: dict[str, list[str]] = {}
        self.held: dict[str, str] = {}
        self.began = 0.0
        self.earlier_ids: list[str] = []  # the newest entries when it began
        self.recorded_at: list[float] = []  # when it last wrote entries
        self.answered_at = 0.0  # when the person last answered the agent's question tool
        self.existed: dict[str, bool] = {}  # by file, before its first edit
        self.noted: dict[str, str] = {}  # the changes that the summary already lists
        # The turn in progress.
        self.prompt = ""
        self.reply = ""
        self.turn_began = 0.0
        self.turn_files: dict[str, str] = {}
        self.denials: dict[str, int] = {}
        self.asks = 0
        self.command_began = 0.0
        self.command_times: list[list[float]] = []  # when each shell command began and ended
        self.turn_log_size = -1
        # Work since the last judgment or reminder.
        self.has_ever_worked = False
        self.unjudged: dict[str, float] = {}  # when each file was last changed
        self.unjudged_lines = 0  # at least this many lines were changed
        self.has_committed = False
        self.settled_at = 0.0
        self.settled_log_size = -1
        self.was_reminded = False
        self._stored = self._restore(path) if path else ""
        self._path = path

    @classmethod
    def of(cls, root: str, session: str) -> "Conversation":
        return cls(file_of(root, session, "json"))

    @property
    def is_kept(self) -> bool:
        """Without memory there is no loop guard, so nothing may be said only once."""
        return bool(self._path)

    def has_told(self, listener: str, matter: str) -> bool:
        return _digest(matter) in self.told.get(listener, ())

    def tell_once(self, listener: str, matter: str) -> bool:
        """Whether the matter is new to this agent. From now on it is not."""
        is_new = not self.has_told(listener, matter)
        if is_new:
            self.told.setdefault(listener, []).append(_digest(matter))
        return is_new

    def store(self) -> None:
        text = json.dumps({name: value for name, value in vars(self).items() if name[0] != "_"})
        if self._path and text != self._stored:
            files.replace(self._path, text.encode(), 0o600, sync=False)
            self._stored = text

    def _restore(self, path: str) -> str:
        try:
            with open(path, encoding="utf-8") as file:
                text = file.read(10_000_000)
            stored = dict(json.loads(text))
        except (OSError, ValueError, TypeError):
            return ""
        for name, default in vars(self).items():
            if type(stored.get(name)) is type(default):
                setattr(self, name, stored[name])
        return text


def file_of(root: str, session: str, ending: str) -> str:
    return state_file(root, f"{_PREFIX}{_digest(session)}.{ending}")


def _digest(text: str) -> str:
    """Short, and safe to store even if the text holds a secret."""
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"


def live(root: str, session: str, agent: str = "") -> Conversation | None:
    """The conversation that a command or an MCP call belongs to, if hooks are following it."""
    if session:
        named = Conversation.of(root, session)
        # A server that outlived its conversation still has the old id in its environment.
        if not named.has_ended:
            return named if named.agent else None
        agent = named.agent
    return next((each for each in recent(root) if not each.has_ended and agent in ("", each.agent)), None)


def recent(root: str) -> Iterator[Conversation]:
    """Those of the last hours, the latest first."""
    paths = (path for age, path in _by_age(root) if age < _LIVE_SECONDS and path.endswith(".json"))
    return (found for found in map(Conversation, paths) if found.agent)


def forget_old(root: str) -> None:
    for age, path in _by_age(root):
        if age > _KEPT_SECONDS:
            os.unlink(path)


def _by_age(root: str) -> list[tuple[float, str]]:
    now = time.time()
    with os.scandir(os.path.dirname(state_file(root, _PREFIX))) as scan:
        ours = [item for item in scan if item.name.startswith((_PREFIX, "judged-")) and not item.is_symlink()]
    ages = []
    for item in ours:
        with suppress(FileNotFoundError):  # another hook has just replaced or removed it
            if item.is_file():
                ages.append((now - item.stat().st_mtime, item.path))
    return sorted(ages)
