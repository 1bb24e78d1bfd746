"""`why`: the decisions in force behind a file or a line, each with how it is linked."""

import os
import re
from collections.abc import Iterable, Iterator

from whyso.base import files
from whyso.base.entries import Entry
from whyso.base.errors import RefusedError, UsageError
from whyso.base.layout import is_within
from whyso.base.vocabulary import Layer, State
from whyso.formats import mentions
from whyso.index.catalog import Catalog
from whyso.operations.history.git_dates import dated
from whyso.operations.workspace import Workspace

LINKED_BY = "Linked by"  # the field that says how

_Link = tuple[Entry, str]


def why(workspace: Workspace, target: str) -> list[Entry]:
    """The decisions behind `PATH` or `PATH:LINE`, the most closely linked first."""
    from whyso.operations.history import blame  # which imports git, and hooks need only `naming`

    path, line = _place(workspace, target)
    brought, old_names = blame.history(workspace, path, line)
    what = "this line" if line else "lines of this file"
    with workspace.index.open() as catalog:
        named = [link for name in (path, *old_names) for link in _named(catalog, name, is_old=name != path)]
        named.sort(key=lambda link: link[1].startswith("text"))
        by_commit = [
            (entry, f"commit {commit[:7]} brought both it and {what}")
            for commit, ids in brought.items()
            for identity in ids
            for entry in catalog.named(identity)[:1]
        ]
        by_commit += _citing(catalog, brought)
        links = by_commit + named if line else named + by_commit
        found = _in_force(catalog, [*links, *_in_folders(catalog, path)])
    if not found and not brought and not os.path.lexists(os.path.join(workspace.root, path)):
        raise RefusedError(f"There is no {path}, and no decision names it. Check the path.")
    return dated(workspace, found)


def naming(catalog: Catalog, path: str) -> list[Entry]:
    """The decisions in force that name a file, given relative to the root. It never starts git."""
    return _in_force(catalog, _named(catalog, path, is_old=False))


def _place(workspace: Workspace, target: str) -> tuple[str, str]:
    """A path from the root, and the lines as git spells them, if any."""
    given, lines = target, range(0)
    found = re.fullmatch(r"(?s)(.+?)(?:[:：]|#L)(\d{1,9})(?:-L?(\d{1,9})|:\d+)?", target)
    if found and not os.path.lexists(os.path.join(workspace.folder, target)):
        given, lines = found[1], range(int(found[2]), int(found[3] or found[2]) + 1)
        if not lines or not lines[0]:
            raise UsageError("Lines count from 1, as in `whyso why src/cache.py:12`.")
    if not given.strip() or "\0" in given:
        raise UsageError("Name a file, as in `whyso why src/cache.py:12`.")
    choices = [os.path.realpath(os.path.join(start, given)) for start in (workspace.folder, workspace.root)]
    absolute = next(filter(os.path.lexists, choices), choices[0])
    if not is_within(workspace.root, absolute):
        raise RefusedError(f"{given} is outside the project at {workspace.root}. Name one of its files.")
    path = workspace.layout.relative(absolute)
    if lines and os.path.exists(absolute):
        count = len(files.read_bytes(workspace.root, path).splitlines())
        if lines[0] > count:
            raise RefusedError(f"{path} has {count} lines, so there is no line {lines[0]}.")
    return path, f"{lines[0]},{lines[-1]}" if lines else ""


def _named(catalog: Catalog, path: str, *, is_old: bool) -> list[_Link]:
    whole, *endings = mentions.spellings_of(path)[0]
    name = f"{path}, its earlier name" if is_old else path
    ways = (f"Ref names {name}", f"Ref gives the end of {name}", f"text mentions {name}")
    links = [
        (entry, ways[0 if _refers_to(entry, [whole]) else 1 if _refers_to(entry, endings) else 2])
        for entry in reversed(catalog.naming(path))
    ]
    return sorted(links, key=lambda link: ways.index(link[1]))


def _in_folders(catalog: Catalog, path: str) -> Iterator[_Link]:
    """Only a `Ref` counts: prose names `src/` too freely."""
    for folder in reversed(mentions.spellings_of(path)[1]):
        for entry in reversed(catalog.naming(folder)):
            if _refers_to(entry, [folder]):
                yield entry, f"Ref names its folder {path[: len(folder)]}/"


def _refers_to(entry: Entry, names: list[str]) -> bool:
    only_ref = entry._replace(text="", fields={"Ref": entry.fields.get("Ref", "")})
    return not mentions.paths_named(only_ref).isdisjoint(names)


def _citing(catalog: Catalog, commits: Iterable[str]) -> Iterator[_Link]:
    for commit in commits:
        for entry in catalog.naming(commit[:7]):
            if any(map(commit.startswith, commits_cited(entry))):
                yield entry, f"Ref or evidence cites commit {commit[:7]}"


def commits_cited(entry: Entry) -> list[str]:
    cited = f"{entry.fields.get('Ref', '')} {entry.fields.get('Evidence', '')}"
    return re.findall(r"\b[0-9a-f]{7,64}\b", cited.lower())


def _in_force(catalog: Catalog, links: Iterable[_Link]) -> list[Entry]:
    """What stands for each linked entry now, once, with every way in which it is linked."""
    found: dict[str, Entry] = {}
    ways: dict[str, dict[str, str]] = {}
    for entry, how in links:
        # The common case needs no query, and a hook may have 200 entries to go through.
        stands = entry.listed and entry.state in (State.APPLIED, State.ASSUMED) and entry.layer != Layer.ADR
        for live in [entry] if stands and "Reopened by" not in entry.fields else catalog.live(entry):
            if live.state.is_current and live.listed:
                found.setdefault(live.id, live)
                through = "" if live.id == entry.id else f" (through {entry.id})"
                ways.setdefault(live.id, {}).setdefault(how, how + through)
    return [
        entry._replace(fields={**entry.fields, LINKED_BY: "; ".join(list(ways[identity].values())[:5])})
        for identity, entry in found.items()
    ]
