"""`why`: the decisions in force behind a file or a line, each with how it is linked."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from whyso.base import files, secrets
from whyso.base.entries import Entry
from whyso.base.errors import RefusedError, UsageError
from whyso.base.layout import STAGED_JOURNAL, TEAM_STAGING, is_within
from whyso.formats import mentions
from whyso.index.catalog import Catalog
from whyso.operations.history.git_dates import dated, origins
from whyso.operations.workspace import Workspace

LINKED_BY = "Linked by"  # the field that says how
_NOT_IN_FORCE = ("superseded", "rejected", "incomplete")
_HASH = r"\b[0-9a-f]{7,64}\b"
_MOST_TOUCHED_FILES = 100

_Link = tuple[Entry, str]


class Commit(NamedTuple):
    hash: str
    date: str
    subject: str


class Touched(NamedTuple):
    files: list[str]
    commits: list[Commit]


def why(workspace: Workspace, target: str) -> list[Entry]:
    """The decisions behind `PATH` or `PATH:LINE`, the most closely linked first."""
    path, line = _place(workspace, target)
    brought, old_names = _history(workspace, path, line)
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


def touched(workspace: Workspace, entry: Entry) -> Touched:
    """The files that a decision names or came with, and the commits that it cites or came in."""
    from whyso.base import git

    named, root = mentions.paths_named(entry), workspace.root
    if not workspace.layout.git_dir:
        words = re.findall(r"[\w.@+/-]+", entry.text)
        here = {w for word in words if (w := word.rstrip(".")).lower() in named and not w.startswith("/")}
        return Touched(sorted(w for w in here if ".." not in w and os.path.isfile(os.path.join(root, w))), [])
    listed = git.paths(root, "ls-files", "--cached", "--others", "--exclude-standard")
    found = [path for path in listed if not named.isdisjoint(mentions.spellings_of(path)[0])]
    # A folded entry came first in a staged file.
    staged = ("log", "--full-history", "--format=%H", f"-S{entry.id}", "--", STAGED_JOURNAL, TEAM_STAGING)
    first = [*git.lines(root, *staged)][-1:] or [origins(workspace, [entry])[0].commit]
    cited = [git.commit_of(root, name) for name in _hashes_in(entry)[:10]]
    commits = []
    for commit in dict.fromkeys(filter(None, first + cited)):
        shown = git.paths(root, "show", "--format=%as %s", "--name-only", "--no-renames", commit, "--")
        commits.append(Commit(commit, shown[0][:10], _readable(shown[0][11:])))
        found += [path.lstrip("\n") for path in shown[1:] if len(shown) <= _MOST_TOUCHED_FILES]
    from whyso.formats.kinds import kind_of

    return Touched(
        [path for path in dict.fromkeys(found) if not kind_of(path)][:_MOST_TOUCHED_FILES], commits
    )


def _readable(text: str) -> str:
    return secrets.safe(text.encode(errors="replace").decode())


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


def _history(workspace: Workspace, path: str, line: str) -> tuple[dict[str, list[str]], list[str]]:
    """The commits that brought the lines, newest first, with their entries; and the file's earlier names."""
    if not workspace.layout.git_dir or os.path.isdir(os.path.join(workspace.root, path)):
        return {}, []
    from threading import Thread

    from whyso.operations.history import blame

    runs: list[blame.Run] = []
    blaming = Thread(target=lambda: runs.extend(blame.blame(workspace.root, path, line)))
    blaming.start()
    names = blame.earlier_names(workspace.root, path)
    blaming.join()
    commits = dict.fromkeys(run.commit for run in runs if run.commit)
    return blame.entries_brought(workspace, commits), names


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
            if any(map(commit.startswith, _hashes_in(entry))):
                yield entry, f"Ref or evidence cites commit {commit[:7]}"


def _hashes_in(entry: Entry) -> list[str]:
    return re.findall(_HASH, f"{entry.fields.get('Ref', '')} {entry.fields.get('Evidence', '')}".lower())


def _in_force(catalog: Catalog, links: Iterable[_Link]) -> list[Entry]:
    """What stands for each linked entry now, once, with every way in which it is linked."""
    found: dict[str, Entry] = {}
    ways: dict[str, dict[str, str]] = {}
    for entry, how in links:
        stands = entry.listed and entry.state in ("applied", "assumed") and "Reopened by" not in entry.fields
        for live in [entry] if stands and entry.layer != "adr" else catalog.live(entry):
            if live.state not in _NOT_IN_FORCE and live.listed:
                found.setdefault(live.id, live)
                through = "" if live.id == entry.id else f" (through {entry.id})"
                ways.setdefault(live.id, {}).setdefault(how, how + through)
    return [
        entry._replace(fields={**entry.fields, LINKED_BY: "; ".join(list(ways[identity].values())[:5])})
        for identity, entry in found.items()
    ]
