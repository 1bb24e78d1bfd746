"""Appending to the journal. The caller holds the write lock and has the index open."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from whyso.base.entries import Entry, new_id
from whyso.base.errors import UnreadableError
from whyso.base.layout import journal_name
from whyso.base.text import shorten, tidy
from whyso.base.vocabulary import Layer
from whyso.formats import journal
from whyso.index.catalog import Catalog, Filter
from whyso.operations import staging
from whyso.operations.second_copy import keeping
from whyso.operations.workspace import Workspace

RELAYED = "human (relayed by agent)"


class Addition(NamedTuple):
    title: str
    category: str  # for the heading of a numbered journal
    fields: dict[str, str]


def person(relayed: bool) -> str:
    return RELAYED if relayed else "human"


def signature(workspace: Workspace, relayed: bool) -> dict[str, str]:
    """The fields that sign a person's entry."""
    from whyso.base import git

    try:
        name = git.ask(workspace.root, "config", "user.name")
    except git.GitError:  # git is not installed
        name = ""
    return {"Decided-by": person(relayed), "Ruled by": shorten(tidy(name), 100)}


def supersedes_field(entries: Sequence[Entry], word: str) -> str:
    return "; ".join(f"{journal.citation(entry)} — {word}" for entry in entries)


def readable_journal(workspace: Workspace, catalog: Catalog) -> str:
    """The file that a new entry goes to. No call can be judged against a journal that cannot be read."""
    path, problems = staging.journal_file(workspace), catalog.problems()
    for blocked in problems.keys() & {path, journal_name(workspace.root)}:
        raise UnreadableError("{problem} Nothing was written.", problem=problems[blocked])
    return path


def append(workspace: Workspace, catalog: Catalog, additions: Sequence[Addition]) -> list[Entry]:
    """Write entries in one append, and give them as readers now see them."""
    if not additions:
        return []
    path = readable_journal(workspace, catalog)
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    last = catalog.last_number()
    if last is not None:
        last = max(last, catalog.count(Filter([Layer.JOURNAL])))
    ids, texts = [new_id() for _ in additions], []
    for count, (identity, (title, category, fields)) in enumerate(zip(ids, additions, strict=True), 1):
        if last is None:
            heading = f"{now[:10]} — {shorten(title, 120)}"
        else:
            heading = f"Q{last + count} — {shorten(fields.get('Context') or title, 120)} — {category}"
            fields = {**fields, "Category": ""}
        texts.append(journal.render(heading, {**fields, "Id": identity, "Recorded": now}))
    before = keeping.append(workspace, path, "\n".join(texts), journal.HEADER, known_readable=True)
    workspace.index.appended(path, before)
    return [workspace.index.catalog.find(identity) for identity in ids]
