"""The records as they were at a base commit, and what has been added to them or changed in them since."""

import re
from collections.abc import Collection, Iterable
from functools import cache, cached_property, partial

from whyso.base import files, git
from whyso.base.entries import Entry
from whyso.base.errors import Parameter, RefusedError, UnreadableError
from whyso.base.layout import ANNOTATIONS, DAILY_LOGS, TEAM_STAGING, journal_name
from whyso.formats import labels
from whyso.operations.append_only import compare
from whyso.operations.append_only.compare import Violation
from whyso.operations.append_only.ledger import HIDES_HEADINGS, Ledger, is_append_only, is_staged, paired
from whyso.operations.workspace import Workspace

_UNDECODED = "\ufffd\ufdd0"  # with a noncharacter, which no real text has
_TAIL_BYTES = 16_384


def merge_bases(workspace: Workspace, ref: str) -> list[str]:
    """Where HEAD and `ref` last met: more than one commit only after criss-cross merges."""
    root = workspace.root
    if not workspace.layout.git_dir:
        raise RefusedError(
            "{flag} needs a git repository, and this project is not in one.", flag=Parameter("base")
        )
    commit, head = git.commit_of(root, ref), git.commit_of(root, "HEAD")
    found = git.ask(root, "merge-base", "--all", commit, head).split() if commit and head else []
    if found in ([commit], [head]):
        return found
    cut_off = git.cut_off_commits(root)
    # A nearer meeting point could lie past the cut.
    if cut_off and (not found or cut_off & set(git.ask(root, "rev-list", f"{commit}...{head}").split())):
        raise RefusedError(
            "This clone is shallow, so where HEAD left '{ref}' cannot be told. Fetch the whole history:"
            " `git fetch --unshallow`, or `fetch-depth: 0` for actions/checkout.",
            ref=ref,
        )
    if not commit:
        raise RefusedError("Git knows no commit called '{ref}'. Fetch it, or check the spelling.", ref=ref)
    if not found:
        raise RefusedError(
            "HEAD and '{ref}' have no history in common. Name the branch that this one left.", ref=ref
        )
    return found


def text_at(root: str, commit: str, path: str) -> str:
    return _as_text(git.contents(root, [f"{commit}:{path}"])[0] if commit else b"", path)


