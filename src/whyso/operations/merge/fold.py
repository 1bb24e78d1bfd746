"""`merge`: mend the records that git left in conflict, or fold staged entries into their own files.

A file takes its entries in one atomic write, and a staged file is cleared only after all have been written.
Entries that a file already has are skipped, so a run that was cut short is simply run again.
"""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from whyso.base import files, git, git_state, limits, secrets
from whyso.base.errors import RefusedError
from whyso.base.layout import ANNOTATIONS, DAILY_LOGS, STAGED_JOURNAL, TEAM_STAGING, journal_name, unlinked
from whyso.base.messages import tr
from whyso.base.vocabulary import Layer
from whyso.formats import journal, kinds
from whyso.operations import staging
from whyso.operations.append_only.ledger import Block, Ledger, conflict_lines
from whyso.operations.merge import driver
from whyso.operations.merge.join import Joining
from whyso.operations.second_copy import keeping
from whyso.operations.setup import merge_driver
from whyso.operations.workspace import Workspace

_GITKEEP = f"{TEAM_STAGING}/.gitkeep"


class Folded(NamedTuple):
    id: str
    path: str  # where it is now
    old_label: str
    label: str


class Report(NamedTuple):
    folded: Sequence[Folded] = ()
    mended: Sequence[str] = ()
    unmended: Sequence[str] = ()  # why each file is still in conflict
    waiting: Sequence[str] = ()  # staged files that only the default branch folds

    def to_json(self) -> dict[str, Any]:
        return {**self._asdict(), "folded": [each._asdict() for each in self.folded]}


def merge(workspace: Workspace) -> Report:
    """Mend conflicts if git has left any in the records; otherwise fold in the staged entries."""
    root = workspace.root
    with files.write_lock(root):
        # Folding in the middle of a rebase would leave changes that stop it from going on.
        if results := driver.mend(root) if workspace.layout.git_dir else {}:
            # Later commits of a rebase would apply as plain text, citing numbers that have just changed.
            if git_state.is_replaying(workspace.layout.git_dir) and merge_driver.register_for_clone(root):
                workspace.warn(tr("Registered the merge driver in this clone, for the commits to come."))
            mended = [path for path, failure in results.items() if not failure]
            return Report(mended=mended, unmended=[failure for failure in results.values() if failure])
        own_file, team_files = staging.team_file(workspace), _team_files(root)
        paths = [*(() if own_file else team_files), STAGED_JOURNAL]
        sources = {path: text for path in paths if (text := _staged_text(root, path))}
        folded = _fold(workspace, sources, own_file)
        # Git would take a vanished folder for renamed, and other branches' files would conflict.
        if sources.keys() & team_files and not os.path.lexists(os.path.join(root, _GITKEEP)):
            files.append(root, _GITKEEP, "")
        for path, text in sources.items():
            _clear(workspace, path, text)
        return Report(folded, waiting=team_files if own_file else ())


def _team_files(root: str) -> list[str]:
    """Oldest first."""
    folder = os.path.join(root, TEAM_STAGING)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    paths = (f"{TEAM_STAGING}/{name}" for name in sorted(names, key=lambda name: name.split(".")[::-1]))
    return [path for path in paths if kinds.format_of(path) is kinds.STAGED]


def _staged_text(root: str, path: str) -> str:
    unlinked(root, path)
    text = _without_conflict(files.read(root, path, limits.FILE_BYTES), path)
    if secrets.find(text):
        raise RefusedError(
            "{path} holds a secret, so nothing was folded. Run `whyso redact` first.", path=path
        )
    return text


def _without_conflict(text: str, path: str) -> str:
    if lines := conflict_lines(text):
        raise RefusedError(
            "{path}:{line} has a conflict marker. Resolve that, and run this again.", path=path, line=lines[0]
        )
    return text


def _fold(workspace: Workspace, sources: dict[str, str], own_file: str) -> list[Folded]:
    root = workspace.root
    by_branch: dict[str, list[str]] = {}
    for path in sources:
        by_branch.setdefault(staging.branch_of(path), []).append(path)
    destinations: dict[str, list[list[Block]]] = {}
    for paths in by_branch.values():
        # A number that one of a branch's files cites may be in another of them.
        ledgers = [Ledger(path, sources[path]) for path in paths]
        batches: dict[str, list[Block]] = {}
        for earlier, ledger in zip([None, *ledgers], ledgers, strict=False):
            ledger.journal = earlier
            for block in ledger.blocks:
                if block.section.level == 2:
                    batches.setdefault(own_file or _home_of(root, block), []).append(block)
        for destination, blocks in batches.items():
            destinations.setdefault(destination, []).append(blocks)
    for path in destinations if any(path != STAGED_JOURNAL for path in sources) else ():
        if git.is_ignored(root, path):
            raise RefusedError(
                "Git ignores {path}, so entries folded into it would be lost. Stop ignoring it.", path=path
            )
    return [each for path, batches in destinations.items() for each in fold_into(workspace, path, batches)]


def _home_of(root: str, block: Block) -> str:
    if block.is_daily:
        return f"{DAILY_LOGS}/{block.section.title[:10]}.md"
    return ANNOTATIONS if block.entry and block.entry.layer == Layer.ANNOTATION else journal_name(root)


def fold_into(workspace: Workspace, path: str, batches: list[list[Block]]) -> list[Folded]:
    """Add entries to a file in one write, renumbering those that collide and skipping those that it has."""
    is_daily, folded = kinds.format_of(path) is kinds.DAILY, list[Folded]()

    def with_entries(text: str) -> str:
        opening = "" if is_daily else f"{journal.HEADER}\n"
        joining = Joining(Ledger(path, _without_conflict(text, path) if text.strip() else opening))
        for blocks in batches:
            for block in () if is_daily else blocks:
                block.ledger.journal = block.ledger.journal or joining.ours
            joining.take(blocks, at_end=True)
        for block in joining.conflicts:
            raise RefusedError(
                "The entry at {path}:{line} is also staged, with other text."
                " Make the two alike or delete the staged one, and run `whyso merge` again.",
                path=block.ledger.path,
                line=block.section.line,
            )
        if not driver.reads_back(joining, joined := joining.text()):
            raise RefusedError(
                "An open code fence would hide entries in {path}. Close it, and run this again.", path=path
            )
        for block in joining.incoming:
            labels = (f"Q{n}" if n is not None else "" for n in (block.number, joining.numbers.get(block)))
            folded.append(Folded(block.entry.id if block.entry else "", path, *labels))
        return joined

    files.rewrite(workspace.root, path, with_entries)
    keeping.note_move(workspace, path, {each.id for each in folded})
    return folded


def _clear(workspace: Workspace, path: str, text: str) -> None:
    """Text that is no entry stays where it is."""
    root, blocks = workspace.root, Ledger(path, text).blocks
    rest = [block for block in blocks if block.section.level != 2]
    if len(rest) == len(blocks) and path == STAGED_JOURNAL:
        return
    has_words = any(block.section.body.strip() not in ("", journal.HEADER) for block in rest)
    # Git calls no driver for a file that one side deleted, so a shared one stays, empty.
    is_shared = path == STAGED_JOURNAL and workspace.layout.git_dir and git.paths(root, "ls-files", path)
    if has_words or is_shared:
        remainder = "".join(block.text for block in rest).rstrip() or journal.HEADER
        files.rewrite(root, path, lambda _: f"{remainder}\n")
    else:
        os.unlink(os.path.join(root, path))
