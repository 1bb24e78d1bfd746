"""The three-way merge of one record file: as git's merge driver, or afterwards from git's own stages."""

import os
import re
from typing import NamedTuple

from whyso.base import files, git
from whyso.base.errors import RefusedError, UnreadableError
from whyso.formats import markdown
from whyso.operations.append_only.ledger import (
    HIDES_HEADINGS,
    Block,
    Ledger,
    conflict_lines,
    is_append_only,
    paired,
)
from whyso.operations.merge.join import Joining


class Merged(NamedTuple):
    text: str
    is_clean: bool


def drive(root: str, base: str, ours: str, theirs: str, path: str) -> bool:
    """Leave the merge of three files in `ours`, as git asks of a driver, and say whether it is clean."""
    versions = []
    for name in (base, ours, theirs):
        files.check_size(os.stat(name), path)
        with open(name, "rb") as file:
            versions.append(file.read())
    try:
        text, is_clean = merged(root, path, *(files.as_text(data, path) for data in versions))
        data = files.encoded_like(text, versions[1] or versions[2])
    except UnreadableError:
        data, is_clean = git.merged_text(root, versions[1], versions[0], versions[2])
    files.replace(os.path.abspath(ours), data)
    return is_clean


def merged(root: str, path: str, base: str, ours: str, theirs: str) -> Merged:
    """Entries are joined whole. What is no entry, or cannot be joined safely, is merged by lines as usual."""
    if theirs in (base, ours) or ours == base:
        return Merged(theirs if ours == base else ours, True)
    old, one, other = Ledger(path, base), Ledger(path, ours), Ledger(path, theirs)
    joining = Joining(one)
    joining.take(other.blocks, old.blocks)
    text = joining.text()
    is_marked = set(joining.slots).issuperset(joining.conflicts)
    if is_marked and any(block.entry for block in joining.conflicts):
        return Merged(text, False)
    if not joining.conflicts and reads_back(joining, text) and not _moves_prose(old, other):
        return Merged(text, True)
    data, is_clean = git.merged_text(root, ours.encode(), base.encode(), theirs.encode())
    return Merged(data.decode(), is_clean)


def reads_back(joining: Joining, text: str) -> bool:
    """A fence or comment that one side left open could swallow the other's entries."""
    slots = joining.slots
    has_marks = any(re.search(HIDES_HEADINGS, block.text) for block in joining.incoming)
    if not has_marks and slots[: len(joining.ours.blocks)] == joining.ours.blocks:
        return True
    return sum(bool(section.text) for section in markdown.sections(text, deepest=2)) == len(slots)


def mend(root: str) -> dict[str, str]:
    """Mend each record that git left in conflict. Gives, by path, why one still is, or ""."""
    stages: dict[str, dict[int, str]] = {}
    for item in git.paths(root, "ls-files", "--unmerged"):
        facts, _, path = item.partition("\t")
        mode, blob, stage = facts.split()
        if is_append_only(path) and mode != "120000":
            stages.setdefault(path, {})[int(stage)] = blob
    results = {}
    for path, blobs in stages.items():
        texts = dict(zip(blobs, git.contents(root, list(blobs.values())), strict=True))
        try:
            versions = [files.as_text(texts.get(stage, b""), path) for stage in (1, 2, 3)]
            _mend(root, path, versions, is_on_both_sides=2 in blobs and 3 in blobs)
            git.run(root, "add", "--force", "--", f":(literal){path}")
            results[path] = ""
        except RefusedError as error:
            results[path] = str(error)
    return results


def _mend(root: str, path: str, versions: list[str], *, is_on_both_sides: bool) -> None:
    text, is_clean = merged(root, path, *versions)

    def keeping_later_work(current: str) -> str:
        if is_on_both_sides and not conflict_lines(current):
            raise RefusedError(
                "{path} has been resolved by hand. Check it, and then run `git add {path}`.", path=path
            )
        known = {line for version in (*versions, text) for line in version.split("\n")}
        ledger = Ledger(path, text)
        blocks = Ledger(path, current).blocks
        merged_in = set(paired(ledger.blocks, blocks).values())
        later: list[Block] = []
        while blocks and blocks[-1] not in merged_in and not conflict_lines(blocks[-1].text):
            if blocks[-1].section.level != 2 or known.issuperset(blocks[-1].text.split("\n")):
                break
            later.insert(0, blocks.pop())
        unknown = (line for block in blocks for line in block.text.split("\n") if line not in known)
        if not all(re.match(r"([<=>|])\1{6}|$", line) for line in unknown):
            raise RefusedError(
                "{path} has been edited since the conflict. Finish that by hand,"
                " or start again with `git checkout --merge {path}` and `whyso merge`.",
                path=path,
            )
        joining = Joining(ledger)
        joining.take(later, at_end=True)
        return joining.text()

    files.rewrite(root, path, keeping_later_work)
    if not is_clean:
        raise RefusedError(
            "Both sides edited the same text in {path}. Choose at the conflict markers.", path=path
        )


def _moves_prose(old: Ledger, other: Ledger) -> bool:
    """Free-form sections may be rearranged, which a join by entries would undo."""
    if other.text.startswith(old.text):
        return False
    pairs = paired(old.blocks, other.blocks)
    kept = [block for block in old.blocks if block in pairs]
    moved = sorted(kept, key=lambda block: pairs[block].section.line)
    return any(one is not two and not (one.entry and two.entry) for one, two in zip(kept, moved, strict=True))
