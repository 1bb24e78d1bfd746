"""What a page must know besides its entries: whether they have changed, and why some may be missing."""

from functools import lru_cache
from typing import NamedTuple

from whyso.base import files, git, git_state, secrets
from whyso.base.messages import tr
from whyso.base.vocabulary import SEARCHED_LAYERS, Layer
from whyso.index.queries.review import files_version
from whyso.operations.journal import elsewhere
from whyso.operations.second_copy.lost import lost_entries
from whyso.operations.workspace import Workspace


class Status(NamedTuple):
    version: str  # differs whenever what a page shows may, and from one process to the next
    notices: list[str]
    layers: list[Layer]  # those that have entries


def status(workspace: Workspace, first_branch: str) -> Status:
    """`first_branch` is the one that was checked out when the reader came."""
    git_dir, signs, notices = workspace.layout.git_dir, [], git_notices(workspace)
    if (branch := git_state.branch(git_dir)) != first_branch and not notices:
        message = tr(
            "The branch has changed from {first} to {now}. What waits only on {first} is not shown.",
            first=first_branch or "HEAD",
            now=branch or "HEAD",
        )
        notices.append(message)
    for each in (*elsewhere.others(workspace), workspace):
        with each.index.open() as catalog:
            signs.append(files_version(catalog))
            place = "" if each is workspace else f"{each.root}: "
            notices += [place + problem for problem in catalog.problems().values()]
            if each is workspace:
                signs.append(len(lost_entries(workspace, catalog)))
                present = catalog.layers()
    version = hash((*signs, len(notices), branch, git_state.last_move(git_dir) if git_dir else ()))
    return Status(f"{version:x}", notices, [layer for layer in SEARCHED_LAYERS if layer in present])


def git_notices(workspace: Workspace) -> list[str]:
    """While git has stopped half way, the files hold neither side's records whole."""
    git_dir = workspace.layout.git_dir
    if git_dir and git_state.is_replaying(git_dir):
        return [
            tr("Git has stopped in a rebase or cherry-pick. Entries may be missing until it is finished.")
        ]
    index = git_state.index_status(git_dir)
    if index and (paths := _unmerged(workspace.root, files.fingerprint(index))):
        message = tr(
            "Git has stopped at a merge conflict in {paths}. Entries may be missing until it is resolved.",
            paths=", ".join(map(secrets.safe_path, paths[:5])),
        )
        return [message]
    return []


@lru_cache(maxsize=1)
def _unmerged(root: str, index_fingerprint: int) -> list[str]:
    return list(dict.fromkeys(line.partition("\t")[2] for line in git.lines(root, "ls-files", "--unmerged")))
