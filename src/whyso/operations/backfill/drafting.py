"""`backfill`: draft daily entries from transcripts, with no model. Nothing is drafted twice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from whyso.base import files, layout, secrets
from whyso.base.entries import Entry, derived_id
from whyso.base.errors import RefusedError, UnreadableError
from whyso.base.messages import tr
from whyso.base.text import folded, tidy
from whyso.base.vocabulary import OWN_LAYERS, Layer
from whyso.formats import daily, kinds
from whyso.formats.daily import Note
from whyso.hosts.common.transcript import AGENT, ANSWER, PLAN, Place
from whyso.index.catalog import Catalog, Filter
from whyso.operations import inputs
from whyso.operations.backfill import conclusions
from whyso.operations.daily import note_rules
from whyso.operations.daily.note import said_in
from whyso.operations.lookup import transcripts
from whyso.operations.workspace import Workspace
from whyso.search import similarity
from whyso.search.transcripts import exchanges
from whyso.search.transcripts.exchanges import Exchange

_KEPT_REPLIES = 5


class _Draft(NamedTuple):
    origin: Entry  # the exchange, without its text
    note: Note

    @property
    def id(self) -> str:
        return derived_id("draft", self.origin.date, folded(self.note.conclusion))


def backfill(workspace: Workspace, *, since: str | date = "", dry_run: bool = False) -> list[Entry]:
    """Write a draft for each new conclusion in the project's transcripts, and return those, oldest first."""
    found = sorted(_drafts(workspace, inputs.day("since", since)), key=_age)
    if not found:
        return []
    if dry_run:
        days = _new_by_file(workspace, found)
        return [draft for path, text in days.items() for draft in _parsed(workspace, path, text)]
    main_root = workspace.layout.main_root
    with files.write_lock(main_root):
        written: list[Entry] = []
        for path, text in _new_by_file(workspace, found).items():
            layout.private_folder(main_root, layout.DRAFTS)
            files.append(main_root, path, text)
            added = {draft.id for draft in _parsed(workspace, path, text)}
            whole = _parsed(workspace, path, secrets.mask(files.read(main_root, path)))
            written += [draft for draft in whole if draft.id in added]
        return written


def _age(draft: _Draft) -> tuple[str, str, str, int]:
    origin = draft.origin
    return origin.date, origin.time, origin.path, origin.line


def _drafts(workspace: Workspace, since: str) -> Iterator[_Draft]:
    scope, sources = transcripts.locate(workspace)
    sources = [source for source in sources if date.fromtimestamp(source.modified).isoformat() >= since]
    advance = workspace.index.check_cost(sum(source.size for source in sources), tr("reading transcripts"))
    archived: set[str] = set()
    # Archives first, since a digest only stands in for a session that none of them has.
    for source in sorted(sources, key=lambda source: not source.path.endswith(".zip")):
        try:
            for piece, note in _notes(exchanges.read(source, scope, Place())):
                if not piece.is_digest:
                    archived.add(piece.member)
                elif piece.member and piece.member in archived:
                    continue
                if note and piece.moment >= since and (note := _acceptable(note)):
                    yield _Draft(piece.entry(source, workspace.layout)._replace(text=""), note)
        except UnreadableError as error:
            workspace.warn(str(error))
        advance(source.size)


def _notes(pieces: Iterable[Exchange]) -> Iterator[tuple[Exchange, Note | None]]:
    """What the user answered or approved, and what each prompt's last replies conclude, with its piece."""
    opening, replies = None, list[str]()
    for piece in pieces:
        if piece.has_prompt:
            if opening:
                yield opening, conclusions.pick(opening.said[0][1], replies)
            opening, replies = piece, []
        for speaker, words in piece.said:
            if speaker == AGENT:
                replies = [*replies[-_KEPT_REPLIES:], words]
            elif speaker == ANSWER:
                yield from ((piece, conclusions.from_answer(line)) for line in words.split("\n"))
            elif speaker == PLAN:
                yield piece, conclusions.from_plan(words)
    if opening:
        yield opening, conclusions.pick(opening.said[0][1], replies)


def _acceptable(note: Note) -> Note | None:
    """The version of it that `accept` would take as it stands, if there is one."""
    for version in (note, note._replace(background="")):
        with suppress(RefusedError):
            note_rules.enforce(version)
            return version
    return None


def _new_by_file(workspace: Workspace, found: list[_Draft]) -> dict[str, str]:
    """The text to add to each day's file of drafts."""
    with workspace.index.open() as catalog:
        known, reviewed = _already_there(catalog, found[0].origin.date)
    by_day: dict[str, list[_Draft]] = defaultdict(list)
    for draft in found:
        # An exchange has one conclusion, however it grows, but may hold several answers and a plan.
        keys = (draft.id,) if draft.note.tags else (draft.id, draft.origin.id)
        if known.isdisjoint(keys):
            known.update(keys)
            by_day[draft.origin.date].append(draft)
    return {
        f"{layout.DRAFTS}/{day}.md": "\n".join(_rendered(workspace, draft) for draft in fresh)
        for day, drafts in by_day.items()
        if (fresh := _not_yet_logged(drafts, reviewed[day]))
    }


def _already_there(catalog: Catalog, since: str) -> tuple[set[str], dict[str, list[str]]]:
    """The ids of drafts and of their exchanges; and by day, what was logged without a draft."""
    known: set[str] = set()
    reviewed: dict[str, list[str]] = defaultdict(list)
    for draft in catalog.newest(Filter([Layer.BACKFILL])):
        known.add(draft.id)
        if not daily.note_of(draft).tags:
            known.add(draft.fields.get("Source", "").partition(" ")[0])
    for entry in catalog.newest(Filter(OWN_LAYERS, since=since)):
        if accepted := entry.fields.get("Accepts"):
            known.add(accepted)
        else:
            said = entry.choice if entry.layer == Layer.DAILY else f"{entry.title} {entry.choice}"
            reviewed[entry.date].append(said)
    return known, reviewed


def _not_yet_logged(drafts: list[_Draft], logged: list[str]) -> list[_Draft]:
    if not logged:
        return drafts
    groups = similarity.groups([*logged, *(draft.note.conclusion for draft in drafts)])
    repeats = {at for group in groups if group[0] < len(logged) for at in group}
    return [draft for at, draft in enumerate(drafts, len(logged)) if at not in repeats]


def _rendered(workspace: Workspace, draft: _Draft) -> str:
    origin, note = draft
    chinese = workspace.settings.wants_chinese(said_in(note))
    # An accepted draft is logged on the day of its review, so its own day goes in the text.
    with workspace.speaking(said_in(note)):
        asked = tr("From a conversation on {date}: {asked}", date=origin.date, asked=note.background)
    note = note._replace(background=asked.rstrip(" :："))
    source = tidy(f"{origin.id} ({origin.fields['Host']}) {origin.path}:{origin.line}")
    moment = f"{origin.date} {origin.time}"
    # Shortened and rearranged, masked text can still read as a secret.
    return secrets.mask(daily.render(note, draft.id, moment, chinese=chinese, status="draft", source=source))


def _parsed(workspace: Workspace, path: str, text: str) -> list[Entry]:
    absolute = layout.inside(workspace.layout.main_root, path)
    return kinds.DRAFT.parse(text, workspace.layout.relative(absolute), 1)
