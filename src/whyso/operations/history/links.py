"""The decisions that name a file: by its path, the end of it, a folder above it, or a glob."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from whyso.base.entries import Entry
from whyso.base.messages import tr
from whyso.base.vocabulary import Layer, State
from whyso.formats import mentions
from whyso.index.catalog import ANY_GLOB, Catalog
from whyso.operations.workspace import Workspace

LINKED_BY = "Linked by"  # the field that says how
_MOST_WAYS = 5
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}

Link = tuple[Entry, str]


def naming(workspace: Workspace, catalog: Catalog, path: str) -> list[Entry]:
    """The decisions in force on a file, given from the root, the most closely linked first.

    Git is started only for an entry that gives no more than the end of the path.
    """
    linker = Linker(workspace, catalog)
    return in_force(catalog, [*linker.by_name(path), *linker.by_scope(path)])


class Linker:
    """For one look at the project, at any number of its files."""

    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self._workspace, self._naming = workspace, cache(catalog.naming)

    def by_name(self, path: str, earlier_names: Sequence[str] = ()) -> list[Link]:
        """A `Ref` before a mention in the text, and then the newest first."""
        by_ref, by_text = [], []
        for name in (path, *earlier_names):
            shown = path if name == path else tr("{path}, its earlier name", path=name)
            for entry in reversed(self._naming(name)):
                spellings = _spellings_meaning(entry, name)
                if name.lower() not in spellings:
                    spellings = {each for each in spellings if not self._ends_another(each, path)}
                if name.lower() in spellings & _refs(entry):
                    by_ref.append((entry, tr("Ref names {name}", name=shown)))
                elif spellings & _refs(entry):
                    by_ref.append((entry, tr("Ref gives the end of {name}", name=shown)))
                elif spellings:
                    by_text.append((entry, tr("text mentions {name}", name=shown)))
        return by_ref + by_text

    def by_scope(self, path: str, earlier_names: Sequence[str] = ()) -> Iterator[Link]:
        """Only a `Ref` counts: prose names `src/` too freely."""
        for name in earlier_names:
            # A file that has left a folder is no longer under its decisions. One that moved with it is.
            if not os.path.isdir(os.path.join(self._workspace.root, os.path.dirname(name))):
                yield from self.by_scope(name)
        for entry in reversed(self._naming(ANY_GLOB)):
            if globs := [ref for ref in _refs(entry) if "*" in ref and matches_glob(ref, path)]:
                yield entry, tr("Ref has the pattern {glob}", glob=min(globs))
        for folder in reversed(mentions.spellings_of(path)[1]):
            for entry in reversed(self._naming(folder)):
                if folder in _refs(entry):
                    yield entry, tr("Ref names its folder {folder}/", folder=path[: len(folder)])

    def _ends_another(self, ending: str, path: str) -> bool:
        if os.path.isfile(os.path.join(self._workspace.root, ending)):
            return True
        return any(other != path for other in _ending_in(ending, self._files))

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        from whyso.operations.history.project_files import project_files  # which imports git

        return _by_bare_name(project_files(self._workspace))


def matches_glob(glob: str, path: str) -> bool:
    """As in `.gitignore`: a glob with no slash matches at any depth, and a folder covers what is in it."""
    if glob.count("*") > 8:  # backtracking would have no end
        return False
    pieces = re.split(r"(\*\*/?|[*?])", glob.lower().strip("/"))
    pattern = "".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces)
    return bool(re.fullmatch(("" if "/" in glob else "(?:.*/)?") + pattern + "(?:/.*)?", path.lower()))


def files_named(entry: Entry, paths: Iterable[str]) -> list[str]:
    """Those of a project's files that an entry names beyond doubt."""
    files, found = _by_bare_name(paths), []
    for name in sorted(mentions.paths_named(entry)):
        possible = _ending_in(name, files)
        meant = [path for path in possible if path.lower() == name] or possible
        if len(meant) == 1 and name in _spellings_meaning(entry, meant[0]):
            found += meant
    return list(dict.fromkeys(found))


def commits_cited(entry: Entry) -> list[str]:
    cited = f"{entry.fields.get('Ref', '')} {entry.fields.get('Evidence', '')}"
    return re.findall(r"\b[0-9a-f]{7,64}\b", cited.lower())


def in_force(catalog: Catalog, links: Iterable[Link]) -> list[Entry]:
    """What stands for each linked entry now, once, with every way in which it is linked."""
    found: dict[str, Entry] = {}
    ways: dict[str, dict[str, str]] = {}
    for entry, how in links:
        # The common case needs no query, and a hook may have 200 entries to go through.
        stands = entry.listed and entry.state in (State.APPLIED, State.ASSUMED) and entry.layer != Layer.ADR
        for live in [entry] if stands and "Reopened by" not in entry.fields else catalog.live(entry):
            if live.state.is_current and live.listed:
                found.setdefault(live.id, live)
                told = how if live.id == entry.id else tr("{how} (through {id})", how=how, id=entry.id)
                ways.setdefault(live.id, {}).setdefault(how, told)
    return [
        entry._replace(fields={**entry.fields, LINKED_BY: "; ".join([*ways[id].values()][:_MOST_WAYS])})
        for id, entry in found.items()
    ]


def _refs(entry: Entry) -> set[str]:
    return mentions.paths_named(entry._replace(text="", fields={"Ref": entry.fields.get("Ref", "")}))


def _spellings_meaning(entry: Entry, path: str) -> set[str]:
    """The entry's names that fit `path`. One that it also spells out as another file means that file."""
    refs, fitting = _refs(entry), set(mentions.spellings_of(path)[0])
    if path.lower() in refs:
        return {path.lower()}
    named = mentions.paths_named(entry)
    return {name for name in named & fitting if not any(n.endswith(f"/{name}") for n in named - fitting)}


def _by_bare_name(paths: Iterable[str]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for path in paths:
        grouped.setdefault(path.rpartition("/")[2].lower(), []).append(path)
    return grouped


def _ending_in(ending: str, files: dict[str, list[str]]) -> list[str]:
    return [
        path for path in files.get(ending.rpartition("/")[2], ()) if f"/{path.lower()}".endswith(f"/{ending}")
    ]
