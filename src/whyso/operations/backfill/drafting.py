"""`backfill`: draft daily entries from transcripts, with no model. Nothing is drafted twice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from whyso.base import files, layout, secrets
from whyso.base.entries import Entry, derived_id
from whyso.base.errors import RefusedError, UnreadableError
from whyso.base.text import folded, tidy
from whyso.formats import daily
from whyso.formats.daily import Note
from whyso.hosts.common.transcript import AGENT, Place, Source
from whyso.index.catalog import Catalog, Filter
from whyso.operations import inputs
from whyso.operations.backfill import conclusions
from whyso.operations.daily import note_rules
from whyso.operations.daily.note import wants_chinese
from whyso.operations.lookup import transcripts
from whyso.operations.workspace import Workspace
from whyso.search.transcripts import exchanges
from whyso.search.transcripts.exchanges import Exchange

_KEPT_REPLIES = 5


class _Candidate(NamedTuple):
    origin: Entry  # the exchange, without its text
    note: Note

    @property
    def id(self) -> str:
        return derived_id("draft", self.origin.date, folded(self.note.conclusion))


def backfill(workspace: Workspace, *, since: str = "", dry_run: bool = False) -> list[Entry]:
    """Write a draft for each new conclusion in the project's transcripts, and return those, oldest first."""
    found = sorted(_candidates(workspace, inputs.day("since", since)), key=_age)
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
            added = {draft.id for draft in daily.parse_drafts(text, path)}
            whole = _parsed(workspace, path, secrets.mask(files.read(main_root, path)))
            written += [draft for draft in whole if draft.id in added]
        return written


def _age(candidate: _Candidate) -> tuple[str, str, str, int]:
    origin = candidate.origin
    return origin.date, origin.time, origin.path, origin.line


def _candidates(workspace: Workspace, since: str) -> Iterator[_Candidate]:
    from datetime import date

    scope, sources = transcripts.locate(workspace)
    sources = [source for source in sources if date.fromtimestamp(source.modified).isoformat() >= since]
    advance = workspace.index.check_cost(sum(source.size for source in sources), "reading transcripts")
    archived: set[str] = set()
    # Archives first, since a digest only stands in for a session that none of them has.
    for source in sorted(sources, key=lambda source: not source.path.endswith(".zip")):
        try:
            for opening, replies in _tasks(exchanges.read(source, scope, Place())):
                if not opening.is_digest:
                    archived.add(opening.member)
                elif opening.member and opening.member in archived:
                    continue
                if opening.moment >= since and (candidate := _judged(workspace, source, opening, replies)):
                    yield candidate
        except UnreadableError as error:
            workspace.warn(str(error))
        advance(source.size)


def _tasks(pieces: Iterable[Exchange]) -> Iterator[tuple[Exchange, list[str]]]:
    """Each of a person's prompts with its last replies, however many pieces they came in."""
    opening, replies = None, list[str]()
    for piece in pieces:
        if piece.has_prompt:
            if opening:
                yield opening, replies
            opening, replies = piece, []
        replies = [*replies, *(words for speaker, words in piece.said if speaker == AGENT)][-_KEPT_REPLIES:]
    if opening:
        yield opening, replies


def _judged(workspace: Workspace, source: Source, opening: Exchange, replies: list[str]) -> _Candidate | None:
    """The draft, if there is one that `accept` would take as it stands."""
    note = conclusions.pick(opening.said[0][1], replies)
    for version in (note, note._replace(background="")) if note else ():
        try:
            note_rules.enforce(version)
        except RefusedError:
            continue
        return _Candidate(opening.entry(source, workspace.layout)._replace(text=""), version)
    return None


def _new_by_file(workspace: Workspace, found: list[_Candidate]) -> dict[str, str]:
    """The text to add to each day's file of drafts."""
    with workspace.index.open() as catalog:
        known, reviewed = _already_there(catalog, found[0].origin.date)
    by_day: dict[str, list[_Candidate]] = defaultdict(list)
    for candidate in found:
        if known.isdisjoint((candidate.id, candidate.origin.id)):
            known.update((candidate.id, candidate.origin.id))
            by_day[candidate.origin.date].append(candidate)
    return {
        f"{layout.DRAFTS}/{day}.md": "\n".join(_rendered(workspace, candidate) for candidate in fresh)
        for day, candidates in by_day.items()
        if (fresh := _not_yet_logged(candidates, reviewed[day]))
    }


def _already_there(catalog: Catalog, since: str) -> tuple[set[str], dict[str, list[str]]]:
    """The ids of drafts and of their exchanges; and by day, what was logged without a draft."""
    known: set[str] = set()
    reviewed: dict[str, list[str]] = defaultdict(list)
    for draft in catalog.newest(Filter(layers=("backfill",))):
        known.update((draft.id, draft.fields.get("Source", "").partition(" ")[0]))
    for entry in catalog.newest(Filter(layers=("daily", "journal"), since=since)):
        if accepted := entry.fields.get("Accepts"):
            known.add(accepted)
        else:
            reviewed[entry.date].append(
                entry.choice if entry.layer == "daily" else f"{entry.title} {entry.choice}"
            )
    return known, reviewed


def _not_yet_logged(candidates: list[_Candidate], logged: list[str]) -> list[_Candidate]:
    if not logged:
        return candidates
    from whyso.search import similarity

    groups = similarity.groups([*logged, *(candidate.note.conclusion for candidate in candidates)])
    repeats = {at for group in groups if group[0] < len(logged) for at in group}
    return [candidate for at, candidate in enumerate(candidates, len(logged)) if at not in repeats]


def _rendered(workspace: Workspace, candidate: _Candidate) -> str:
    origin, note = candidate
    chinese = wants_chinese(workspace, note)
    # An accepted draft is logged on the day of its review, so its own day goes in the text.
    asked = "{} 的对话：{}" if chinese else "From a conversation on {}: {}"
    note = note._replace(background=asked.format(origin.date, note.background).rstrip(" :："))
    source = tidy(f"{origin.id} ({origin.fields['Host']}) {origin.path}:{origin.line}")
    moment = f"{origin.date} {origin.time}"
    # Shortened and rearranged, masked text can still read as a secret.
    return secrets.mask(
        daily.render(note, candidate.id, moment, chinese=chinese, status="draft", source=source)
    )


def _parsed(workspace: Workspace, path: str, text: str) -> list[Entry]:
    return daily.parse_drafts(
        text, workspace.layout.relative(layout.inside(workspace.layout.main_root, path))
    )
