"""Which file a new entry goes to on this branch."""

from whyso.base.layout import DAILY_LOGS, JOURNAL, STAGED_JOURNAL
from whyso.operations.workspace import Workspace


def journal_file(workspace: Workspace) -> str:
    return STAGED_JOURNAL if workspace.layout.is_linked_worktree else JOURNAL


def daily_file(workspace: Workspace, date: str) -> str:
    return f"{DAILY_LOGS}/{date}.md"
