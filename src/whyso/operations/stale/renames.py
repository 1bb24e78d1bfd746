"""A decision still governs its files and folders after they are renamed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from whyso.base.entries import Entry
from whyso.operations.history.links import matches_glob
from whyso.operations.stale import anchors, survey
from whyso.operations.workspace import Workspace


def followed(workspace: Workspace, entries: Sequence[Entry]) -> list[Entry]:
    """Each entry with the present names added to its `Ref`. Call it with the index closed."""
    missing = {e.id: anchors.missing_paths(workspace.root, e) for e in entries if "Ref" in e.fields}
    if not (workspace.layout.git_dir and any(missing.values())):
        return list(entries)
    moved = survey.covering(workspace, (path for paths in missing.values() for path in paths)).moved

    def with_new_names(entry: Entry) -> Entry:
        new = [moved[old] for path in missing.get(entry.id, ()) for old in moved if matches_glob(path, old)]
        refs = ", ".join([entry.fields.get("Ref", ""), *new])
        return entry._replace(fields=entry.fields | {"Ref": refs}) if new else entry

    return list(map(with_new_names, entries))


def earlier_names(workspace: Workspace, paths: Iterable[str]) -> dict[str, list[str]]:
    """What each file was called, or would have been before a folder above it was renamed."""
    known = survey.load(workspace)
    moved = (known if known.is_of_head(workspace) else survey.take(workspace, names=None)).moved
    before = defaultdict(list)
    for old, new in moved.items():
        before[new].append(old)

    def names_of(path: str) -> list[str]:
        places = [path[:end] for end, character in enumerate(f"{path}/") if character == "/"]
        return sorted({old + path[len(place) :] for place in places for old in before.get(place, ())})

    return {path: names_of(path) for path in paths}
