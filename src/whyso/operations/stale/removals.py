"""From git: the files and code names that the project no longer has, and when each went.

With a `base`, only what was removed since that commit counts. Otherwise the recent history is read once,
and later only the commits that are new.
"""

import os
import re
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from whyso.base import files, git
from whyso.base.layout import DAILY_LOGS, JOURNAL
from whyso.formats.places import DOCUMENT_ENDINGS
from whyso.index import git_cache
from whyso.operations.stale.anchors import changed_at
from whyso.operations.workspace import Workspace

_COMMITS_FOR_FILES, _COMMITS_FOR_NAMES = 2_000, 500
_MOST_COMPARED = 200
_NOT_CODE = (*DOCUMENT_ENDINGS, ".lock", ".svg", ".min.js", ".map")
_CODE = (".", *(f":(exclude,icase)*{ending}" for ending in _NOT_CODE))
_NOT_RECORDS = (".", *(f":(exclude,icase){path}" for path in (JOURNAL, DAILY_LOGS, ".whyso")))

Removed = dict[str, tuple[int, str]]  # for each path: when it went, and its new name if it has one


def removes_anything(root: str, base: str) -> bool:
    """Whether any file or line has gone since a commit."""
    summary = git.run(root, "diff", "--numstat", "--summary", "--no-renames", base, "--", *_NOT_RECORDS)
    return bool(re.search(rb"(?m)^\d+\t[1-9]|^ delete ", summary))


def gone_and_moved(workspace: Workspace, head: str, base: str = "") -> tuple[dict[str, int], dict[str, str]]:
    """When each path went, and the present name of each file and folder that was renamed.

    A removed file is listed by path, by bare name and by its folders, unless a living file answers to these.
    """
    root = workspace.root
    known = {} if base else git_cache.load(workspace.index, "removed-files")
    removed: Removed = known.get("removed", {})
    if known.get("head") != head:
        commits = _commits(root, head, base or known.get("head", ""), _COMMITS_FOR_FILES)
        asked = ("diff-tree", "--stdin", "-r", "-z", "-M", "--diff-filter=DR", "--raw", "--format=%at")
        changes = _changes(git.run(root, *asked, stdin=commits))
        removed |= {path: (when, new) for when, path, new, _ in changes}
        if not base:
            git_cache.store(workspace.index, "removed-files", {"head": head, "removed": removed})
    untracked = git.paths(root, "ls-files", "--others", "--exclude-standard")
    uncommitted = _uncommitted(root, untracked)
    if not (removed := removed | uncommitted):
        return {}, {}
    present = {*git.paths(root, "ls-files"), *untracked} - uncommitted.keys()
    gone: dict[str, int] = {}
    moved: dict[str, str] = {}
    for path in removed.keys() - present:
        when, last_name = _end_of(path, removed, present)
        if last_name in present:
            moved[path] = last_name
        else:
            gone |= {name: max(when, gone.get(name, 0)) for name in _spellings(path)}
    alive = {name for path in (*present, *moved) for name in _spellings(path)}
    gone = {name: when for name, when in gone.items() if name not in alive}
    return gone, moved | _moved_folders(moved, present)


def _moved_folders(moved: Mapping[str, str], present: set[str]) -> dict[str, str]:
    """A folder that is gone has moved to one that holds its files, if they are half of what is there."""
    pairs: Counter[tuple[str, str]] = Counter()
    for old, new in moved.items():
        while os.path.basename(old) == os.path.basename(new) and "/" in old and "/" in new:
            old, new = os.path.dirname(old), os.path.dirname(new)
            pairs[old, new] += 1
    sizes = Counter(folder for path in present for folder in _spellings(path)[1:-1]) if pairs else Counter()
    commonest_last = reversed(pairs.most_common())
    return {old: new for (old, new), count in commonest_last if not sizes[old] and 2 * count >= sizes[new]}


