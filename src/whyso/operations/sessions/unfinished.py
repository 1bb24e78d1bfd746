"""Which sessions are unfinished, across every agent. It reads the files, and needs no index."""

import os
import time
from functools import cache, partial
from typing import Any, NamedTuple

from whyso.base import secrets
from whyso.base.errors import UnreadableError
from whyso.base.text import shorten
from whyso.base.vocabulary import State
from whyso.formats.session import location, summary_table
from whyso.formats.session.blocks import HEADLESS, Block, SessionId, blocks, day_of
from whyso.formats.session.parse import Session
from whyso.operations.sessions import branches
from whyso.operations.sessions.store import Store, daily_file, index_file

# A quick survey reads an agent's older files only if its index does not have all their sessions closed.
_RECENT_FILES = 30
_DAY_SECONDS = 86_400


class FoundSession(NamedTuple):
    """A session as its block and the index have it."""

    identity: SessionId
    state: State | None  # the block's, which is trusted over the index's
    indexed: State | None  # None if the index has no row
    last_activity: float  # seconds since the epoch
    block: Block | None
    row: str
    store: Store

    @property
    def id(self) -> str:
        return str(self.identity)

    @property
    def problem(self) -> str:
        """no-block, no-status, not-indexed, mismatch, or empty."""
        if not self.block:
            return "no-block"
        if self.state == State.INCOMPLETE:
            return "no-status"
        if not self.indexed:
            return "" if self.state == State.COMPLETED else "not-indexed"
        return "mismatch" if (self.state == State.COMPLETED) != (self.indexed == State.COMPLETED) else ""

    @property
    def branch(self) -> str:
        return Session(self.block).branch if self.block and "分支" in self.block.text else ""

    @property
    def began(self) -> float:
        return _began(self.identity.day, self.block)

    @property
    def goal(self) -> str:
        goal = Session(self.block).summary if self.block else summary_table.summary_in(self.row)
        return shorten(secrets.safe(goal), 200)

    def to_json(self) -> dict[str, Any]:
        moment = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.last_activity))
        facts = {"id": self.id, "state": self.state or "", "index_state": self.indexed or ""}
        return {**facts, "problem": self.problem, "last_activity": moment}


class Survey(NamedTuple):
    unfinished: list[FoundSession]  # the latest first
    open_in_index: list[FoundSession]  # finished though the index says otherwise, or only in the index
    last_finished: FoundSession | None
    unreadable: list[str]  # why a file was passed over
    merged: list[FoundSession]  # never closed, but their branches were merged or deleted


def survey(store: Store, *, is_quick: bool = False) -> Survey:
    found: list[FoundSession] = []
    finished: list[FoundSession] = []
    unreadable: list[str] = []
    for each in (store, *store.others()):
        for agent in location.agents_in(each.home.active_root):
            open_ones, last = _of_agent(each, agent, unreadable, is_quick)
            found += open_ones
            finished += last
    found.sort(key=_recency, reverse=True)
    is_merged = cache(partial(branches.is_merged, store.workspace))
    open_ones = [each for each in found if each.block and each.state != State.COMPLETED]
    merged = {each.id: each for each in open_ones if each.branch and is_merged(each.branch, each.began)}
    return Survey(
        [each for each in open_ones if each.id not in merged],
        [each for each in found if not each.block or each.state == State.COMPLETED],
        max(finished, key=_recency, default=None),
        unreadable,
        list(merged.values()),
    )


def found_session(store: Store, identity: SessionId, block: Block | None, row: str) -> FoundSession:
    indexed = summary_table.state_in(row)
    moment = store.last_activity(identity) if block else 0
    state = block.state if block else indexed
    return FoundSession(identity, state, indexed, moment or _began(identity.day, block), block, row, store)


def _of_agent(
    store: Store, agent: str, unreadable: list[str], is_quick: bool
) -> tuple[list[FoundSession], list[FoundSession]]:
    """The sessions that either file holds open, and the last finished one if there is any."""

    def read(relative: str) -> str:
        try:
            return store.read(relative)
        except UnreadableError as error:
            unreadable.append(str(error))
            return ""

    rows = summary_table.last_rows(read(index_file(agent)))
    open_rows = {
        key for key, row in rows.items() if summary_table.state_in(row) not in (State.COMPLETED, None)
    }
    settled = {day for day, _ in rows} - {day for day, _ in open_rows} if is_quick else set()
    days = [
        day_of(name) for name in location.daily_names(store.absolute(f"{location.CLIENTS}/{agent}/tasks"))
    ]
    found, finished = [], {}
    for day in [day for day in days[:-_RECENT_FILES] if day not in settled] + days[-_RECENT_FILES:]:
        for block in blocks(read(daily_file(SessionId(agent, day, "")))):
            key = (day, block.number)
            if block.state == State.COMPLETED:
                finished[key] = block
            if key in open_rows or (key not in finished and block.number != HEADLESS):
                found.append(found_session(store, SessionId(agent, *key), block, rows.get(key, "")))
                open_rows.discard(key)
    found += [found_session(store, SessionId(agent, *key), None, rows[key]) for key in open_rows]
    if not finished:
        return found, []
    last = next(reversed(finished))
    if last in rows:  # the index knows the order in which they were closed
        last = next(key for key in reversed(rows) if key in finished)
    return found, [
        _dated_by_file(found_session(store, SessionId(agent, *last), finished[last], rows.get(last, "")))
    ]


def _dated_by_file(each: FoundSession) -> FoundSession:
    """Date a finished session by its file's last change, unless that came days later, as by a copy."""
    changed = os.path.getmtime(each.store.absolute(daily_file(each.identity)))
    return each._replace(last_activity=changed) if 0 < changed - each.last_activity < _DAY_SECONDS else each


def _began(day: str, block: Block | None) -> float:
    head = block.text[:300] if block else ""
    clock = head.partition(f"{day} ")[2][:5]
    hour, minute = (clock[:2], clock[3:]) if clock[2:3] == ":" else ("0", "0")
    try:
        return time.mktime((int(day[:4]), int(day[5:7]), int(day[8:]), int(hour), int(minute), 0, 0, 0, -1))
    except (ValueError, OverflowError):
        return 0


def _recency(each: FoundSession) -> tuple[float, int, str]:
    return each.last_activity, len(each.identity.number), each.id
