"""Git's part of the set-up: the attributes that name the merge driver, and this clone's command for it."""

import os
import shlex

from whyso.base import git
from whyso.base.layout import ANNOTATIONS, DAILY_LOGS, JOURNAL, STAGED_JOURNAL, TEAM_STAGING
from whyso.base.messages import tr, translatable
from whyso.operations.setup import executable
from whyso.operations.setup.plan import Change
from whyso.operations.setup.text_edits import Block

_WHAT = translatable("merge driver")
_PATTERNS = (
    JOURNAL,
    JOURNAL.lower(),
    STAGED_JOURNAL,
    f"{DAILY_LOGS}/????-??-??*.md",
    f"{TEAM_STAGING}/*.md",
    ANNOTATIONS,
)
_LINES = "".join(f"/{each} merge=whyso\n" for each in _PATTERNS)
ATTRIBUTES = Block(".gitattributes", _WHAT, _LINES)


def driver_command() -> str:
    """If whyso is gone or fails before it writes, git would keep our side alone, with no markers."""
    # This is not committed, so it may name the installation for a git client with another PATH.
    own = shlex.quote((executable.own() or "whyso").replace(os.sep, "/")).replace("%", "%%")
    return (
        "ours=$(git hash-object %A); "
        f'"$(command -v whyso || printf %%s {own})" merge --driver %O %A %B %P && exit 0; '
        '[ "$ours" = "$(git hash-object %A)" ] && git merge-file -L ours -L base -L theirs %A %O %B'
    )


def registered(root: str) -> str:
    return _config(root, "--default", "", "--get", "merge.whyso.driver")


def register(root: str) -> list[Change]:
    present, command = registered(root), driver_command()
    if present == command:
        return []
    _config(root, "--replace-all", "merge.whyso.name", "whyso: join appended entries")
    _config(root, "--replace-all", "merge.whyso.driver", command)
    return [Change(".git/config", "updated", tr(_WHAT))]


def register_for_clone(root: str) -> bool:
    """Without a change to any tracked file. Says whether there was anything to do."""
    if registered(root):
        return False
    path = os.path.join(root, git.ask(root, "rev-parse", "--git-path", "info/attributes"))
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a", encoding="utf-8") as file:
        file.write(f"\n{_LINES}")
    return bool(register(root))


def unregister(root: str) -> list[Change]:
    if not registered(root):
        return []
    _config(root, "--remove-section", "merge.whyso")
    return [Change(".git/config", "updated", tr(_WHAT))]


def _config(root: str, *arguments: str) -> str:
    return os.fsdecode(git.run(root, "config", "--local", *arguments)).strip()
