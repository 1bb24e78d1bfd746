"""Marking the hits of a search that rest on files or code names that are gone."""

from collections.abc import Sequence

from whyso.base.entries import Entry
from whyso.base.messages import tr
from whyso.operations.stale import anchors, survey
from whyso.operations.workspace import Workspace


def marked(workspace: Workspace, entries: Sequence[Entry]) -> list[Entry]:
    """With a `Stale` field where it applies. Git is asked only when a file may have newly gone."""
    root = workspace.root
    missing = {
        entry.id: anchors.missing_paths(root, entry) for entry in entries if anchors.can_go_stale(entry)
    }
    if not (missing and workspace.layout.git_dir):
        return list(entries)
    known = survey.covering(workspace, (path for paths in missing.values() for path in paths))
    return [with_remark(e, known.gone(e, missing[e.id])) if e.id in missing else e for e in entries]


def with_remark(entry: Entry, gone: list[str]) -> Entry:
    if not gone:
        return entry
    remark = tr("gone from the project: {names}", names=", ".join(gone))
    return entry._replace(fields={"Stale": remark} | entry.fields)