class Baseline:
    """The append-only files among `paths`, against `commit`. With no commit, everything is new.

    They are read in `folder`, if that is not the work tree. Those in `unchanged` are not looked at.
    """

    def __init__(
        self, root: str, commit: str, paths: Iterable[str], folder: str = "", unchanged: Collection[str] = ()
    ) -> None:
        self.root, self.commit, self.folder = root, commit, folder or root
        self.data = cache(partial(files.readable_bytes, self.folder))
        self.changes: list[tuple[str, Violation]] = []
        self._added: dict[str, set[int]] = {}  # the lines at which new entries start
        blobs = _append_only_blobs(root, commit, unchanged) if commit else {}
        self._new_files = {path for path in paths if path not in blobs and is_append_only(path)}
        rewritten = [path for path, blob in blobs.items() if not self._has_only_grown(path, *blob)]
        olds = git.contents(root, [f"{commit}:{path}" for path in rewritten])
        self._texts = {path: _as_text(old, path) for path, old in zip(rewritten, olds, strict=True)}
        for path, old in self._texts.items():
            changes, self._added[path] = compare.compare(path, old, self.current_text(path))
            # An entry that was not UTF-8 has to change before anyone can read it.
            self.changes += [(path, change) for change in changes if _UNDECODED not in change.old.text]
        self._follow_folded_entries()

    def is_new(self, entry: Entry) -> bool:
        """Whether the base lacked an entry. In a file that may be edited, whether it lacked the file."""
        if entry.path in self._added:
            return entry.line in self._added[entry.path]
        return entry.path in self._new_files or not (is_append_only(entry.path) or entry.path in self.paths)

    def new_places(self) -> dict[str, int]:
        """For each file that has new entries, the first line at which one may be."""
        return dict.fromkeys(self._new_files, 1) | {path: min(at) for path, at in self._added.items() if at}

    def text(self, path: str) -> str:
        return self._texts[path] if path in self._texts else text_at(self.root, self.commit, path)

    def current_text(self, path: str) -> str:
        return _as_text(self.data(path), path)

    @cached_property
    def paths(self) -> set[str]:
        return set(git.paths(self.root, "ls-tree", "-r", "--name-only", self.commit) if self.commit else ())

    def _has_only_grown(self, path: str, blob: str, size: int) -> bool:
        """The usual case, which the file's hash shows without asking git for it. Only its end is parsed."""
        data = self.data(path)
        if not git.starts_with_blob(data, blob, size):
            return False
        if len(data) == size:
            return True
        start = data.rfind(b"\n## ", 0, max(0, size - _TAIL_BYTES)) + 1
        old, new = _as_text(data[start:size], path), _as_text(data[start:], path)
        if start and _may_close(data, start, new[len(old) - 1 :]):
            return False
        changes, added = compare.compare(path, old, new)
        above = data.count(b"\n", 0, start)
        self._added[path] = {above + line for line in added}
        return not changes

    def _follow_folded_entries(self) -> None:
        """An entry may leave a staged file or a split log if it has arrived, intact, where it belongs."""
        gone = {(p, c.line) for p, c in self.changes if c.is_gone and (is_staged(p) or is_split_log(p))}
        if not gone:
            return
        journal = journal_name(self.folder)
        old_journal = Ledger(journal, self.text(journal))
        sources = [Ledger(path, self.text(path), old_journal) for path in sorted({p for p, _ in gone})]
        left = [b for ledger in sources for b in ledger.blocks if (ledger.path, b.section.line) in gone]
        for path in self._new_files:
            self._added[path] = {b.section.line for b in Ledger(path, self.current_text(path)).blocks}
        days = {f"{DAILY_LOGS}/{block.entry.date}.md" for block in left if block.is_daily and block.entry}
        places = sorted({journal, ANNOTATIONS, *days, *filter(is_staged, self._added)})
        ledgers = {path: Ledger(path, self.current_text(path)) for path in places}
        for path in filter(is_staged, ledgers):
            ledgers[path].journal = ledgers[journal]
        present = [block for ledger in ledgers.values() for block in ledger.blocks]
        moved = set()
        for old, new in paired(left, present, edits_too=False).items():
            if compare.is_intact(old, new, was_last=True):
                moved.add((old.ledger.path, old.section.line))
                self._added.get(new.ledger.path, set()).discard(new.section.line)
        self.changes = [(p, c) for p, c in self.changes if not c.is_gone or (p, c.line) not in moved]


def _may_close(data: bytes, end: int, appended: str) -> bool:
    """Whether new text could close a comment or fence that was left open before `end`."""
    marks = set(re.findall(HIDES_HEADINGS, appended))
    if "-->" in marks and data.rfind(b"<!--", 0, end) > data.rfind(b"-->", 0, end):
        return True
    return any(mark[0] == "\n" and data.find(mark.strip().encode(), 0, end) >= 0 for mark in marks)


def is_split_log(path: str) -> bool:
    """Whether a file among the daily logs is dated, but not named for its day alone."""
    if not path.lower().startswith(f"{DAILY_LOGS}/") or len(labels.date_in(path)) < 10:
        return False
    return not re.fullmatch(r"(?i)\d{4}-\d\d-\d\d\.md", path.rpartition("/")[2])


def _append_only_blobs(root: str, commit: str, left_out: Collection[str]) -> dict[str, tuple[str, int]]:
    """The hash and size of each, by path."""
    places = [DAILY_LOGS, TEAM_STAGING, ANNOTATIONS]
    places += filter(is_append_only, git.paths(root, "ls-tree", "--name-only", commit))
    if left_out:
        places = [
            p
            for p in git.paths(root, "ls-tree", "--name-only", "-r", commit, "--", *places)
            if p not in left_out
        ]
    lacking = RefusedError("This clone lacks the base's records. Clone without --filter.")
    try:
        listed = git.paths(root, "ls-tree", "--long", "-r", commit, "--", *places) if places else []
    except git.GitError as error:
        raise (lacking if "promisor" in str(error) else error) from None
    blobs = {}
    for item in listed:
        facts, _, path = item.partition("\t")
        _, kind, blob, size = facts.split()
        if kind == "blob" and is_append_only(path) and "\n" not in path:
            if not size.isdigit():
                raise lacking
            blobs[path] = (blob, int(size))
    return blobs


def _as_text(data: bytes, path: str) -> str:
    try:
        return files.as_text(data, path)
    except UnreadableError:
        escaped = data.decode("utf-8-sig", "surrogateescape")
        return files.plain_newlines(re.sub("[\udc80-\udcff]", _UNDECODED, escaped))
