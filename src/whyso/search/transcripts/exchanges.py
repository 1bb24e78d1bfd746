"""A transcript as exchanges: a prompt with its replies, masked, and only those made in this project.

A long exchange comes in several pieces. Reading from any piece's place gives that piece and the later ones
exactly as reading the whole does, which is what lets the index read only what is new.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import dropwhile, islice
from typing import NamedTuple

from whyso import hosts
from whyso.base import limits, secrets
from whyso.base.entries import Entry, derived_id
from whyso.base.errors import UnreadableError
from whyso.base.layout import Layout, is_within
from whyso.base.text import shorten, tidy
from whyso.base.vocabulary import Layer, State
from whyso.hosts.common.project_scope import Scope
from whyso.hosts.common.transcript import USER, Place, Source, Turn

ASKING_NOW = "Unanswered"
_ASKING = r"(?i)[?？吗哪]|怎么|什么|^(?:why|what|when|how|which|did)\b"
_LOOKING = r"(?i)let me|i(?:'ll| will|’ll)|checking|searching|looking|让?我先?[来查看搜]"
_JUST_NOW = timedelta(minutes=10)
_FULL_PIECE = 4_000
_LONGEST_TURN = 16_000
_PARENT = "Parent agent"


class Exchange(NamedTuple):
    id: str
    moment: str  # local, as YYYY-MM-DD HH:MM:SS
    place: Place
    said: list[tuple[str, str]]  # speakers and their words
    member: str
    is_digest: bool

    @property
    def text(self) -> str:
        return "\n\n".join(f"{speaker}: {words}" for speaker, words in self.said)

    @property
    def words(self) -> str:
        return "\n".join(words for _, words in self.said)

    @property
    def has_prompt(self) -> bool:
        return self.said[0][0] == USER

    @property
    def is_asking_now(self) -> bool:
        """Whether it is a fresh question, on which the agent has at most set out."""
        is_fresh = self.has_prompt and self.moment > str(datetime.now() - _JUST_NOW)
        is_question = is_fresh and bool(re.search(_ASKING, self.said[0][1]))
        return is_question and all(re.match(_LOOKING, words) for _, words in self.said[1:])

    def entry(self, source: Source, where: Layout) -> Entry:
        """The path is absolute unless the transcript is in the project."""
        path = where.relative(source.path) if is_within(where.root, source.path) else source.path
        fields = {"Host": source.host, "Session": secrets.mask(tidy(self.member or source.session))}
        if self.is_asking_now:
            fields[ASKING_NOW] = "yes"
        if self.is_digest:
            fields["Digest"] = "shortened; not the exact words"
        date, time = self.moment.split()
        place = (date, path, self.place.line)
        title = shorten(self.said[0][1][:400], 80)
        return Entry(self.id, "", Layer.RAW, State.DRAFT, title, *place, self.text, fields, time=time)


def read(source: Source, scope: Scope, start: Place) -> Iterator[Exchange]:
    try:
        asker = _PARENT if hosts.is_subagent(source) else USER
        yield from _grouped(_cleaned(hosts.turns(source, start), scope), source, asker)
    except FileNotFoundError:
        return  # hosts delete old transcripts whenever they start
    except OSError as error:
        raise UnreadableError(
            "Cannot read {path}: {cause}. It is left out.", path=source.path, cause=error.strerror
        ) from error


def last(source: Source, scope: Scope, n: int) -> list[Exchange]:
    """The last `n`, oldest first, parsing no more of the file's end than it takes."""
    reach = limits.MB
    while source.is_lines and reach * 2 < source.size:
        found = read(source, scope, _line_after(source.path, source.size - reach))
        # What comes before the second prompt may depend on lines that were not read.
        whole = dropwhile(lambda each: not each.has_prompt, islice(found, 1, None))
        if len(kept := deque(whole, n)) == n:
            return list(kept)
        reach *= 8
    return list(deque(read(source, scope, Place()), n))


def _line_after(path: str, offset: int) -> Place:
    place, done = Place(), 0
    with open(path, "rb") as file:
        while done < offset and (block := file.read(256 * limits.KB)):
            if breaks := block.count(b"\n"):
                place = Place(done + block.rindex(b"\n") + 1, place.line + breaks)
            done += len(block)
    return place


def _cleaned(turns: Iterable[Turn], scope: Scope) -> Iterator[Turn]:
    """An exchange belongs where its prompt was given, wherever the agent went to answer it."""
    is_ours = None
    for turn in turns:
        if turn.speaker == USER and turn.folder:
            is_ours = scope.owns(turn.folder)
        if is_ours is not False and (text := secrets.mask(tidy(turn.text))):
            yield turn._replace(text=text)


def _grouped(turns: Iterable[Turn], source: Source, asker: str) -> Iterator[Exchange]:
    current, size = None, 0
    for turn in turns:
        is_prompt, is_cut = turn.speaker == USER, len(turn.text) > _LONGEST_TURN
        for number, words in enumerate(_cut(turn.text)):
            if not current or is_prompt or is_cut or size > _FULL_PIECE or turn.member != current.member:
                if current:
                    yield current
                current, size = _opened_by(turn, number, source), 0
            current.said.append((asker if is_prompt else turn.speaker, words))
            size += len(words)
    if current:
        yield current


def _cut(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _LONGEST_TURN:
        first, limit = start + _LONGEST_TURN // 2, start + _LONGEST_TURN
        breaks = (text.rfind(mark, first, limit) + 1 for mark in "\n 。")
        end = next(filter(None, breaks), limit)
        yield text[start:end]
        start = end
    yield text[start:]


def _opened_by(turn: Turn, number: int, source: Source) -> Exchange:
    where = f"{source.session}:{turn.place.line}" if source.session or not turn.time else ""
    identity = derived_id(source.host, ascii(where + turn.time), turn.text[:200], str(number))
    try:
        moment = datetime.fromisoformat(turn.time).astimezone()
    except (ValueError, OverflowError, OSError):
        moment = datetime.fromtimestamp(source.modified)
    return Exchange(identity, moment.isoformat(" ")[:19], turn.place, [], turn.member, turn.is_digest)
