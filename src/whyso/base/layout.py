"""Where a project is and where whyso keeps things in it. Nothing here starts git."""

import os
import sys
import zlib
from typing import NamedTuple

from whyso.base import git_state
from whyso.base.errors import UnreadableError, UsageError

JOURNAL = "DECISIONS.md"
STAGED_JOURNAL = "DECISIONS.staged.md"
TEAM_STAGING = ".whyso/staged"
ANNOTATIONS = ".whyso/annotations.md"
CACHE = ".whyso/cache"
SETTINGS = ".whyso/config.toml"
MEMORY = "memory"
DAILY_LOGS = "memory/daily_logs"
DRAFTS = "memory/daily_logs_backfill"
RULES = "memory/global_mem_insight.txt"
DAILY_RULES_PAGE = f"{DAILY_LOGS}/README.md"
HOOK_FAILURES = "hook-failures.log"  # among the state files
FACTS = "memory/global_mem.txt"


class Layout(NamedTuple):
    """Absolute, symlink-free folders. Outside a linked worktree, `main_root` is `root`."""

    root: str
    main_root: str  # keeps what git ignores (sessions, drafts), so that it outlives a worktree
    git_dir: str  # this worktree's own; empty outside git

    @property
    def is_linked_worktree(self) -> bool:
        return self.main_root != self.root

    def relative(self, path: str) -> str:
        """An absolute path as entries and messages give it."""
        if os.path.splitdrive(path)[0] != os.path.splitdrive(self.root)[0]:
            return path.replace(os.sep, "/")
        within = path.startswith(self.root + os.sep)  # the common case, and far quicker
        return (path[len(self.root) + 1 :] if within else os.path.relpath(path, self.root)).replace(
            os.sep, "/"
        )


def locate(start: str) -> Layout:
    """The project that the folder `start` belongs to."""
    start = os.path.realpath(start)
    if not os.path.isdir(start):
        raise UsageError("{path} is not a folder. Name the project's folder.", path=start)
    marked = ""
    for folder in ancestors(start):
        if git_dir := git_state.git_dir_of(folder):
            return Layout(folder, git_state.main_worktree(folder, git_dir), git_dir)
        if is_generic_agent(folder):
            return Layout(folder, folder, "")
        # A marker in the home folder would claim every loose folder below it.
        is_home = folder != start and folder == os.path.realpath(os.path.expanduser("~"))
        if (
            not marked
            and not is_home
            and any(os.path.exists(os.path.join(folder, name)) for name in (".whyso", JOURNAL))
        ):
            marked = folder
    return Layout(marked or start, marked or start, "")


def ancestors(folder: str) -> list[str]:
    """The folder and those above it, nearest first."""
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def is_generic_agent(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "agentmain.py")) and os.path.isdir(
        os.path.join(folder, MEMORY)
    )


def journal_name(root: str) -> str:
    """As the project spells it: a second file that differs only in case breaks macOS and Windows."""
    if os.path.lexists(os.path.join(root, JOURNAL)):
        return JOURNAL
    return next((name for name in sorted(os.listdir(root)) if name.lower() == JOURNAL.lower()), JOURNAL)


def is_within(folder: str, path: str) -> bool:
    return (path + os.sep).startswith(folder.rstrip(os.sep) + os.sep)


def inside(root: str, relative: str) -> str:
    """The real path of a project's file. A cloned symlink must not lead out of it, or into `.git`."""
    path = os.path.realpath(os.path.join(root, relative))
    if not is_within(root, path) or ".git" in path[len(root) :].lower().split(os.sep):
        raise UnreadableError(
            "{path} leads out of the project, so whyso leaves it alone. Remove the link.", path=relative
        )
    return path


def unlinked(root: str, relative: str) -> str:
    """The path of a file that whyso overwrites or removes. A link could aim that at the user's files."""
    path = os.path.normpath(os.path.join(root, relative))
    if os.path.realpath(path) != path:
        raise UnreadableError(
            "{path} is reached through a link, so whyso leaves it alone. Remove the link.", path=relative
        )
    return path


def private_folder(root: str, relative: str) -> str:
    """Make a folder of the project that ignores itself in git, and give its real path."""
    folder = (unlinked if relative.startswith(".whyso/") else inside)(root, relative)
    ignore = os.path.join(folder, ".gitignore")
    if not os.path.lexists(ignore) or not os.lstat(ignore).st_size:
        os.makedirs(folder, exist_ok=True)
        with open(ignore, "w", encoding="utf-8") as file:
            file.write("*\n")
    return folder


def state_file(root: str, name: str) -> str:
    """The path for a lock or a hook's state. These outlive the cache: a deleted lock file is no lock."""
    private_folder(root, ".whyso/state")
    return unlinked(root, f".whyso/state/{name}")


def user_cache(root: str = "") -> str:
    """The user's own cache folder, or its part for the project at `root`. It may not exist yet."""
    if sys.platform == "win32":
        usual = os.environ.get("LOCALAPPDATA", "~/AppData/Local")
    else:
        usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    chosen = os.environ.get("XDG_CACHE_HOME", "")
    folder = os.path.join(chosen if os.path.isabs(chosen) else os.path.expanduser(usual), "whyso")
    if not root:
        return folder
    encoded = os.fsencode(root)
    return os.path.join(folder, f"{zlib.crc32(encoded):08x}{zlib.crc32(encoded[::-1]):08x}")


def names_in(folder: str) -> list[str]:
    """A folder's names in order; none if there is no such folder."""
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