def gone_names(workspace: Workspace, wanted: Mapping[str, int], head: str, base: str = "") -> dict[str, int]:
    """Those of the `wanted` names that code had, and no code has now. Each comes with its decision's time."""
    root = workspace.root
    known = {} if base else git_cache.load(workspace.index, "removed-names")
    times = {name: when for name, when in known.get("times", {}).items() if name in wanted}
    if times and known["head"] != head:
        times |= _removed_names(root, times, _commits(root, head, known["head"], _COMMITS_FOR_NAMES))
    if new := wanted.keys() - times.keys():
        times |= dict.fromkeys(new, 0)
        # With a base, reading the branch's few commits is quicker than searching all of the code.
        if absent := new if base else new - _in_code(root, new, head):
            commits = _commits(root, head, base, _COMMITS_FOR_NAMES, min(wanted[name] for name in absent))
            times |= _removed_names(root, absent, commits)
    if not base and known != {"head": head, "times": times}:
        git_cache.store(workspace.index, "removed-names", {"head": head, "times": times})
    if wanted:
        uncommitted = git.run(root, "diff", "--no-color", "-U0", "-M", "HEAD", "--", *_CODE)
        times |= _in_removed_lines(uncommitted, wanted, int(time.time()))
    present = _in_code(root, [name for name, when in times.items() if when], "--untracked")
    return {name: when for name, when in times.items() if when and name not in present}


def _in_code(root: str, names: Collection[str], where: str) -> set[str]:
    """`where` is a commit, or `--untracked` for the work tree."""
    search = ("grep", "--no-color", "--no-line-number", "--no-column", "-IEwoh", "-e", "|".join(names), where)
    return set(git.ask(root, *search, "--", *_CODE).split()) if names else set()


def _commits(root: str, head: str, seen: str, most: int, since: int = 0) -> bytes:
    """Oldest first, a line each."""
    bounds = (f"--max-count={most}", f"--max-age={since}", head, *([f"^{seen}"] if seen else []))
    return git.run(root, "rev-list", "--reverse", "--no-merges", "--ignore-missing", *bounds, "--")


def _changes(raw: bytes) -> Iterator[tuple[int, str, str, str]]:
    """From git's raw diff: the commit's time, the old path, the new path if any, and the old blob."""
    items, when = iter(os.fsdecode(raw).split("\0")[:-1]), 0
    for item in items:
        if item.isdigit():
            when = int(item)
        else:
            _, _, blob, _, status = item.split()
            yield when, next(items), next(items) if status[0] == "R" else "", blob


def _uncommitted(root: str, untracked: list[str]) -> Removed:
    """Git sees no rename to a file that is not added yet, so look for one with the same name or content."""
    asked = ("diff", "--raw", "-z", "-M", "--no-abbrev", "--diff-filter=DR", "HEAD", "--")
    changes = list(_changes(git.run(root, *asked)))
    by_name = {os.path.basename(path): path for path in untracked}
    texts = {
        path: files.readable_bytes(root, path, 1_000_000) for path in untracked[:_MOST_COMPARED] if changes
    }
    removed = {}
    for _, path, new, blob in changes:
        copies = (other for other, text in texts.items() if git.starts_with_blob(text, blob, len(text)))
        new = new or by_name.get(os.path.basename(path)) or next(copies, "")
        removed[path] = int(changed_at(root, path)), new
    return removed


def _end_of(path: str, removed: Removed, present: set[str]) -> tuple[int, str]:
    """When a file was last renamed or removed, and its name after that, if it has one."""
    when, seen = 0, set()
    while path in removed and path not in present and path not in seen:
        seen.add(path)
        when, path = removed[path]
    return when, path


def _spellings(path: str) -> list[str]:
    parts = path.split("/")
    return [parts[-1], *("/".join(parts[:end]) for end in range(1, len(parts) + 1))]


def _removed_names(root: str, names: Collection[str], commits: bytes) -> dict[str, int]:
    asked = ("diff-tree", "--stdin", "-r", "-U0", "-M", "--diff-filter=MDR", f"-G{'|'.join(names)}")
    patches = git.run(root, *asked, "--format=%x01%at", "--", *_CODE, stdin=commits)
    found: dict[str, int] = {}
    for when, patch in re.findall(rb"(?sm)^\x01(\d+)\n([^\x01]*)", patches):
        found |= _in_removed_lines(patch, names, int(when))
    return found


def _in_removed_lines(patch: bytes, names: Collection[str], when: int) -> dict[str, int]:
    words = set(re.findall(rb"\w+", b" ".join(re.findall(rb"\n-(?!-- )(.*)", patch))))
    return {name: when for name in names if name.encode() in words}
