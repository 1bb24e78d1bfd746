"""At the end of a turn: finding the work that no hook saw, and asking for a judgment that is missing."""

import os
from contextlib import suppress

from whyso.base.git_state import committed_since
from whyso.base.messages import tr, translatable
from whyso.hosts.common.events import VOICE, Answer, Event
from whyso.operations import staging
from whyso.operations.conversation import Conversation, recent
from whyso.operations.daily import judgment
from whyso.operations.hooks import turns
from whyso.operations.workspace import Workspace

_FEW_LINES = 6
_FILES_TO_ASK_AGAIN = 3
_MOST_ASKS_IN_A_TURN = 3
_MOST_UNSEEN_FILES = 200
_DISK_CLOCK_LAG = 0.02
_REMINDER = translatable(
    "work was done, and no end-of-task judgment was made. If it reached a lasting conclusion, run"
    ' `{whyso} note "TOPIC" --conclusion "..." --why "..."`; if not, `{whyso} wrap --skip "REASON"`.'
    " End your reply with the lines that it prints."
)


def note_unseen_work(workspace: Workspace, conversation: Conversation, event: Event) -> None:
    """A script changes files without naming them. Its files are those changed while a command ran."""
    if not (conversation.command_times and workspace.layout.git_dir):
        return
    from whyso.base import git  # slow to import, and many turns run no command

    root, lines = workspace.root, 0
    base = git.commit_of(root, "HEAD") or "--cached"  # before the first commit
    changed = git.paths(root, "diff", "--numstat", "--no-renames", "--relative", "-z", base, "--")
    sizes = {path: (added, removed) for added, removed, path in (each.split("\t", 2) for each in changed)}
    untracked = git.paths(root, "ls-files", "--others", "--exclude-standard", "-z")
    stamps = ((path, _changed_at(f"{root}/{path}")) for path in (*sizes, *untracked) if turns.is_work(path))
    spans = [(began - _DISK_CLOCK_LAG, ended) for began, ended in conversation.command_times]
    found = [(path, at) for path, at in stamps if any(began <= at <= ended for began, ended in spans)]
    for path, changed_at in found[:_MOST_UNSEEN_FILES]:
        conversation.turn_files.setdefault(path, "changed" if path in sizes else "new")
        conversation.unjudged.setdefault(path, changed_at)
        conversation.has_ever_worked = True
        lines += _lines_in(*sizes.get(path, ("-", "-")))
    conversation.unjudged_lines += lines


def remind(workspace: Workspace, conversation: Conversation, event: Event) -> Answer | None:
    if not conversation.is_kept:
        return None
    judged_at = judgment.last_made(workspace, event.session)
    unnamed_at = judgment.last_made(workspace, judgment.UNNAMED)
    is_unclaimed = unnamed_at > max(judged_at, conversation.settled_at)
    # Rather than guess whose it is, ask, however small the change.
    is_doubtful = is_unclaimed and _has_another_worked(workspace, event.session, unnamed_at)
    if is_unclaimed and not is_doubtful:
        judged_at = unnamed_at
    later_files = sum(changed_at > judged_at for changed_at in conversation.unjudged.values())
    if judged_at > conversation.settled_at and later_files < _FILES_TO_ASK_AGAIN:
        turns.settle(workspace, conversation)
        return None
    if not (event.may_continue and conversation.asks < _MOST_ASKS_IN_A_TURN):
        return None
    if not _is_due(workspace, conversation, max(judged_at, unnamed_at), is_doubtful):
        return None
    conversation.asks += 1
    conversation.was_reminded = True
    turns.settle(workspace, conversation)
    return Answer(followup=f"{VOICE} {tr(_REMINDER, whyso=turns.program())}")


def _is_due(workspace: Workspace, conversation: Conversation, judged_at: float, is_doubtful: bool) -> bool:
    git_dir = workspace.layout.git_dir
    # Git's log also has what a person commits meanwhile, which is no work of an agent that only talks.
    is_logged = conversation.has_ever_worked and committed_since(git_dir, conversation.turn_log_size)[0]
    if (conversation.has_committed or is_logged) and not _committed_little(
        workspace, conversation, judged_at
    ):
        return True
    if not conversation.turn_files:
        return False
    if len(conversation.unjudged) >= _FILES_TO_ASK_AGAIN:
        return True
    if conversation.was_reminded:
        return committed_since(git_dir, conversation.settled_log_size)[0]
    is_small = 0 < conversation.unjudged_lines <= _FEW_LINES
    journal = os.path.join(workspace.root, staging.journal_file(workspace))
    has_recorded = _changed_at(journal) > conversation.settled_at
    return not is_small or has_recorded or is_doubtful


def _committed_little(workspace: Workspace, conversation: Conversation, judged_at: float) -> bool:
    """Whether this turn's commits hold only a few lines, apart from work that was judged already."""
    from whyso.base import git

    since = f"--since=@{conversation.turn_began - 1:.0f}"
    commits = ("--walk-reflogs", "--grep-reflog=^commit", since, "--format=", "--relative", "--no-renames")
    listed = git.lines(workspace.root, "log", "--numstat", *commits)
    sizes = [line.strip().split("\t", 2) for line in listed if "\t" in line]
    unjudged = [
        _lines_in(added, removed)
        for added, removed, path in sizes
        if turns.is_work(path) and not 0 < _changed_at(f"{workspace.root}/{path}") < judged_at
    ]
    return bool(sizes) and sum(unjudged) <= _FEW_LINES


def _lines_in(added: str, removed: str) -> int:
    """Git gives a dash where it counts no lines."""
    return _FEW_LINES + 1 if added == "-" else max(int(added), int(removed))


def _has_another_worked(workspace: Workspace, session: str, before: float) -> bool:
    """Whether an unnamed judgment may be that of another conversation."""
    own = vars(Conversation.of(workspace.root, session))
    others = (each for each in recent(workspace.root) if not each.has_ended and vars(each) != own)
    return any(changed_at < before for each in others for changed_at in each.unjudged.values())


def _changed_at(path: str) -> float:
    with suppress(OSError):
        return os.lstat(path).st_mtime
    return 0.0
