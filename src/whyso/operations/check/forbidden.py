"""The rule `forbidden`: code added since the base uses a name that a person has forbidden."""

import os
from collections.abc import Iterator

from whyso.base import git, limits
from whyso.base.entries import Entry, described
from whyso.base.messages import tr
from whyso.formats import code
from whyso.operations import forbidden_names
from whyso.operations.check.problem import Problem


def problems(root: str, forbidding: list[Entry], commit: str, *, staged: bool = False) -> Iterator[Problem]:
    """`commit` is empty before the first one. With `staged`, git's index is judged and not the work tree."""
    names = [name for entry in forbidding for name in forbidden_names.names_in(entry)]
    earlier_paths = _changed(root, commit, staged) if names else {}
    paths = [path for path in earlier_paths if not code.is_prose(path) and "\n" not in path]
    texts = (
        git.contents(root, [f":0:{path}" for path in paths]) if staged else (_read(root, p) for p in paths)
    )
    sources = zip(paths, map(code.source_text, texts), strict=True)
    suspects = {path: text for path, text in sources if any(name in text for name in names)}
    olds = git.contents(root, [f"{commit or 'HEAD'}:{earlier_paths[path]}" for path in suspects])
    for (path, new), old in zip(suspects.items(), olds, strict=True):
        old_code, new_code = code.code_in(path, code.source_text(old)), code.code_in(path, new)
        for use in forbidden_names.uses(forbidding, path, old_code, new_code):
            message = tr(
                "New code uses `{name}`, which a person forbade in {entry}. Do without it, or ask them.",
                name=use.name,
                entry=described(use.entry),
            )
            yield Problem("forbidden", "error", path, use.line, message)


def _changed(root: str, commit: str, staged: bool) -> dict[str, str]:
    """Each added or changed file, with the path that it had at the commit."""
    listed = [] if staged else git.paths(root, "ls-files", "--others", "--exclude-standard")
    listed += [] if commit else git.paths(root, "ls-files")
    changed = {path: path for path in listed}
    if commit:
        options = ["--name-status", "--find-renames", "--diff-filter=AMR", *(["--cached"] if staged else [])]
        items = iter(git.paths(root, "diff", *options, commit, "--"))
        for status, path in zip(items, items, strict=False):
            changed[next(items) if status.startswith("R") else path] = path
    return changed


def _read(root: str, path: str) -> bytes:
    full = os.path.join(root, path)
    if os.path.islink(full) or not os.path.isfile(full):
        return b""
    with open(full, "rb") as file:
        return file.read(limits.FILE_BYTES)
