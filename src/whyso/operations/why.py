"""`why`: the decisions in force behind a file or a line, each with how it is linked."""

import os
import re
from collections.abc import Iterator, Mapping

from whyso.base import files, git
from whyso.base.entries import Entry
from whyso.base.errors import RefusedError, UsageError
from whyso.base.layout import is_within
from whyso.base.messages import tr
from whyso.formats import agent_text, commits, ruled_out
from whyso.formats.places import DOCUMENT_ENDINGS
from whyso.index.catalog import Catalog
from whyso.operations.history import blame
from whyso.operations.history.git_dates import dated
from whyso.operations.history.links import LINKED_BY, Link, Linker, commits_cited, in_force
from whyso.operations.stale.hits import marked
from whyso.operations.workspace import Workspace
from whyso.search.later_links import with_later

_MOST_COMMITS = 3
_MOST_READ = 100_000


def why(workspace: Workspace, target: str) -> list[Entry]:
    """The decisions behind `PATH` or `PATH:LINE`, the most closely linked first.

    One that ruled out what the code names leads. For a line that has none, the commit that wrote it.
    """
    path, lines = _place(workspace, target)
    code = _code(workspace, path, lines)
    brought, earlier_names = blame.history(workspace, path, f"{lines[0]},{lines[-1]}" if lines else "")
    with workspace.index.open() as catalog:
        linker, by_commit = (
            Linker(workspace, catalog),
            list(_by_commit(catalog, brought, is_line=bool(lines))),
        )
        named = linker.by_name(path, earlier_names)
        against = (entry for entry, match in catalog.ruling_out(code) if match.is_listed)
        links = [*(by_commit + named if lines else named + by_commit), *linker.by_scope(path, earlier_names)]
        links += [(entry, tr("the code names what it ruled out")) for entry in against]
        found = [with_later(catalog, entry) for entry in in_force(catalog, links)]
    if not found and not brought and not os.path.lexists(os.path.join(workspace.root, path)):
        raise RefusedError("There is no {path}, and no decision names it. Check the path.", path=path)
    if not found and lines:
        return _commit_entries(workspace.root, list(brought)[:_MOST_COMMITS])
    found = [_with_options_named(entry, code) for entry in marked(workspace, dated(workspace, found))]
    return sorted(found, key=lambda entry: agent_text.NAMED_OPTIONS not in entry.fields)


def _place(workspace: Workspace, target: str) -> tuple[str, range]:
    """A path from the root, and the lines, if any."""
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
        raise RefusedError(
            "{path} is outside the project at {root}. Name one of its files.", path=given, root=workspace.root
        )
    return workspace.layout.relative(absolute), lines


def _code(workspace: Workspace, path: str, lines: range) -> str:
    data = files.readable_bytes(workspace.root, path)
    if lines and os.path.exists(os.path.join(workspace.root, path)):
        present = files.read_bytes(workspace.root, path).splitlines()
        if lines[0] > len(present):
            raise RefusedError(
                "{path} has {count} lines, so there is no line {line}.",
                path=path,
                count=len(present),
                line=lines[0],
            )
        data = b"\n".join(present[lines[0] - 1 : lines[-1]])
    # Prose names rejected options freely, and the records name them all.
    is_prose = path.lower().endswith(DOCUMENT_ENDINGS)
    return "" if is_prose else data[:_MOST_READ].decode(errors="replace")


def _by_commit(catalog: Catalog, brought: Mapping[str, list[str]], *, is_line: bool) -> Iterator[Link]:
    for commit, ids in brought.items():
        if is_line:
            how = tr("commit {commit} brought both it and this line", commit=commit[:7])
        else:
            how = tr("commit {commit} brought both it and lines of this file", commit=commit[:7])
        yield from ((entry, how) for id in ids for entry in catalog.named(id)[:1])
    for commit in brought:
        for entry in catalog.naming(commit[:7]):
            if any(map(commit.startswith, commits_cited(entry))):
                yield entry, tr("Ref or evidence cites commit {commit}", commit=commit[:7])


def _with_options_named(entry: Entry, code: str) -> Entry:
    matches = ruled_out.named_in(entry, code) if ruled_out.FIELD in entry.fields else []
    return agent_text.with_ruled_out(
        entry, (each.option for each in matches if each.is_name and each.is_listed)
    )


def _commit_entries(root: str, names: list[str]) -> list[Entry]:
    """Where a shallow clone is cut off, one commit seems to have written everything."""
    cut_off = git.cut_off_commits(root) if names else set()
    if not (names := [name for name in names if name not in cut_off]):
        return []
    output = git.run(root, "log", "--no-walk", "-z", f"--format={commits.LOG_FORMAT}", *names, "--")
    how = tr("this commit wrote the line, and no decision is linked to it")
    return [entry._replace(fields=entry.fields | {LINKED_BY: how}) for entry in commits.parse(output)]
