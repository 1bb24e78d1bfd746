"""Work through what waits for a person in every local worktree: escalations first, then assumptions.

On a terminal it takes one key for each entry, and goes on to the decisions whose files are gone.
Elsewhere it prints the queue.

examples:
  whyso review
  whyso review --json
"""

import sys
from collections.abc import Sequence

from whyso.base import git_state
from whyso.base.entries import Entry, described
from whyso.base.messages import tr
from whyso.interfaces.cli import display, shared
from whyso.interfaces.command import Options, Reply
from whyso.operations.review import queue
from whyso.operations.review.status import git_notices, status
from whyso.operations.workspace import Workspace


def run(workspace: Workspace, options: Options) -> Reply:
    waiting, lost = queue.waiting(workspace), queue.lost(workspace)
    entries = [item.entry for item in waiting]
    for notice in git_notices(workspace):
        workspace.warn(notice)

    def text() -> str:
        if sys.stdout.isatty() and not shared.is_relayed():
            from whyso.interfaces.cli.review_prompt import walk

            queued = walk(workspace, waiting)
        else:
            closing = tr("Close these with `whyso confirm`, `whyso revise` or `whyso answer`.")
            queued = f"{display.cards(entries)}\n{closing}" if entries else _stale(workspace)
        if told := "\n\n".join(filter(None, (queued, _lost(lost)))):
            return told
        is_in_doubt = status(workspace, git_state.branch(workspace.layout.git_dir)).notices
        return tr("The queue may be incomplete") if is_in_doubt else tr("Nothing waits for review.")

    return Reply({"entries": [e.to_json() for e in entries], "lost": [e.to_json() for e in lost]}, text)


def _stale(workspace: Workspace) -> str:
    from whyso.operations.review import stale

    outdated = [each.entry for each in stale.waiting(workspace)]
    closing = tr(
        "These decisions are out of date. Keep each with `whyso outcome`, or use `whyso revise` or"
        " `whyso retract`."
    )
    return f"{display.cards(outdated)}\n{closing}" if outdated else ""


def _lost(entries: Sequence[Entry]) -> str:
    if not entries:
        return ""
    lines = display.framed(
        "\n".join(f"{described(entry)} [{entry.layer}, {entry.state}]" for entry in entries)
    )
    return tr("These entries are lost from the files. `whyso restore` puts them back.") + f"\n{lines}"
